//! A behaviour as a step of a tick: a script whose askers each leave their new progress behind.

use std::any::{Any, TypeId};
use std::marker::PhantomData;
use std::mem;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::query_phase::{QueryPhase, name_asker};
use super::step::{Listed, Stage};
use crate::id::short_type_name;
use crate::progress::Progress;
use crate::query::{Outline, Reader};
use crate::random::Draws;
use crate::script::Cx;
use crate::storage::{
    EachMember, Entity, FieldSet, Includes, Members, Ref, Tables, Viewable, member_types,
};
use crate::support::threads::{Threads, split_from};
use crate::support::type_map::TypeMap;

/// From this many entities, storing their progress uses threads.
const PARALLEL_ROWS: usize = split_from(16_384);
/// This many askers are tested together for whether they are due.
const BLOCK: usize = 64;

/// Picks a field's column. The second parameter only ties the result to the first.
type Column<E, P> = for<'a> fn(<E as Viewable>::ColumnsMut<'a>, PhantomData<&'a ()>) -> &'a mut [P];

pub struct Behaviour<E: Viewable, P, D, F> {
    outline: Outline,
    field: &'static &'static str,
    column: Column<E, P>,
    /// Whether an asker has code to go through in this run. The body tests that too.
    is_due: D,
    /// It gives its last parameter the asker's new progress, unless that only counts down.
    body: F,
}

impl<E: Viewable, P, D: Copy, F: Copy> Clone for Behaviour<E, P, D, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E: Viewable, P, D: Copy, F: Copy> Copy for Behaviour<E, P, D, F> {}

#[inline]
pub fn behaviour<E: Viewable, P, D, F>(
    outline: Outline,
    (field, column): (&'static &'static str, Column<E, P>),
    is_due: D,
    body: F,
) -> Behaviour<E, P, D, F>
where
    D: Fn(Ref<'_, E>) -> bool,
    F: for<'w> Fn(Ref<'w, E>, &mut Cx<'_>, Reader<'w>, Draws, &mut Option<P>),
{
    Behaviour {
        outline,
        field,
        column,
        is_due,
        body,
    }
}

impl<E: Viewable, P, D, F> Behaviour<E, P, D, F> {
    fn written(&self) -> FieldSet {
        FieldSet::Only(std::slice::from_ref(self.field))
    }
}

/// The new progress of some consecutive askers of one entity type.
struct Batch<P> {
    rows: Range<usize>,
    changes: Vec<(u32, P)>,
}

/// What one behaviour has yet to store.
struct Pending<E, P> {
    /// They cover all askers. A script may be run twice for some, with the same result.
    batches: Vec<Batch<P>>,
    /// Empty lists, kept for their capacity.
    spare: Vec<Vec<(u32, P)>>,
    owner: PhantomData<fn() -> E>,
}

impl<E, P> Default for Pending<E, P> {
    fn default() -> Self {
        Self {
            batches: Vec::new(),
            spare: Vec::new(),
            owner: PhantomData,
        }
    }
}

/// The progress that a tick's behaviours have made, until it is stored.
#[derive(Default)]
pub struct NewProgress(TypeMap<dyn Any + Send + Sync>);

impl NewProgress {
    fn of<E: Viewable, P: Progress>(&mut self) -> &mut Pending<E, P> {
        self.0
            .get_or_insert(|| Box::new(Pending::<E, P>::default()))
    }
}

impl<E: Viewable, P, D, F> Behaviour<E, P, D, F>
where
    D: Fn(Ref<'_, E>) -> bool,
    F: for<'w> Fn(Ref<'w, E>, &mut Cx<'_>, Reader<'w>, Draws, &mut Option<P>),
{
    /// Picks the askers that are due without a branch, which could not be predicted. That is left
    /// out while all of them turn out to be.
    #[inline(always)]
    fn run(
        &self,
        world: Reader<'_>,
        draws: Draws,
        askers: Range<usize>,
        cx: &mut Cx<'_>,
        changes: &mut Vec<(u32, P)>,
    ) {
        let (entities, is_real) = (world.rows::<E>(), cx.outbox().is_some());
        let (mut due, mut were_all_due) = ([0; BLOCK], false);
        for first in askers.clone().step_by(BLOCK) {
            let (mut count, earlier_changes) = (0, changes.len());
            for row in first as u32..askers.end.min(first + BLOCK) as u32 {
                due[count % BLOCK] = row;
                count += usize::from(were_all_due || (self.is_due)(entities.at(row)));
            }
            for &row in &due[..count] {
                cx.for_asker(
                    row as usize,
                    #[inline(always)]
                    |cx| {
                        let (asker, mut next) = (entities.at(row), None);
                        (self.body)(asker, cx, world, draws.for_entity(&asker), &mut next);
                        if let Some(next) = next.filter(|_| is_real) {
                            changes.push((row, next));
                        }
                    },
                );
            }
            were_all_due = changes.len() - earlier_changes == BLOCK;
        }
    }
}

impl<E: Viewable, P: Progress, D, F> Stage for Behaviour<E, P, D, F>
where
    D: Fn(Ref<'_, E>) -> bool + Send + Sync,
    F: for<'w> Fn(Ref<'w, E>, &mut Cx<'_>, Reader<'w>, Draws, &mut Option<P>) + Send + Sync,
{
    fn askers_to_plan(&self, world: Reader<'_>) -> usize {
        usize::from(self.outline.may_need_plans()) * world.rows::<E>().count()
    }

    fn script(&self, phase: &mut QueryPhase<'_>, name: &'static str, draws: Draws) {
        let world = phase.reader();
        let ends: Vec<_> = world.rows::<E>().member_ends().collect();
        let pending = Mutex::new(mem::take(phase.new_progress().of::<E, P>()));
        let lock = || pending.lock().unwrap_or_else(PoisonError::into_inner);
        phase.name_asker = name_asker::<E>;
        phase.run(name, self.outline, &ends, &|askers, cx| {
            let mut first = askers.start;
            while first < askers.end {
                let end = ends[ends.partition_point(|&end| end <= first)].min(askers.end);
                // A replay drops its outputs.
                let is_real = cx.outbox().is_some();
                let spare = is_real.then(|| lock().spare.pop());
                let mut changes = spare.flatten().unwrap_or_default();
                self.run(world, draws, first..end, cx, &mut changes);
                let rows = mem::replace(&mut first, end)..end;
                if is_real {
                    lock().batches.push(Batch { rows, changes });
                }
            }
        });
        *phase.new_progress().of() = mem::take(&mut *lock());
    }

    fn list_writes(&self, writes: &mut Vec<(TypeId, FieldSet)>) {
        writes.extend(
            member_types::<E>()
                .into_iter()
                .map(|it| (it, self.written())),
        );
    }

    fn claim_fields(&self, fields: &mut Vec<ProgressField>) {
        E::__members().each(&mut Claim {
            field: self.field,
            fields,
        });
    }

    fn store_progress(&self, tables: &mut Tables, new: &mut NewProgress) {
        let Pending { batches, spare, .. } = new.of::<E, P>();
        batches.sort_by_key(|batch| batch.rows.start);
        E::__members().each(&mut Store {
            tables,
            column: self.column,
            written: self.written(),
            batches,
            first_row: 0,
        });
        // Those that this tick did not need are let go.
        spare.clear();
        spare.extend(batches.drain(..).map(|mut batch| {
            batch.changes.clear();
            batch.changes
        }));
    }
}

struct Store<'a, E: Viewable, P> {
    tables: &'a mut Tables,
    column: Column<E, P>,
    written: FieldSet,
    /// Those of the members still to come.
    batches: &'a mut [Batch<P>],
    first_row: usize,
}

impl<E: Viewable, P: Progress> EachMember<E> for Store<'_, E, P> {
    fn visit<M: Entity>(&mut self)
    where
        E: Includes<M>,
    {
        let columns = E::__narrow_columns_mut(
            self.tables
                .get_mut::<M>()
                .columns_to_update([self.written])
                .1,
        );
        let column = (self.column)(columns, PhantomData);
        let first = self.first_row;
        self.first_row += column.len();
        let own = (self.batches).partition_point(|batch| batch.rows.start < self.first_row);
        let batches = self.batches.split_off_mut(..own).unwrap_or_default();
        store(column, first, batches);
    }
}

/// `column` starts at the row `first`.
fn store<P: Progress>(mut column: &mut [P], mut first: usize, batches: &mut [Batch<P>]) {
    let threads = Threads::when(column.len() >= PARALLEL_ROWS);
    let mut shares = Vec::with_capacity(batches.len());
    for batch in batches {
        let rows = batch.rows.end.saturating_sub(first);
        let share = column.split_off_mut(..rows).expect("a batch has one type");
        shares.push((first, share, &mut batch.changes));
        first += rows;
    }
    threads.each(&mut shares, |_, (first, share, changes)| {
        let is_all_new = changes.len() == share.len()
            && changes
                .first()
                .is_some_and(|&(row, _)| row as usize == *first);
        if !is_all_new {
            share.iter_mut().for_each(P::count_down);
        }
        for (row, next) in changes.drain(..) {
            // An earlier batch may have had this row too.
            if let Some(progress) = share.get_mut((row as usize).wrapping_sub(*first)) {
                *progress = next;
            }
        }
    });
}

/// The state field of one entity type that a behaviour keeps its progress in.
#[derive(PartialEq)]
pub struct ProgressField {
    entity: TypeId,
    entity_name: &'static str,
    field: &'static str,
}

struct Claim<'a> {
    field: &'static str,
    fields: &'a mut Vec<ProgressField>,
}

impl<E: Viewable> EachMember<E> for Claim<'_> {
    fn visit<M: Entity>(&mut self) {
        self.fields.push(ProgressField {
            entity: TypeId::of::<M>(),
            entity_name: short_type_name::<M>(),
            field: self.field,
        });
    }
}

/// Panics if two of `steps` would store their progress in one field.
pub(super) fn check_fields(steps: &[Listed<'_>]) {
    let mut fields = Vec::new();
    for step in steps {
        let earlier = fields.len();
        step.stage.claim_fields(&mut fields);
        if let Some(at) = (earlier..fields.len()).find(|&at| fields[..at].contains(&fields[at])) {
            let ProgressField {
                entity_name, field, ..
            } = fields[at];
            panic!(
                "two steps of this tick keep their progress in the field `{field}` of `{entity_name}`; \
                 list the behaviour `{}` once, and tick again to run it again",
                step.name
            );
        }
    }
}

/// The name of a behaviour among `steps`.
pub(super) fn first_behaviour(steps: &[Listed<'_>]) -> Option<&'static str> {
    let mut fields = Vec::new();
    let mut is_behaviour = |step: &Listed<'_>| {
        step.stage.claim_fields(&mut fields);
        !fields.is_empty()
    };
    steps
        .iter()
        .find(|step| is_behaviour(step))
        .map(|step| step.name)
}
