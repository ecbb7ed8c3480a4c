//! Compiles the mistakes. The compiler's own wording changes between versions, so all of it is
//! compared only on one, and sgl's sentences on any.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::{Rule, each_case, read};

const SNAPSHOT_VERSION: &str = "rustc 1.95.";
/// These bring in a second `Vec2` or more numbers, which the compiler then mentions.
const HAS_NAMESAKES: bool = cfg!(any(
    feature = "fixed",
    feature = "glam027",
    feature = "glam032",
    feature = "glam033"
));
/// Set for a second run of this binary, which records what another compiler says.
const RECORDING: &str = "SGL_UI_RECORDING";

pub fn is_recording() -> bool {
    env::var_os(RECORDING).is_some()
}

pub fn check() {
    if is_recording() {
        compile(copy_of);
    } else if compiler_version().starts_with(SNAPSHOT_VERSION) && !HAS_NAMESAKES {
        compile(|rule, case| rule.file(case, "rs"));
    } else {
        record();
        for (rule, case) in each_case() {
            let said = read(&copy_of(rule, case).with_extension("stderr"));
            let expected = read(&rule.file(case, "stderr"));
            let context = format!("{}/{case} gave:\n{said}", rule.folder);
            // An older compiler may add errors of its own that follow from the mistake.
            for line in error_lines(&expected) {
                assert!(error_lines(&said).contains(&line), "{line} in {context}");
            }
            for sentence in own_sentences(rule, &expected) {
                assert!(said.contains(sentence), "no \"{sentence}\" in {context}");
            }
        }
    }
}

pub fn check_one_error_per_mistake() {
    // An empty impl is also told what it lacks.
    let has_several = |case| ["several_mistakes", "hand_written"].contains(&case);
    for (rule, case) in each_case().filter(|&(_, case)| !has_several(case)) {
        let said = read(&rule.file(case, "stderr"));
        let count = |level| said.lines().filter(|line| line.starts_with(level)).count();
        assert_eq!((count("error"), count("warning")), (1, 0), "{case}");
        assert!(!said.lines().next().unwrap().contains("__sgl"), "{case}");
    }
}

fn compiler_version() -> String {
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let output = Command::new(rustc).arg("--version").output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

fn compile(file: impl Fn(&Rule, &str) -> PathBuf) {
    let cases = trybuild::TestCases::new();
    each_case().for_each(|(rule, case)| cases.compile_fail(file(rule, case)));
}

fn copy_of(rule: &Rule, case: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("ui/{}_{case}.rs", rule.folder))
}

/// trybuild only writes down what it saw when the environment tells it to, hence the second process.
fn record() {
    for (rule, case) in each_case() {
        let copy = copy_of(rule, case);
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(rule.file(case, "rs"), copy).unwrap();
    }
    let run = Command::new(env::current_exe().unwrap())
        .arg("mistakes_get_their_errors")
        .envs([(RECORDING, "1"), ("TRYBUILD", "overwrite")])
        .output()
        .unwrap();
    assert!(
        run.status.success(),
        "{}",
        String::from_utf8_lossy(&run.stderr)
    );
}

/// The line of the case that each error underlines.
fn error_lines(said: &str) -> Vec<&str> {
    fn underlined(error: &str) -> &str {
        let (above, _) = error
            .split_once('^')
            .expect("an error underlines something");
        let line = above.lines().nth_back(1).unwrap();
        line.split_once('|').unwrap().1.trim()
    }
    let errors = said.split("\n\n").filter(|part| part.starts_with("error"));
    errors.map(underlined).collect()
}

/// The headlines and advice that sgl words, in pieces without the types that the compiler fills in.
fn own_sentences<'a>(rule: &Rule, said: &'a str) -> Vec<&'a str> {
    let is_rust = rule.folder == "plain_rust";
    let pieces = |line: &'a str| {
        if let Some(own) = line
            .strip_prefix("error: ")
            .or(line.strip_prefix("       help: "))
        {
            vec![own]
        } else if let Some(own) = line.strip_prefix("error[E0277]: ").filter(|_| !is_rust) {
            own.split('`').step_by(2).collect()
        } else {
            let words = line.split(|letter: char| !letter.is_alphabetic());
            words
                .filter(|word| word.starts_with("EffectsAre"))
                .collect()
        }
    };
    said.lines().flat_map(pieces).collect()
}
