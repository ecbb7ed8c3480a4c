//! The language and the host API, tested from outside as a game would use them.

#[cfg(feature = "serde")]
mod saves;
