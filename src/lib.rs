// For rustdoc, `build.rs` rewrites each page's links and pictures.
#![cfg_attr(all(doc, not(doctest)), doc = include_str!(concat!(env!("OUT_DIR"), "/README.md")))]
#![cfg_attr(any(doctest, not(doc)), doc = include_str!("../README.md"))]

pub use sgl_macros::{entity, group, methods, sgl};
#[doc(hidden)]
pub use sgl_runtime::__private;
#[cfg(feature = "serde")]
pub use sgl_runtime::{Difference, EntityList, LoadError, LoadOptions, SaveError};
pub use sgl_runtime::{
    Entity, Explanation, Id, Includes, LoopReport, Mut, Outcome, Plan, Preview, Ref, RequestReport,
    SendReport, Step, Strategy, Timing, Torus, Viewable, World, glam, math,
};

/// The manual. Its listings are compiled and run as tests.
pub mod manual {
    macro_rules! pages {
        ($($page:ident),*) => {$(
            #[cfg_attr(
                all(doc, not(doctest)),
                doc = include_str!(concat!(env!("OUT_DIR"), "/", stringify!($page), ".md"))
            )]
            #[cfg_attr(
                any(doctest, not(doc)),
                doc = include_str!(concat!("../docs/", stringify!($page), ".md"))
            )]
            pub mod $page {}
        )*};
    }

    pages!(guide, reference, recipes, errors);
    pages!(plans, performance);
    pages!(command, engines, architecture);

    // Their listings need the feature; their text does not.
    #[cfg(any(feature = "serde", not(doctest)))]
    pages!(saves, debugging);
}
