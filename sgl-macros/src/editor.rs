//! Tells an editor's expansion from a build's.
//!
//! A build repeats some of the user's tokens, in the closures of an index and in checks. An editor
//! would answer from whichever copy it met first, so it gets each token once. It also gets
//! half-typed code as it stands, where a build gets an error in its place.

use std::sync::LazyLock;

pub fn is_asking() -> bool {
    static IS_ASKING: LazyLock<bool> = LazyLock::new(|| {
        let program = std::env::current_exe().unwrap_or_default();
        let name = program.file_name().unwrap_or_default().to_string_lossy();
        name.contains("analyzer")
    });
    *IS_ASKING
}
