//! The sends to one entity, put into words as they are made.

use std::any::{Any, TypeId};

use super::Outbox;
use crate::id::Id;
use crate::storage::{DescribedEffects, Entity, IsEffect, Sent};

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

/// Where a send is written.
#[allow(missing_docs)]
pub struct Source {
    pub file: &'static str,
    pub line: u32,
}

pub(crate) struct Recording {
    entity: TypeId,
    serial: u64,
    pub effects: DescribedEffects,
    /// The outputs other than sends, which the real run has made too.
    pub outbox: Outbox,
    /// In the reference order.
    pub sends: Vec<SendReport>,
    /// How many of `sends` have their script and sender.
    credited: usize,
}

impl Recording {
    pub fn new<E: Entity>(target: Id<E>) -> Self {
        let mut effects = DescribedEffects::default();
        E::__describe_effects(&mut effects);
        Self {
            entity: TypeId::of::<E>(),
            serial: target.to_bits(),
            effects,
            outbox: Outbox::default(),
            sends: Vec::new(),
            credited: 0,
        }
    }

    /// Out of line and by value, so that it costs the sends of a tick nothing.
    #[cold]
    #[inline(never)]
    pub fn add<M: IsEffect>(&mut self, target: Id<M::Entity>, sent: Sent<M>, source: &Source) {
        if target.to_bits() == self.serial && TypeId::of::<M::Entity>() == self.entity {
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
        self.outbox.queues.clear();
    }
}
