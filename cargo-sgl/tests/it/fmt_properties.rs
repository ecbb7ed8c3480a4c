//! What must hold of `cargo sgl fmt` for any program.

use std::env;

use fastrand::Rng;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::programs::Program;
use crate::support::Folder;

/// In the narrow ones rustfmt gives up on many statements, and leaves them as they are.
const SETTINGS: [&str; 4] = [
    "",
    "max_width = 60\ntab_spaces = 2",
    "max_width = 120\nhard_tabs = true\nuse_small_heuristics = 'Max'",
    "max_width = 40\nmatch_block_trailing_comma = true",
];

/// Set `SGL_SEEDS` for a longer search.
fn seeds() -> std::ops::Range<u64> {
    0..env::var("SGL_SEEDS").map_or(16, |count| count.parse().unwrap())
}

/// The tokens, without those that rustfmt adds and removes as lines break: trailing commas, the
/// commas between match arms, and the braces around the body of an arm or a closure.
fn essence(tokens: TokenStream) -> Vec<String> {
    let (mut words, mut has_arms) = (Vec::<String>::new(), false);
    for token in tokens {
        let follows = |end: &[&str]| words.iter().rev().take(end.len()).eq(end.iter().rev());
        has_arms |= follows(&["=", ">"]);
        match token {
            TokenTree::Group(group) => {
                let is_body = follows(&["=", ">"]) || follows(&["|"]);
                let is_shown = group.delimiter() != Delimiter::Brace || !is_body;
                words.extend(is_shown.then(|| format!("{:?}", group.delimiter())));
                words.extend(essence(group.stream()));
                words.extend(is_shown.then(|| "end".to_owned()));
            }
            token => {
                let word = token.to_string();
                words.pop_if(|last| last == "," && word == ">");
                words.push(word);
            }
        }
    }
    words.pop_if(|last| last == ",");
    words.retain(|word| !has_arms || word != ",");
    words
}

fn comments(text: &str) -> Vec<&str> {
    let starts = text.match_indices("note").map(|(at, _)| &text[at..]);
    starts
        .map(|rest| rest.split(['\n', '*']).next().unwrap())
        .collect()
}

#[test]
fn keeps_tokens_and_comments_is_idempotent_and_agrees_with_rustfmt() {
    for seed in seeds() {
        let rng = &mut Rng::with_seed(seed);
        let (folder, before) = (Folder::new(), Program::new(rng).commented(rng));
        folder.write("rustfmt.toml", SETTINGS[seed as usize % SETTINGS.len()]);
        folder.write("game.rs", &before);
        let ended = folder.sgl(&["fmt", "game.rs"]);
        assert!(ended.status == 0, "seed {seed}: {}\n{before}", ended.errors);

        let after = folder.read("game.rs");
        let [ours, theirs] = [&after, &before].map(|text| essence(text.parse().unwrap()).join(" "));
        assert_eq!(ours, theirs, "seed {seed}");
        assert_eq!(comments(&after), comments(&before), "seed {seed}");
        assert_eq!(
            after.matches("<-").count(),
            before.matches("<-").count(),
            "seed {seed}"
        );
        for again in [
            folder.sgl(&["fmt", "--check", "game.rs"]),
            folder.rustfmt(&["--check", "game.rs"]),
        ] {
            assert!(
                again.status == 0,
                "seed {seed}: {}{}",
                again.errors,
                again.output
            );
        }
    }
}

#[test]
fn the_layout_does_not_depend_on_how_the_program_was_typed() {
    let folder = Folder::new();
    // Wide enough that rustfmt gives up on nothing.
    folder.write("rustfmt.toml", "max_width = 160");
    for seed in seeds().step_by(2) {
        let rng = &mut Rng::with_seed(seed);
        let program = Program::new(rng);
        let mut format = || {
            folder
                .sgl_with_input(&["fmt", "-"], &program.scrambled(rng))
                .fine()
        };
        let (first, second) = (format(), format());
        assert!(first == second, "seed {seed}:\n{first}\n{second}");
    }
}
