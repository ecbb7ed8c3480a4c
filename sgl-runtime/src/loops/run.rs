//! One asker's way through a loop.

use std::cell::RefCell;

use super::prepare::{Answers, Memos};
use super::summaries::Summaries;
use super::{Body, Loop, Rows, SiteKey, lone};
use crate::combine::Accumulators;
use crate::index::Found;
use crate::plan::{LoopPlan, Run, Search, Strategy};
use crate::shape::{KeyMatch, Probe};
use crate::tick::Cx;

thread_local! {
    /// One per level of nesting.
    static SPARE: RefCell<Vec<Found>> = const { RefCell::new(Vec::new()) };
}

/// Lends `search` lists that earlier searches have grown, and returns the work it counts in them.
pub(crate) fn with_lists(search: impl FnOnce(&mut Found)) -> u64 {
    let mut found = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
    found.visited = 0;
    search(&mut found);
    let visited = found.visited;
    SPARE.with_borrow_mut(|spare| spare.push(found));
    visited
}

impl<A: Accumulators> Body<'_, A> {
    #[inline]
    fn visit(&mut self, rows: Rows<'_>, accumulators: &mut A, cx: &mut Cx<'_>) {
        match self {
            Self::Local(body) => body(rows, accumulators, cx),
            Self::Shared(body) => body(rows, accumulators, cx),
        }
    }
}

impl<A: Accumulators> Loop<'_, A> {
    pub(super) fn start(&self, body: &mut Body<'_, A>, cx: &mut Cx<'_>) -> A {
        let key = SiteKey {
            site: self.site,
            path: cx.path,
        };
        let plan = cx.script.plans.get(key);
        let mut accumulators = self.empty.clone();
        if cx.outbox().is_none() {
            if plan.is_none() && self.site.is_planned {
                self.stop(key, cx);
                return accumulators;
            }
            if !self.site.has_accumulators && !self.site.has_inner_loops {
                return accumulators;
            }
        }
        let run = match plan {
            Some(plan) => self.recall_or_run(plan, body, &mut accumulators, cx),
            None => self.scan(body, &mut accumulators, cx),
        };
        if let Some(outbox) = cx.outbox() {
            outbox.tallies.count(key, self.entity, run);
        }
        accumulators
    }

    fn recall_or_run(
        &self,
        plan: &LoopPlan,
        body: &mut Body<'_, A>,
        accumulators: &mut A,
        cx: &mut Cx<'_>,
    ) -> Run {
        let asker = cx.asker as usize;
        let answers = plan
            .answers
            .as_ref()
            .and_then(|answers| answers.downcast_ref::<Answers<A>>());
        let kept = plan
            .memos
            .as_ref()
            .and_then(|memos| memos.downcast_ref::<Memos<A>>())
            .map(|memos| &memos[asker]);
        let known = match answers {
            Some(answers) => answers[asker].map(|memo| {
                (
                    memo,
                    Run {
                        visited: 0,
                        looked: true,
                    },
                )
            }),
            None => kept.and_then(|kept| kept.get().copied()),
        };
        if let Some((memo, run)) = known {
            accumulators.recall(memo, &mut |row| {
                let mut alone = self.empty.clone();
                body.visit(Rows::one(row), &mut alone, cx);
                alone
            });
            return run;
        }
        let run = match (&plan.choice.search, self.shapes) {
            (Some(search), Some(shapes)) => match shapes.probe.probe() {
                Some(mut probe) => self.search(plan, search, &mut probe, body, accumulators, cx),
                None => Run::default(),
            },
            _ => self.scan(body, accumulators, cx),
        };
        if let Some(kept) = kept {
            let _ = kept.set((accumulators.memo(), run));
        }
        // An asker whose lane overflowed has had its pairs counted there.
        if answers.is_some() {
            Run { visited: 0, ..run }
        } else {
            run
        }
    }

    fn scan(&self, body: &mut Body<'_, A>, accumulators: &mut A, cx: &mut Cx<'_>) -> Run {
        let may_skip = self.site.has_gates && cx.script.forced != Some(Strategy::Scan);
        if may_skip
            && self
                .shapes
                .is_some_and(|shapes| shapes.probe.ask().is_none())
        {
            return Run::default();
        }
        self.visit(Rows::all(self.elements), body, accumulators, cx);
        Run {
            visited: self.elements as u64,
            looked: true,
        }
    }

    fn visit(&self, rows: Rows<'_>, body: &mut Body<'_, A>, accumulators: &mut A, cx: &mut Cx<'_>) {
        cx.repeating(rows.places.len(), |cx| match body {
            Body::Local(body) => body(rows, accumulators, cx),
            Body::Shared(body) => lone::visit(self.site, rows, self.empty, *body, accumulators, cx),
        });
    }

    fn search(
        &self,
        plan: &LoopPlan,
        search: &Search,
        probe: &mut Probe,
        body: &mut Body<'_, A>,
        accumulators: &mut A,
        cx: &mut Cx<'_>,
    ) -> Run {
        let index = &*search.index;
        if probe.period != index.points().period {
            probe.lose_bearings();
        }
        let keys = self.shapes.and_then(|shapes| shapes.keys);
        let selection = search.keys.select(probe, |row| {
            keys.map_or_else(KeyMatch::default, |keys| (keys.with_asker)(row))
        });
        let wild = index.wild_rows();

        if plan.choice.strategy == Strategy::Nearest
            && let (Some(tree), Some(searching), Some(origin)) =
                (index.tree(), self.searching, &probe.origin)
            && let Some(ruler) = &origin.ruler
        {
            let region = probe.found.region.then(|| probe.region());
            let visited = tree.nearest(
                (ruler, origin.scale),
                region,
                &selection,
                searching(accumulators),
                &mut |row| {
                    body.visit(Rows::one(row), accumulators, cx);
                    searching(accumulators)
                },
            );
            if !wild.is_empty() {
                body.visit(Rows::listed(wild), accumulators, cx);
            }
            return Run {
                visited: visited + wild.len() as u64,
                looked: true,
            };
        }

        let summaries = plan.summaries.as_ref().and_then(|(summaries, exclusions)| {
            Some((summaries.get::<Summaries<A>>()?, exclusions))
        });
        let visited = with_lists(|found| {
            if let (Some(tree), Some((summaries, exclusions))) = (index.tree(), summaries) {
                tree.cover(probe, &selection, exclusions, found);
                summaries.add_to(accumulators, found);
                found.rows.extend_from_slice(wild);
                found.visited += wild.len() as u64;
            } else {
                index.prune(probe.region(), &selection, found);
            }
            if A::NEEDS_ORDER || self.site.has_outputs {
                found.rows.sort_unstable();
            }
            if !found.rows.is_empty() {
                self.visit(Rows::listed(&found.rows), body, accumulators, cx);
            }
        });
        Run {
            visited,
            looked: true,
        }
    }
}
