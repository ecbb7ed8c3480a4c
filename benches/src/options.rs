//! The options that the measurements share.

use crate::workload::Workload;
use crate::workloads;
use clap::Args;
use clap::builder::RangedU64ValueParser;
use harness::Result;
use harness::race::Race;
use std::env;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

const ROUNDS: NonZeroUsize = NonZeroUsize::new(5).unwrap();

#[derive(Args)]
pub struct Options {
    /// Only the workloads whose names start with this
    #[arg(short, long, global = true, value_delimiter = ',', value_name = "NAME")]
    workload: Vec<String>,
    /// Only the contenders, spellings or strategies whose names contain this
    #[arg(short, long, global = true, value_delimiter = ',', value_name = "NAME")]
    contender: Vec<String>,
    /// The number of entities, in place of the one that the targets are set at
    #[arg(short = 'n', long, global = true, value_parser = RangedU64ValueParser::<usize>::new().range(20..=100_000_000))]
    pub size: Option<usize>,
    /// The threads of every contender [default: one per core]
    #[arg(short, long, global = true)]
    pub threads: Option<NonZeroUsize>,
    /// How many times each contender starts afresh
    #[arg(short, long, global = true, default_value_t = ROUNDS)]
    rounds: NonZeroUsize,
    /// The steps timed from each start
    #[arg(short, long, global = true)]
    steps: Option<NonZeroUsize>,
    /// Where to write the chart [default: docs/images, for a whole run of a release build]
    #[arg(long, global = true, value_name = "FILE.svg")]
    chart: Option<PathBuf>,
}

impl Options {
    /// The workloads asked for, or else those that pass `by_default`.
    pub fn workloads(&self, by_default: impl Fn(&Workload) -> bool) -> Result<Vec<Workload>> {
        let mut all = workloads::all();
        let matches =
            |asked: &String, workload: &Workload| workload.name.starts_with(asked.as_str());
        if let Some(unknown) = self
            .workload
            .iter()
            .find(|asked| !all.iter().any(|workload| matches(asked, workload)))
        {
            let names: Vec<_> = all.iter().map(|workload| workload.name).collect();
            return Err(format!(
                "no workload is called `{unknown}`; there are: {}",
                names.join(", ")
            )
            .into());
        }
        all.retain(|workload| match self.workload.as_slice() {
            [] => by_default(workload),
            asked => asked.iter().any(|asked| matches(asked, workload)),
        });
        Ok(all)
    }

    pub fn wants(&self, contender: &str) -> bool {
        let contains = |asked: &String| contender.to_lowercase().contains(&asked.to_lowercase());
        self.contender.is_empty() || self.contender.iter().any(contains)
    }

    /// Refuses a choice of contender that is none of `known`.
    pub fn check_contenders<'a>(&self, known: impl IntoIterator<Item = &'a str>) -> Result {
        let known: std::collections::BTreeSet<_> = known.into_iter().collect();
        let is_known = |asked: &&String| {
            known
                .iter()
                .any(|name| name.to_lowercase().contains(&asked.to_lowercase()))
        };
        match self.contender.iter().find(|asked| !is_known(asked)) {
            Some(unknown) => Err(format!(
                "no contender's name contains `{unknown}`; there are: {known:?}"
            )
            .into()),
            None => Ok(()),
        }
    }

    pub fn race(&self, default_steps: usize) -> Race {
        Race {
            rounds: self.rounds.get(),
            steps: self.steps.map_or(default_steps, usize::from),
        }
    }

    /// Where the chart goes. A partial run never replaces the manual's picture.
    pub fn chart(&self, file_name: &str) -> Option<PathBuf> {
        let whole = cfg!(all(
            feature = "libraries",
            feature = "examples",
            not(debug_assertions)
        )) && self.workload.is_empty()
            && self.contender.is_empty()
            && self.size.is_none()
            && self.threads.is_none()
            && self.steps.is_none()
            && self.rounds >= ROUNDS
            && env::var_os("SGL_SIMD").is_none();
        let images = Path::new(env!("CARGO_MANIFEST_DIR"))
            .with_file_name("docs")
            .join("images");
        self.chart
            .clone()
            .or_else(|| whole.then(|| images.join(file_name)))
    }
}
