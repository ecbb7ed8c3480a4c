//! sgl against its peers.

use crate::options::Options;
use crate::workload::Workload;
use harness::Result;
use harness::chart::{self, Bar, BarGroup};
use harness::peer::Peer;
use harness::race::Entrant;
use harness::table::{Table, count, number};

const SGL: &str = "sgl";

/// The contenders of one workload that were asked for, and found to agree.
struct Lineup<'a> {
    workload: &'a Workload,
    size: usize,
    peers: Vec<&'a Peer>,
    /// sgl if it was asked for, then the peers.
    entrants: Vec<Entrant<'a>>,
}

impl<'a> Lineup<'a> {
    fn agreeing(workload: &'a Workload, options: &Options) -> Result<Self> {
        let size = options.size.unwrap_or(workload.size);
        let peers: Vec<_> = workload
            .peers
            .iter()
            .filter(|peer| options.wants(peer.name))
            .collect();
        let sgl = options.wants(SGL).then(|| workload.sgl(size));
        let entrants: Vec<_> = sgl
            .into_iter()
            .chain(peers.iter().map(|peer| peer.entrant(size)))
            .collect();
        workload.tolerance.check(workload.name, &entrants)?;
        Ok(Self {
            workload,
            size,
            peers,
            entrants,
        })
    }

    fn title(&self) -> String {
        format!("{}, {}", self.workload.name, count(self.size))
    }

    /// Prints the times, and adds the verdicts to `targets`.
    fn race(&self, options: &Options, targets: &mut Table) -> BarGroup {
        let times = options.race(self.workload.steps).run(&self.entrants);
        let (sgl, peer_times) = times.split_at(times.len() - self.peers.len());
        let (sgl, peers) = (sgl.first().copied(), self.peers.iter().zip(peer_times));
        let mut bars = Vec::from_iter(sgl.map(|ms| Bar {
            name: SGL.into(),
            class: None,
            ms,
        }));
        bars.extend(peers.clone().map(|(peer, &ms)| Bar {
            name: peer.name.into(),
            class: Some(peer.class),
            ms,
        }));

        let mut table = Table::new([self.title().as_str(), "Kind", "ms", "Over sgl's"]);
        for bar in &bars {
            let ratio = sgl.map(|sgl| number(bar.ms / sgl)).unwrap_or_default();
            table.row([
                bar.name.as_str(),
                bar.class.map_or("", |class| class.label()),
                &number(bar.ms),
                &ratio,
            ]);
        }
        table.print();

        for goal in &self.workload.goals {
            let rivals = || peers.clone().filter(|(peer, _)| goal.rivals.include(peer));
            let all_ran = rivals().count()
                == self
                    .workload
                    .peers
                    .iter()
                    .filter(|peer| goal.rivals.include(peer))
                    .count();
            if let Some(sgl) = sgl
                && all_ran
                && let Some(best) = rivals().map(|(_, &ms)| ms).reduce(f64::min)
            {
                let name = format!("{}: speed over {}", self.title(), goal.rivals.label());
                targets.judge(&name, best / sgl, goal.speedup);
            }
        }
        BarGroup {
            title: self.title(),
            bars,
        }
    }
}

fn chosen(options: &Options) -> Result<Vec<Workload>> {
    let workloads = options.workloads(|_| true)?;
    let peers = workloads.iter().flat_map(|workload| &workload.peers);
    options.check_contenders(peers.map(|peer| peer.name).chain([SGL]))?;
    Ok(workloads)
}

pub fn run(options: &Options) -> Result {
    let (mut targets, mut groups) = (Table::of_targets(), Vec::new());
    for workload in &chosen(options)? {
        let lineup = Lineup::agreeing(workload, options)?;
        if !lineup.entrants.is_empty() {
            groups.push(lineup.race(options, &mut targets));
        }
    }
    targets.print();
    let title = format!(
        "Milliseconds per step on {} threads; shorter is better",
        rayon::current_num_threads()
    );
    options
        .chart("benchmark.svg")
        .map_or(Ok(()), |path| chart::bars(&path, &title, &groups))
}

pub fn agree(options: &Options) -> Result {
    for workload in &chosen(options)? {
        let lineup = Lineup::agreeing(workload, options)?;
        match lineup.entrants.len() {
            0 | 1 => println!("{}: nothing to compare", lineup.title()),
            contenders => println!("{}: {contenders} contenders agree", lineup.title()),
        }
    }
    Ok(())
}
