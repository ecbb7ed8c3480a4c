//! Shares out the elements of a loop that only one asker runs.

use std::sync::{Mutex, PoisonError};

use super::SharedBody;
use crate::combine::Accumulators;
use crate::query::{BodyKind, Rows, Site};
use crate::script::context::Cx;
use crate::script::{Start, run_in_order};

/// Float sums are grouped by block, so the blocks are the same on any number of threads.
fn block_size(site: &Site) -> usize {
    if site.body == BodyKind::Nests {
        16
    } else {
        1024
    }
}

pub(super) fn visit<A: Accumulators>(
    site: &Site,
    rows: Rows<'_>,
    empty: &A,
    body: &SharedBody<'_, A>,
    accumulators: &mut A,
    cx: &mut Cx<'_>,
) {
    let (size, len) = (block_size(site), rows.len());
    if len <= size {
        return body(rows, accumulators, cx);
    }
    let run_block = |block: usize, cx: &mut Cx<'_>| {
        let mut part = empty.clone();
        body(rows.part(block * size, size), &mut part, cx);
        part
    };
    let (blocks, env) = (len.div_ceil(size), cx.env);
    let Some(output) = cx.direct.output() else {
        for block in 0..blocks {
            accumulators.merge(&run_block(block, cx));
            if cx.is_waiting() {
                break;
            }
        }
        return;
    };
    let parts: Vec<Mutex<Option<A>>> = (0..blocks).map(|_| Mutex::new(None)).collect();
    run_in_order(
        env,
        output,
        blocks,
        Start::SendingUpTo(f64::INFINITY),
        &|blocks, cx| {
            for block in blocks {
                let part = run_block(block, cx);
                *parts[block].lock().unwrap_or_else(PoisonError::into_inner) = Some(part);
            }
        },
    );
    for part in parts
        .into_iter()
        .filter_map(|part| part.into_inner().unwrap_or_else(PoisonError::into_inner))
    {
        accumulators.merge(&part);
    }
}
