//! Each mistake that sgl catches, as `rule/case.rs`, with what the compiler says (`case.stderr`) and
//! the program put right (`case.fixed.rs`). `docs/errors.md` is made from them.
//!
//! After changing a case or a message, run `TRYBUILD=overwrite cargo test --test ui` on the Rust
//! version of the snapshots, and read the difference.

mod manual;
mod snapshots;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

struct Rule {
    folder: &'static str,
    title: &'static str,
    cases: &'static [&'static str],
}

/// Declares `RULES`, and a test that runs each fixed program. As modules of one binary, they cost
/// one link in all.
macro_rules! cases {
    ($($folder:ident: $title:literal { $($case:ident)* })*) => {
        const RULES: &[Rule] = &[$(Rule {
            folder: stringify!($folder),
            title: $title,
            cases: &[$(stringify!($case)),*],
        }),*];

        $(mod $folder {$(
            mod $case {
                include!(concat!(stringify!($folder), "/", stringify!($case), ".fixed.rs"));

                #[test]
                fn runs_when_fixed() {
                    main();
                }
            }
        )*})*
    };
}

include!("cases.rs");

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

impl Rule {
    fn file(&self, case: &str, extension: &str) -> PathBuf {
        root().join(format!("tests/ui/{}/{case}.{extension}", self.folder))
    }
}

fn each_case() -> impl Iterator<Item = (&'static Rule, &'static str)> {
    RULES
        .iter()
        .flat_map(|rule| rule.cases.iter().map(move |case| (rule, *case)))
}

fn read(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
    text.replace("\r\n", "\n")
}

fn is_overwriting() -> bool {
    std::env::var_os("TRYBUILD").is_some_and(|mode| mode == "overwrite")
}

#[test]
fn every_case_is_listed() {
    let listed: BTreeSet<_> = each_case()
        .flat_map(|(rule, case)| ["rs", "fixed.rs", "stderr"].map(|kind| rule.file(case, kind)))
        .collect();
    let entries = |folder: PathBuf| fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let folders = entries(root().join("tests/ui")).filter(|path| path.is_dir());
    for file in folders.flat_map(entries) {
        assert!(listed.contains(&file), "{file:?} is not in cases.rs");
    }
}

/// One test, since the later steps read what the first may rewrite.
#[test]
fn mistakes_get_their_errors_and_the_manual_shows_them() {
    snapshots::check();
    if !snapshots::is_recording() {
        snapshots::check_one_error_per_mistake();
        manual::check();
    }
}
