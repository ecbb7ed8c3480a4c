//! Writes a batch of random scripts, and compares each with the same loop in plain Rust.

mod batch;
mod grammar;
mod render;
mod script;
mod traps;

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::process::ExitCode;

use rayon::prelude::*;

use self::batch::Batch;
use self::script::{kind_of, kinds};

const USAGE: &str = "usage: generate [--seed N] [--count N] [--only KIND,..] [--skip KIND,..]";
/// Bounds the compiler's memory.
const SCRIPTS_PER_BUILD: usize = 60;
/// A batch of this many scripts, with no kind left out, must reach all of `PATHS`.
const FULL_BATCH: usize = 40;
const PATHS: [&str; 7] = [
    "Scan in lanes",
    "Scan one asker at a time",
    "Prune in lanes",
    "Prune one asker at a time",
    "Aggregate in lanes",
    "Nearest in lanes",
    "several threads",
];

struct Options {
    seeds: Vec<u64>,
    has_every_kind: bool,
}

fn main() -> ExitCode {
    match parse_options().and_then(run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn parse_options() -> Result<Options, Box<dyn Error>> {
    let known: BTreeSet<_> = kinds().collect();
    let help = format!(
        "{USAGE}\nkinds: {}",
        Vec::from_iter(known.clone()).join(", ")
    );
    let mut arguments = pico_args::Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        println!("{help}");
        std::process::exit(0);
    }
    let parse_kinds = |list: &str| -> Result<Vec<&'static str>, String> {
        let find = |name| {
            kinds()
                .find(|kind| *kind == name)
                .ok_or(format!("there is no kind `{name}`"))
        };
        list.split(',').map(find).collect()
    };
    let first: u64 = arguments.opt_value_from_str("--seed")?.unwrap_or(0);
    let count = arguments
        .opt_value_from_str("--count")?
        .unwrap_or(FULL_BATCH);
    let only = arguments.opt_value_from_fn("--only", parse_kinds)?;
    let skip = arguments
        .opt_value_from_fn("--skip", parse_kinds)?
        .unwrap_or_default();
    if let Some(unknown) = arguments.finish().first() {
        return Err(format!("there is no option {unknown:?}\n{help}").into());
    }
    let mut wanted = only.map_or(known.clone(), BTreeSet::from_iter);
    wanted.retain(|kind| !skip.contains(kind));
    if wanted.is_empty() || count == 0 {
        return Err("these options leave no script to run".into());
    }
    let seeds = (first..=u64::MAX).filter(|&seed| wanted.contains(kind_of(seed)));
    Ok(Options {
        seeds: seeds.take(count).collect(),
        has_every_kind: wanted == known,
    })
}

fn run(options: Options) -> Result<(), Box<dyn Error>> {
    let batch = Batch::new()?;
    let (mut failures, mut paths) = (Vec::new(), BTreeMap::<String, usize>::new());
    for seeds in options.seeds.chunks(SCRIPTS_PER_BUILD) {
        println!("building {} scripts from seed {}", seeds.len(), seeds[0]);
        let refused = batch.build(seeds)?;
        println!("running them");
        let check = |seed: &u64| match refused.contains(seed) {
            true => Err("it does not compile".to_owned()),
            false => batch.run(*seed),
        };
        let results: Vec<_> = seeds.par_iter().map(check).collect();
        for (&seed, result) in seeds.iter().zip(results) {
            match result {
                Ok(ran) => ran
                    .into_iter()
                    .for_each(|path| *paths.entry(path).or_default() += 1),
                Err(why) => {
                    println!("FAILED {}: {why}", batch.source(seed).display());
                    failures.push(format!("{seed} ({})", kind_of(seed)));
                }
            }
        }
    }
    println!(
        "{} of {} scripts agree with their models, and reached:",
        options.seeds.len() - failures.len(),
        options.seeds.len()
    );
    for (path, scripts) in &paths {
        println!("{scripts:6}  {path}");
    }
    if !failures.is_empty() {
        return Err(format!("these seeds fail: {}", failures.join(", ")).into());
    }
    let levels = batch::available_simd_levels()
        .iter()
        .map(|level| format!("SIMD level {level}"));
    let is_full = options.has_every_kind && options.seeds.len() >= FULL_BATCH;
    let mut required = levels.chain(
        PATHS
            .iter()
            .filter(|_| is_full)
            .map(|&path| path.to_owned()),
    );
    match required.find(|path| !paths.contains_key(path)) {
        Some(path) => Err(format!("no script reached this: {path}").into()),
        None => Ok(()),
    }
}
