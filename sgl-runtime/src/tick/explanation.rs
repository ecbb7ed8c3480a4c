//! Where one entity's effects come from.

use std::fmt;

use super::preview::Preview;
use super::{Settings, Step};
use crate::id::Id;
use crate::output::{Recording, RequestReport, SendReport};
use crate::storage::{Entity, Members, Tables, Viewable, WithMember};
use crate::support::text_table;

/// What the scripts of a tick would send to one entity. It prints as a table, with each effect's
/// sends and then its result, and a second table of the requests.
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    entity: String,
    exists: bool,
    sends: Vec<SendReport>,
    results: Vec<EffectResult>,
    requests: Vec<RequestReport>,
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
        recording.requests.sort_by(|a, b| a.key.total_cmp(&b.key));
        let results = recording.effects.0.iter().map(|effect| EffectResult {
            effect: effect.name(),
            value: effect.result(&preview.output.effects, row),
        });
        Explanation {
            entity: format!("{id:?}"),
            exists: true,
            results: results.collect(),
            sends: recording.sends,
            requests: recording.requests,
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
            requests: Vec::new(),
        }
    }

    /// Every send that would reach the entity, in the reference order.
    pub fn sends(&self) -> &[SendReport] {
        &self.sends
    }

    /// The name of each of the entity's effects, as declared, and its merged value in the words of
    /// [`SendReport::value`].
    pub fn results(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.results.iter().map(|it| (it.effect, &*it.value))
    }

    /// Every request of a script or a behaviour that names the entity, in the order in which they
    /// would take their turns.
    pub fn requests(&self) -> &[RequestReport] {
        &self.requests
    }

    fn effect_rows(&self) -> Vec<[String; 5]> {
        let mut rows = Vec::new();
        for EffectResult { effect, value } in &self.results {
            let sends = self.sends.iter().filter(|send| send.effect == *effect);
            rows.extend(sends.map(send_row));
            rows.push([*effect, "", "", "", &format!("= {value}")].map(str::to_owned));
        }
        rows
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.exists {
            return writeln!(f, "{} does not exist", self.entity);
        }
        writeln!(f, "{}", self.entity)?;
        let headings = ["effect", "script", "source", "sender", "value"];
        text_table::write(f, headings, self.effect_rows(), 0..0)?;
        if !self.requests.is_empty() {
            writeln!(f)?;
            let headings = ["request", "script", "source", "sender", "key"];
            text_table::write(f, headings, self.requests.iter().map(request_row), 0..0)?;
        }
        Ok(())
    }
}

fn send_row(send: &SendReport) -> [String; 5] {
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
}

fn request_row(request: &RequestReport) -> [String; 5] {
    [
        format!("{}({})", request.transaction, request.entities.join(", ")),
        request.script.to_owned(),
        format!("{}:{}", request.file, request.line),
        request.sender.clone().unwrap_or_default(),
        format!("{:?}", request.key),
    ]
}
