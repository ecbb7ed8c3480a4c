//! What a behaviour has that a script does not.

use proc_macro2::{Ident, TokenStream};

use super::Body;

/// The first variant of a behaviour's enum. The runtime knows such an enum by it.
pub const START: &str = "_Start";
/// The field of each wait's variant that counts down.
pub const RUNS_LEFT: &str = "_wait";

pub struct Behaviour {
    /// The state field that holds its progress, and the enum that it defines for that.
    pub field: Ident,
    pub progress: Ident,
    pub waits: Vec<Variant>,
    /// The script that runs it. The item's own body is uncut, and only checked.
    pub machine: Option<Body>,
}

/// The variant for one wait.
pub struct Variant {
    pub name: Ident,
    /// The name and the type of each thing that it keeps.
    pub fields: Vec<(Ident, TokenStream)>,
}
