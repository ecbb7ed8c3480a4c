//! Checks the script whose seed is the argument. `generate` compiles this with a batch of them.

#[cfg(has_scripts)]
include!(env!("SGL_SCRIPTS"));
#[cfg(not(has_scripts))]
const SCRIPTS: &[(u64, harness::Case)] = &[];

fn main() {
    let wanted = std::env::args().nth(1).and_then(|seed| seed.parse().ok());
    let script = SCRIPTS.iter().find(|(seed, _)| Some(*seed) == wanted);
    let (seed, case) = script.expect("no such script was built; run the `generate` binary");
    case.check(*seed);
}
