//! Why a loop scans, where only the tick can know. The macro words the other reasons.

pub const FORCED: &str = "`force_strategy` asked for it";
pub const SMALL: &str =
    "so few ask, or there are so few to look at, that an index would cost more than it saves";
pub const UNSELECTIVE: &str =
    "most elements pass its conditions, so an index would not save enough; narrow them if you can";
pub const TYPES: &str = "its conditions are on types that an index does not know; use floats, integers or glam vectors, and one `Eq + Hash` type on both sides of a key";
pub const IMPURE: &str = "the script did not reach it twice in the same way; scripts must not depend on outside state that changes";
