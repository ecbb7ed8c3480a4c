//! Measures sgl beside its peers. `--help` lists the measurements.

mod measure;
mod options;
mod scripted;
mod workload;
mod workloads;

use clap::{Parser, Subcommand};
use harness::Result;
use harness::noise::NoiseMeter;
use options::Options;
use std::process::ExitCode;

/// Measures sgl beside its peers. Times are medians, in milliseconds per step.
#[derive(Parser)]
struct Cli {
    #[command(subcommand)]
    measurement: Option<Measurement>,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand, Clone, Copy, Default)]
enum Measurement {
    /// Every workload in sgl, in libraries and by hand, with a chart (the default)
    #[default]
    Compare,
    /// Only check that the contenders of every workload agree
    Agree,
    /// Print sgl's plan for every workload
    Plan,
    /// Common models as a newcomer writes them, against plain Rust on one thread
    Drafts,
    /// Time and planned work at ten times the size
    Scaling,
    /// Bytes per boid, allocations per tick, all-pairs sends, and long churn
    Memory,
    /// One thread against several, and the serial share
    Threads,
    /// The boids script written in other natural ways
    #[cfg(feature = "spellings")]
    Spellings,
    /// The battle, planned against scanned, by army size up to --size, with a chart
    #[cfg(feature = "examples")]
    Battle,
    /// Each strategy and the planner's choice through the healers run, with a chart
    #[cfg(feature = "examples")]
    Healers,
    /// The planner's choice against each forced strategy, by workload and size
    Planner,
    /// What a request of a transaction costs
    Requests,
    /// Groups and behaviours against the same simulations without them
    Language,
    /// `clone_from` against copying the same bytes
    Snapshot,
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(
    Cli {
        measurement,
        options,
    }: Cli,
) -> Result {
    let threads = options.threads.map_or(0, usize::from);
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build_global()?;
    let build = if cfg!(debug_assertions) {
        "debug"
    } else {
        "release"
    };
    let (threads, simd) = (rayon::current_num_threads(), sgl::__private::simd_level());
    println!("Threads: {threads}. SIMD in sgl: {simd}. Build: {build}.\n");
    let noise = NoiseMeter::start();
    match measurement.unwrap_or_default() {
        Measurement::Compare => measure::compare::run(&options),
        Measurement::Agree => measure::compare::agree(&options),
        Measurement::Plan => measure::plan::run(&options),
        Measurement::Drafts => measure::drafts::run(&options),
        Measurement::Scaling => measure::scaling::run(&options),
        Measurement::Memory => measure::memory::run(&options),
        Measurement::Threads => measure::threads::run(&options),
        #[cfg(feature = "spellings")]
        Measurement::Spellings => measure::spellings::run(&options),
        #[cfg(feature = "examples")]
        Measurement::Battle => measure::battle::run(&options),
        #[cfg(feature = "examples")]
        Measurement::Healers => measure::healers::run(&options),
        Measurement::Planner => measure::planner::run(&options),
        Measurement::Requests => measure::requests::run(&options),
        Measurement::Language => measure::language::run(&options),
        Measurement::Snapshot => measure::snapshot::run(&options),
    }?;
    let timed = !matches!(
        measurement,
        Some(Measurement::Agree | Measurement::Plan | Measurement::Memory)
    );
    if timed && let Some(warning) = noise.warning() {
        eprintln!("warning: {warning}");
    }
    Ok(())
}
