//! The description of a loop, and the key that its plan is filed under.

use std::ptr;

use super::{Stop, UNPROVEN};
use crate::storage::FieldSet;

/// What the macro knows about one loop over one type.
pub struct Site {
    pub file: &'static str,
    /// Where it starts. There are several if the macro has fused loops that follow each other.
    pub lines: &'static [u32],
    /// Its position among the loops and `do`s of its script or action.
    pub order: u32,
    /// The order of the site that it shares a row of the plan with. That is its own, unless it is a later part
    /// of a loop that the macro has split.
    pub reported_with: u32,
    pub sequel: Sequel,
    pub body: BodyKind,
    pub visit_order: VisitOrder,
    pub reuse: Reuse,
    /// What its kernel reads, or else why it has none and so cannot run in lanes.
    pub kernel: Result<KernelInputs, &'static str>,
    pub conditions: Conditions,
    /// The fields that its body reads of the asker, and of the element. They are only prefetched.
    pub asker_reads: &'static [&'static str],
    pub element_reads: &'static [&'static str],
}

/// Where an asker goes when it has finished a loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sequel {
    Unknown,
    /// To one other loop of the script, whoever it is.
    NextLoop,
    /// To no other loop or `do`.
    End,
}

/// What a loop's body does. A body that fits several kinds has the last of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BodyKind {
    /// It only sends effects, emits, spawns or despawns, so the rest of the script cannot depend on it.
    Outputs,
    /// It sends to accumulators: its own or an outer loop's.
    Accumulates,
    /// It has loops over types or `do`s inside it.
    Nests,
}

/// The order in which a loop's elements must be visited, apart from what its accumulators need.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum VisitOrder {
    Any,
    ById,
}

/// Whether each asker's result is worth keeping.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reuse {
    None,
    /// Each asker reaches the loop once, and the survey of a later loop would run it again.
    AcrossSurveys,
}

/// What a kernel reads that differs between askers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KernelInputs {
    Fields,
    /// A survey has to save the locals.
    FieldsAndLocals,
    /// In an action. A survey has to save the locals, and list the askers that get there.
    Arguments,
}

/// The conditions that guard all outputs of a loop.
pub struct Conditions {
    /// How many read only the element.
    pub filters: u32,
    /// How many read only the asker.
    pub gates: u32,
    /// How many calls of the maths library a pair makes before a condition on both entities can rule it out.
    pub calls: u32,
    pub torus: TorusScope,
    /// The element's coordinates and keys, if they are plain fields and there is no filter or reach.
    pub fields: Option<&'static str>,
    /// The element's fields that its filters, coordinates and keys read, if they read nothing else.
    pub inputs: FieldSet,
    /// Why no index can serve the loop, if none can.
    pub obstacle: Option<&'static str>,
}

/// Whether all askers of a loop measure on the same torus.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TorusScope {
    /// Also for a loop without a torus.
    Shared,
    PerAsker,
}

impl Site {
    /// Itself if the macro resolved the script's names rightly. Otherwise a loop that only scans.
    pub const fn provided(mut self, names_are_resolved: bool) -> Self {
        if !names_are_resolved {
            self.body = BodyKind::Nests;
            self.sequel = Sequel::Unknown;
            self.visit_order = VisitOrder::ById;
            self.reuse = Reuse::None;
            self.kernel = Err(UNPROVEN);
            self.conditions.obstacle = Some(UNPROVEN);
        }
        self
    }

    /// Whether there is anything to plan.
    #[inline(always)]
    pub(crate) fn is_planned(&self) -> bool {
        self.conditions.obstacle.is_none()
            || self.kernel.is_ok()
            || matches!(self.reuse, Reuse::AcrossSurveys)
    }

    /// Whether a survey needs its closures for each asker, to test its gates or to list the asker.
    #[inline(always)]
    pub(crate) fn needs_closures_to_stop(&self) -> bool {
        self.conditions.gates > 0 || self.kernel == Ok(KernelInputs::Arguments)
    }

    /// Whether a survey has to run each asker up to it, for that or to save locals.
    #[inline(always)]
    pub(crate) fn needs_each_asker(&self) -> bool {
        self.needs_closures_to_stop() || self.kernel == Ok(KernelInputs::FieldsAndLocals)
    }
}

/// The `do`s that led to a loop. Each way to reach an action's loop is planned by itself.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct CallPath(
    /// For each of the outermost `do`s, 16 bits with its order plus one. The first is the lowest. A
    /// recursive action shares plans below them.
    u64,
);

impl CallPath {
    const DEEPEST: u32 = 3;

    #[inline]
    fn depth(self) -> u32 {
        (u64::BITS - self.0.leading_zeros()).div_ceil(u16::BITS)
    }

    /// Whether no deeper `do` shares it.
    #[inline]
    pub fn is_whole(self) -> bool {
        self.depth() < Self::DEEPEST
    }

    #[inline]
    pub fn enter(self, order: u32) -> Self {
        match self.is_whole() {
            true => Self(
                self.0 | u64::from((order as u16).saturating_add(1)) << (self.depth() * u16::BITS),
            ),
            false => self,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct SiteKey {
    pub site: &'static Site,
    pub path: CallPath,
}

impl SiteKey {
    /// Whether the two are parts of one loop, of which `first` is the first.
    pub fn is_later_part_of(&self, first: &Self) -> bool {
        let (own, other) = (self.site, first.site);
        self.path == first.path
            && (own.reported_with, own.file, own.lines) == (other.order, other.file, other.lines)
            && own.order != other.order
    }

    /// Its place in the script: its own, or that of the `do` that leads to it.
    #[inline]
    pub fn stop(&self) -> Stop {
        let outermost = (self.path.0 as u16).checked_sub(1);
        Stop(outermost.unwrap_or(self.site.order as u16))
    }
}

impl PartialEq for SiteKey {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.site, other.site) && self.path == other.path
    }
}
