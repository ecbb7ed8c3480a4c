//! Picks the instruction set at run time.

use std::env;
use std::sync::OnceLock;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Level {
    Baseline,
    Avx2,
    Avx512,
}

const NAMES: [(&str, Level); 3] = [
    ("baseline", Level::Baseline),
    ("avx2", Level::Avx2),
    ("avx512", Level::Avx512),
];

fn detect() -> Level {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("popcnt")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
    {
        let wide = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512bw");
        return if wide { Level::Avx512 } else { Level::Avx2 };
    }
    Level::Baseline
}

/// Never more than the processor has.
#[inline]
pub(crate) fn level() -> Level {
    static LEVEL: OnceLock<Level> = OnceLock::new();
    *LEVEL.get_or_init(
        || match env::var_os("SGL_SIMD").filter(|cap| !cap.is_empty()) {
            None => detect(),
            Some(cap) => match NAMES
                .iter()
                .find(|(name, _)| cap.eq_ignore_ascii_case(name))
            {
                Some(&(_, cap)) => detect().min(cap),
                None => panic!(
                    "SGL_SIMD is {cap:?}; set it to `baseline`, `avx2` or `avx512`, or unset it"
                ),
            },
        },
    )
}

/// The name of the level in use, as `SGL_SIMD` spells it.
pub fn simd_level() -> &'static str {
    NAMES[level() as usize].0
}

/// Aligns the caller's frame to a cache line. Otherwise the vectors that it spills straddle lines,
/// or in some processes a page, which makes a kernel up to half as slow again.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn align_stack() {
    #[repr(align(64))]
    struct Line(#[allow(dead_code, reason = "only its address is used")] u8);
    let line = std::mem::MaybeUninit::<Line>::uninit();
    std::hint::black_box(&line);
}

/// Runs `work`, which must be `#[inline(always)]`, compiled for the level in use.
///
/// The data comes as parameters, not captures: only then does the compiler know that it can be
/// read ahead of a condition and is not written to meanwhile.
#[inline(always)]
pub(crate) fn widest<A, B, C>(a: &A, b: &B, c: &mut C, work: impl FnOnce(&A, &B, &mut C, Level)) {
    #[inline(never)]
    fn baseline<A, B, C>(a: &A, b: &B, c: &mut C, work: impl FnOnce(&A, &B, &mut C, Level)) {
        work(a, b, c, Level::Baseline);
    }

    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,popcnt,bmi1,bmi2")]
        fn avx2<A, B, C>(a: &A, b: &B, c: &mut C, work: impl FnOnce(&A, &B, &mut C, Level)) {
            align_stack();
            work(a, b, c, Level::Avx2);
        }

        #[target_feature(enable = "avx512f,avx512vl,avx512dq,avx512bw,popcnt,bmi1,bmi2")]
        fn avx512<A, B, C>(a: &A, b: &B, c: &mut C, work: impl FnOnce(&A, &B, &mut C, Level)) {
            align_stack();
            work(a, b, c, Level::Avx512);
        }

        match level() {
            // SAFETY: `detect` found these features.
            Level::Avx512 => return unsafe { avx512(a, b, c, work) },
            // SAFETY: as above.
            Level::Avx2 => return unsafe { avx2(a, b, c, work) },
            Level::Baseline => {}
        }
    }
    baseline(a, b, c, work);
}
