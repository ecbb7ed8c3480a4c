#![doc = include_str!("../README.md")]

pub use sgl_macros::{entity, methods, sgl};
#[doc(hidden)]
pub use sgl_runtime::__private;
#[cfg(feature = "serde")]
pub use sgl_runtime::{Difference, EntityList, LoadError, LoadOptions, SaveError};
pub use sgl_runtime::{
    Entity, Id, LoopReport, Mut, Outcome, Plan, Ref, Step, Strategy, Torus, World, glam, math,
};

/// The manual. Its listings are compiled and run as tests.
pub mod manual {
    // On disk the pages link to each other's files. The first definition of a link wins, so those
    // given here turn them into links between modules.

    /// [errors]: crate::manual::errors
    /// [plans]: crate::manual::plans
    /// [recipes]: crate::manual::recipes
    /// [reference]: crate::manual::reference
    ///
    #[doc = include_str!("../docs/guide.md")]
    pub mod guide {}

    /// [plans]: crate::manual::plans
    /// [reference]: crate::manual::reference
    /// [saves]: crate::manual::saves
    ///
    #[doc = include_str!("../docs/recipes.md")]
    pub mod recipes {}

    /// [errors]: crate::manual::errors
    /// [guide]: crate::manual::guide
    /// [performance]: crate::manual::performance
    /// [plans]: crate::manual::plans
    /// [recipes]: crate::manual::recipes
    /// [saves]: crate::manual::saves
    ///
    #[doc = include_str!("../docs/reference.md")]
    pub mod reference {}

    /// [performance]: crate::manual::performance
    /// [purity]: crate::manual::reference#purity
    ///
    #[doc = include_str!("../docs/plans.md")]
    pub mod plans {}

    /// [plans]: crate::manual::plans
    ///
    #[doc = include_str!("../docs/performance.md")]
    pub mod performance {}

    #[doc = include_str!("../docs/errors.md")]
    pub mod errors {}

    /// [debugging]: crate::manual::debugging#two-peers-disagree
    /// [engines]: crate::manual::engines#rollback
    ///
    // Its listings need the feature; its text does not.
    #[cfg(any(feature = "serde", not(doctest)))]
    #[doc = include_str!("../docs/saves.md")]
    pub mod saves {}

    /// [saves]: crate::manual::saves#checksums
    ///
    #[cfg(any(feature = "serde", not(doctest)))]
    #[doc = include_str!("../docs/debugging.md")]
    pub mod debugging {}

    /// [saves]: crate::manual::saves#checksums
    ///
    #[doc = include_str!("../docs/engines.md")]
    pub mod engines {}
}
