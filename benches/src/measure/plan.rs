//! sgl's plan for each workload.

use crate::options::Options;
use harness::Result;
use harness::table::count;

pub fn run(options: &Options) -> Result {
    for workload in options.workloads(|_| true)? {
        let size = options.size.unwrap_or(workload.size);
        let outcome = (workload.script)(size).tick();
        if !outcome.plan().loops().is_empty() {
            println!("{}, {}\n{}", workload.name, count(size), outcome.plan());
        }
    }
    Ok(())
}
