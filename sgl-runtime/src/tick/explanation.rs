//! Where one entity's effects come from.

use std::fmt;

use super::preview::Preview;
use super::{Settings, Step};
use crate::id::Id;
use crate::output::{Recording, SendReport};
use crate::storage::{Entity, Members, Tables, Viewable, WithMember};
use crate::support::text_table;

/// What the scripts of a tick would send to one entity. It prints as a table, with each effect's
/// sends and then its result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explanation {
    entity: String,
    exists: bool,
    sends: Vec<SendReport>,
    results: Vec<EffectResult>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct EffectResult {
    effect: &'static str,
    value: String,
}

/// The next tick, as far as it is explained.
struct Question<'a> {
    world: &'a Tables,
    settings: Settings,
    steps: &'a dyn Step,
}

impl<E: Viewable> WithMember<E> for Question<'_> {
    type Output = Explanation;

    fn visit<M: Entity>(self, id: Id<M>) -> Explanation {
        let mut recording = Recording::new(id);
        let preview = Preview::new(self.world, self.settings, self.steps, Some(&mut recording));
        let Some(row) = preview.tables.get().row_of(id) else {
            return Explanation::of_missing(id);
        };
        let results = recording.effects.0.iter().map(|effect| EffectResult {
            effect: effect.name(),
            value: effect.result(&preview.output.effects, row),
        });
        Explanation {
            entity: format!("{id:?}"),
            exists: true,
            results: results.collect(),
            sends: recording.sends,
        }
    }
}

impl Explanation {
    pub(crate) fn new<E: Viewable>(
        world: &Tables,
        settings: Settings,
        id: Id<E>,
        steps: &dyn Step,
    ) -> Self {
        let explained = E::__members().with(
            id,
            Question {
                world,
                settings,
                steps,
            },
        );
        explained.unwrap_or_else(|| Self::of_missing(id))
    }

    fn of_missing<E>(id: Id<E>) -> Self {
        Self {
            entity: format!("{id:?}"),
            exists: false,
            sends: Vec::new(),
            results: Vec::new(),
        }
    }

    /// Every send that would reach the entity, in the reference order.
    pub fn sends(&self) -> &[SendReport] {
        &self.sends
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.exists {
            return writeln!(f, "{} does not exist", self.entity);
        }
        let mut rows = Vec::new();
        for EffectResult { effect, value } in &self.results {
            let sends = self.sends.iter().filter(|send| send.effect == *effect);
            rows.extend(sends.map(|send| {
                [
                    send.effect.to_owned(),
                    send.script.to_owned(),
                    format!("{}:{}", send.file, send.line),
                    send.sender.clone().unwrap_or_default(),
                    match &send.key {
                        Some(key) => format!("{} by {key}", send.value),
                        None => send.value.clone(),
                    },
                ]
            }));
            rows.push([*effect, "", "", "", &format!("= {value}")].map(str::to_owned));
        }
        writeln!(f, "{}", self.entity)?;
        text_table::write(
            f,
            ["effect", "script", "source", "sender", "value"],
            rows,
            0..0,
        )
    }
}
