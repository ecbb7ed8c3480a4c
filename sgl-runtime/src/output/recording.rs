//! The sends and requests that name one entity, put into words as they are made.

use std::any::Any;

use super::Outbox;
use crate::id::Id;
use crate::storage::{DescribedEffects, Entity, EntityKey, IsEffect, Sent};

/// One send to the entity that is being explained.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SendReport {
    /// The effect's name.
    pub effect: &'static str,
    /// The step that sent it, itself or through an action.
    pub script: &'static str,
    /// The file that the send is written in.
    pub file: &'static str,
    /// The line of its `<-`.
    pub line: u32,
    /// The id of the script's `self` as `Debug` prints it, or `None` for a script without one.
    pub sender: Option<String>,
    /// The value as `Debug` prints it. Without `Debug`, the name of its type in angle brackets.
    pub value: String,
    /// The same for the key, if the send has one.
    pub key: Option<String>,
}

/// One request that names the entity that is being explained.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RequestReport {
    /// The transaction's name.
    pub transaction: &'static str,
    /// The step that made the request, itself or through an action.
    pub script: &'static str,
    /// The file that the request is written in.
    pub file: &'static str,
    /// The line of the word `request`.
    pub line: u32,
    /// The id of the script's `self` as `Debug` prints it, or `None` for a script without one.
    pub sender: Option<String>,
    /// The ids of all the entities that it names, in the order of the parameters.
    pub entities: Vec<String>,
    /// What follows its `by`, or 0.
    pub key: f64,
}

/// Where a send is written.
#[allow(missing_docs)]
pub struct Source {
    pub file: &'static str,
    pub line: u32,
}

pub(crate) struct Recording {
    target: Option<EntityKey>,
    pub effects: DescribedEffects,
    /// The outputs other than sends, which the real run has made too.
    pub outbox: Outbox,
    /// In the reference order.
    pub sends: Vec<SendReport>,
    /// Those with equal keys are in the reference order.
    pub requests: Vec<RequestReport>,
    /// How many of `sends` have their script and sender.
    credited: usize,
}

impl Recording {
    pub fn new<E: Entity>(target: Id<E>) -> Self {
        let mut effects = DescribedEffects::default();
        E::__describe_effects(&mut effects);
        Self {
            target: EntityKey::of(target),
            effects,
            outbox: Outbox::default(),
            sends: Vec::new(),
            requests: Vec::new(),
            credited: 0,
        }
    }

    pub fn add<M: IsEffect>(&mut self, target: Id<M::Entity>, sent: Sent<M>, source: &Source) {
        if EntityKey::of(target) == self.target {
            self.describe(&sent, source);
        }
    }

    fn describe(&mut self, sent: &dyn Any, &Source { file, line }: &Source) {
        self.sends.extend(self.effects.0.iter().find_map(|effect| {
            let (value, key) = effect.send(sent)?;
            Some(SendReport {
                effect: effect.name(),
                script: "",
                file,
                line,
                sender: None,
                value,
                key,
            })
        }));
    }

    /// Credits all that was recorded since the last call to one run of a script.
    pub fn credit(&mut self, script: &'static str, sender: impl Fn() -> Option<String>) {
        for send in &mut self.sends[self.credited..] {
            (send.script, send.sender) = (script, sender());
        }
        self.credited = self.sends.len();
        for request in self.outbox.queues.requests() {
            if self
                .target
                .is_some_and(|target| request.entities.contains(&target))
            {
                self.requests.push(RequestReport {
                    transaction: request.transaction,
                    script,
                    file: request.location.file(),
                    line: request.location.line(),
                    sender: sender(),
                    entities: request
                        .entities
                        .iter()
                        .map(|id| format!("{id:?}"))
                        .collect(),
                    key: request.key,
                });
            }
        }
        self.outbox.queues.clear();
    }
}
