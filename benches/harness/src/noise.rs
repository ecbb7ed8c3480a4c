//! Notices other programs taking the processor during a measurement. Linux only.

use cpu_time::ProcessTime;
use std::time::Instant;

/// The unit of `/proc/stat`.
const TICKS_PER_SECOND: f64 = 100.0;
/// The share of one core that others may use unremarked.
const TOLERATED: f64 = 0.05;

pub struct NoiseMeter {
    started: Instant,
    others_before: Option<f64>,
}

impl NoiseMeter {
    pub fn start() -> Self {
        Self {
            started: Instant::now(),
            others_before: seconds_used_by_others(),
        }
    }

    pub fn warning(&self) -> Option<String> {
        let used = seconds_used_by_others()? - self.others_before?;
        // The kernel's count is too coarse for a very short run.
        let elapsed = self.started.elapsed().as_secs_f64();
        (used > TOLERATED * elapsed.max(2.0)).then(|| {
            format!("other programs used {used:.1} s of CPU in this run of {elapsed:.1} s, so its times are suspect")
        })
    }
}

fn seconds_used_by_others() -> Option<f64> {
    let stat = std::fs::read_to_string("/proc/stat").ok()?;
    let ticks: Vec<f64> = stat
        .lines()
        .next()?
        .split(' ')
        .filter_map(|field| field.parse().ok())
        .collect();
    let &[
        user,
        nice,
        system,
        _idle,
        _io_wait,
        _irq,
        _soft_irq,
        stolen,
        ..,
    ] = ticks.as_slice()
    else {
        return None;
    };
    Some(
        (user + nice + system + stolen) / TICKS_PER_SECOND
            - ProcessTime::now().as_duration().as_secs_f64(),
    )
}
