//! What `tick` takes.

use std::any::TypeId;
use std::time::Duration;

use super::Settings;
use super::behaviour::{NewProgress, ProgressField};
use super::query_phase::QueryPhase;
use super::update::UpdatePhase;
use crate::query::Reader;
use crate::random::Draws;
use crate::storage::{Effects, FieldSet, Tables};
use crate::support::hash;

/// What a tick runs: a script or an update, `()`, a tuple of up to 12 steps, or an `Option`, `Vec`,
/// array, slice, `Box` or reference of steps. They nest. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "a tick runs steps, and this is not one",
    label = "a tick takes scripts and updates, or a tuple, `Option`, `Vec` or `Box` of them",
    note = "call the script or update to get its step, as in `world.tick((fight(1.5), advance()))`; a script runs an action with `do`, and a transaction with `request`"
)]
pub trait Step: Sealed + Send + Sync {}

pub trait Sealed {
    fn each<'s>(&'s self, visit: &mut Visit<'s, '_>);
}

type Visit<'s, 'v> = dyn FnMut(Name, &'s dyn Stage) + 'v;

#[derive(Clone, Copy)]
pub struct Name {
    text: &'static str,
    hash: u64,
}

/// The part that a step plays in each phase.
pub trait Stage: Send + Sync {
    fn script(&self, _phase: &mut QueryPhase<'_>, _name: &'static str, _draws: Draws) {}
    /// How many entities run it, if it has loops to plan.
    fn askers_to_plan(&self, _world: Reader<'_>) -> usize {
        0
    }
    /// Whether it begins on one thread, and only wakes the others if it turns out to need them.
    fn starts_alone(&self) -> bool {
        self.is_update()
    }
    fn finish_effects(&self, _tables: &Tables, _effects: &mut Effects) {}
    /// Lists the fields that it keeps its progress in.
    fn claim_fields(&self, _fields: &mut Vec<ProgressField>) {}
    fn store_progress(&self, _tables: &mut Tables, _new: &mut NewProgress) {}
    fn update(&self, _phase: &mut UpdatePhase<'_>, _draws: Draws) {}
    /// Lists the entity types that it changes, with the fields that it may write.
    fn list_writes(&self, _writes: &mut Vec<(TypeId, FieldSet)>) {}
    fn is_update(&self) -> bool {
        false
    }
}

/// One body, for one type and then for the rest.
impl<A: Stage, B: Stage> Stage for (A, B) {
    fn script(&self, phase: &mut QueryPhase<'_>, name: &'static str, draws: Draws) {
        self.0.script(phase, name, draws);
        self.1.script(phase, name, draws);
    }

    fn askers_to_plan(&self, world: Reader<'_>) -> usize {
        self.0.askers_to_plan(world) + self.1.askers_to_plan(world)
    }

    fn starts_alone(&self) -> bool {
        self.0.starts_alone() && self.1.starts_alone()
    }

    fn finish_effects(&self, tables: &Tables, effects: &mut Effects) {
        self.0.finish_effects(tables, effects);
        self.1.finish_effects(tables, effects);
    }

    fn claim_fields(&self, fields: &mut Vec<ProgressField>) {
        self.0.claim_fields(fields);
        self.1.claim_fields(fields);
    }

    fn store_progress(&self, tables: &mut Tables, new: &mut NewProgress) {
        self.0.store_progress(tables, new);
        self.1.store_progress(tables, new);
    }

    fn update(&self, phase: &mut UpdatePhase<'_>, draws: Draws) {
        self.0.update(phase, draws);
        self.1.update(phase, draws);
    }

    fn list_writes(&self, writes: &mut Vec<(TypeId, FieldSet)>) {
        self.0.list_writes(writes);
        self.1.list_writes(writes);
    }

    fn is_update(&self) -> bool {
        self.0.is_update()
    }
}

/// Stands in for a body that has errors.
impl Stage for () {}

#[derive(Clone, Copy)]
pub struct Named<S>(Name, S);

#[inline]
pub fn step<S: Stage>(name: &'static str, stage: S) -> Named<S> {
    Named(
        Name {
            text: name,
            hash: hash::of_name(name),
        },
        stage,
    )
}

impl<S: Stage> Step for Named<S> {}
impl<S: Stage> Sealed for Named<S> {
    fn each<'s>(&'s self, visit: &mut Visit<'s, '_>) {
        visit(self.0, &self.1);
    }
}

macro_rules! containers {
    ($([$($generics:tt)*] $container:ty: |$this:ident| $steps:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Step for $container {}
        impl<$($generics)*> Sealed for $container {
            fn each<'s>(&'s self, visit: &mut Visit<'s, '_>) {
                let $this = self;
                for step in $steps {
                    S::each(step, visit);
                }
            }
        }
    )*};
}

containers! {
    [S: Step] Option<S>: |this| this.as_slice();
    [S: Step] Vec<S>: |this| this;
    [S: Step] [S]: |this| this;
    [S: Step, const N: usize] [S; N]: |this| this;
    [S: Step + ?Sized] Box<S>: |this| [&**this];
    [S: Step + ?Sized] &S: |this| [*this];
}

impl Step for () {}
impl Sealed for () {
    fn each<'s>(&'s self, _: &mut Visit<'s, '_>) {}
}

macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($done:ident $done_at:tt)*] $next:ident $at:tt $($rest:tt)*) => {
        impl<$($done: Step,)* $next: Step> Step for ($($done,)* $next,) {}
        impl<$($done: Step,)* $next: Step> Sealed for ($($done,)* $next,) {
            fn each<'s>(&'s self, visit: &mut Visit<'s, '_>) {
                $(self.$done_at.each(visit);)*
                self.$at.each(visit);
            }
        }
        tuples!([$($done $done_at)* $next $at] $($rest)*);
    };
}
tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);

/// Nothing has this trait. It is the bound of each longer tuple.
#[diagnostic::on_unimplemented(
    message = "a tuple holds at most twelve steps",
    label = "this step does not fit",
    note = "put some of them in a tuple of their own, as in `((a(), b()), c())`; nesting changes nothing"
)]
pub trait FitsInATuple {}

macro_rules! long_tuples {
    ([$($done:ident)*]) => {};
    ([$($done:ident)*] $next:ident $($rest:ident)*) => {
        #[doc(hidden)]
        impl<$($done: Step,)* $next: Step> Step for ($($done,)* $next,) where $next: FitsInATuple {}
        impl<$($done,)* $next> Sealed for ($($done,)* $next,) where $next: FitsInATuple {
            fn each<'s>(&'s self, _: &mut Visit<'s, '_>) {}
        }
        long_tuples!([$($done)* $next] $($rest)*);
    };
}
long_tuples!([A B C D E F G H I J K L] M N O P Q R S T U V W X Y Z A2 B2 C2 D2 E2 F2);

/// A step in its place in one tick.
pub(super) struct Listed<'s> {
    pub name: &'static str,
    pub stage: &'s dyn Stage,
    pub draws: Draws,
    /// How many earlier steps have its name.
    pub repeat: usize,
    /// Zero until it has run.
    pub time: Duration,
    name_hash: u64,
}

pub(super) fn list(steps: &dyn Step, settings: Settings) -> Vec<Listed<'_>> {
    let mut listed: Vec<Listed<'_>> = Vec::new();
    steps.each(&mut |name, stage| {
        let namesakes = listed
            .iter()
            .filter(|earlier| earlier.name_hash == name.hash)
            .count();
        let draws = Draws::for_step(settings.seed, settings.ticks, name.hash, namesakes);
        listed.push(Listed {
            name: name.text,
            stage,
            draws,
            repeat: namesakes,
            time: Duration::ZERO,
            name_hash: name.hash,
        });
    });
    listed
}
