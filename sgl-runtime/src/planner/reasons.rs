//! Why a loop scans, where only the tick can know. The macro words the other reasons.

pub const FORCED: &str = "`force_strategy` asked for it";
pub const SMALL: &str =
    "so few ask, or there are so few to look at, that an index would cost more than it saves";
pub const UNSELECTIVE: &str =
    "most elements pass its conditions, so an index would not save enough; narrow them if you can";
pub const TYPES: &str = "its conditions are on types that an index does not know; use floats, integers or glam vectors, and one `Eq + Hash` type on both sides of a key";
pub const IMPURE: &str = "the script did not reach it twice in the same way; scripts must not depend on outside state that changes";
pub const UNBOUNDED: &str = "its conditions do not keep the elements near anything, or use a method or a type that a plan cannot follow; add a limit on distance, in floats, integers or glam vectors";

/// Why a loop with a kernel does not run in lanes.
pub mod no_lanes {
    pub const LOCALS: &str = "it reads a variable from outside that lanes cannot hold; read the numbers, ids or vectors that it needs into `let`s before it";
    pub const REPEATED: &str = "its action is done inside a loop, or more than two `do`s deep, so one asker may reach it many times";
    pub const CHEAPER: &str =
        "going one asker at a time costs less, as it does for few askers or for askers far apart";
    pub const STRATEGY: &str = "its strategy goes one asker at a time for this loop";
    pub const UNEVEN: &str = "it sends to its elements, and the boxes that its askers look in differ too much for each element to gather its sends";
    pub const PANICKED: &str = "a value that it works out once for each entity panicked; guard that value with a condition on its entity alone";
    pub const NO_ASKERS: &str = "no asker passed its conditions on the asker alone";
}
