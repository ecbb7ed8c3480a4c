//! Something that sgl is compared with.

use crate::race::Entrant;
use crate::sim::Sim;

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Library,
    /// Scalar code on rayon, as anyone would write it.
    Plain,
    Tuned,
}

impl Class {
    pub fn label(self) -> &'static str {
        match self {
            Self::Library => "library",
            Self::Plain => "plain",
            Self::Tuned => "hand-tuned",
        }
    }
}

pub struct Peer {
    pub name: &'static str,
    pub class: Class,
    start: Box<dyn Fn(usize) -> Box<dyn Sim>>,
}

impl Peer {
    pub fn new<S: Sim + 'static>(
        name: &'static str,
        class: Class,
        start: impl Fn(usize) -> S + 'static,
    ) -> Self {
        let start = Box::new(move |size| Box::new(start(size)) as Box<dyn Sim>);
        Self { name, class, start }
    }

    pub fn entrant(&self, size: usize) -> Entrant<'_> {
        Entrant::boxed(self.name, move || (self.start)(size))
    }
}
