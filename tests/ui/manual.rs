//! Makes `docs/errors.md` from the cases.

use std::fmt::Write;
use std::fs;

use super::{RULES, Rule, is_overwriting, read, root};

const OPENING: &str = "\
# Compile errors

Each mistake that sgl catches, with the rule behind it, the error and the fix. The whole programs are
in `tests/ui/`, from which `TRYBUILD=overwrite cargo test --test ui` makes this page.
";

pub fn check() {
    let (path, page) = (root().join("docs/errors.md"), page());
    if is_overwriting() {
        fs::write(&path, &page).unwrap();
    }
    let advice = "run `TRYBUILD=overwrite cargo test --test ui`";
    assert!(read(&path) == page, "docs/errors.md is stale: {advice}");
}

fn page() -> String {
    let mut page = format!("{OPENING}\n");
    for rule in RULES {
        let anchor = rule.title.to_lowercase().replace([',', '`'], "");
        writeln!(page, "- [{}](#{})", rule.title, anchor.replace(' ', "-")).unwrap();
    }
    for rule in RULES {
        writeln!(page, "\n## {}", rule.title).unwrap();
        rule.cases
            .iter()
            .for_each(|case| page += &entry(rule, case));
    }
    page
}

fn entry(rule: &Rule, case: &str) -> String {
    let mistake = read(&rule.file(case, "rs"));
    let (comment, code) = mistake.split_once("\n\n").unwrap();
    assert!(comment.starts_with("// "), "{case} must open with its rule");
    let title = case[..1].to_uppercase() + &case[1..].replace('_', " ");
    let reason = comment.replace("// ", "");
    let error = essentials(&read(&rule.file(case, "stderr")));
    let fix = difference(code, &read(&rule.file(case, "fixed.rs")));
    format!("\n### {title}\n\n{reason}\n\n```text\n{error}```\n\n```diff\n{fix}```\n")
}

/// Without the file's name, and the compiler's notes on which trait or hidden item was missing where.
fn essentials(said: &str) -> String {
    let (mut kept, mut is_aside) = (String::new(), false);
    let errors = said.split("\n\n");
    let missing_items = "error[E0046]";
    let shown = errors.filter(|error| !error.starts_with(missing_items));
    for line in shown.flat_map(str::lines) {
        let text = line.trim_start();
        if line.starts_with(char::is_alphabetic) || text.starts_with("= ") {
            let asides = ["the trait", "required", "the following", "originates in"];
            is_aside = !line.starts_with("error") && asides.iter().any(|it| line.contains(it));
        }
        if !is_aside && !text.starts_with("--> ") && !["|", ""].contains(&text) {
            writeln!(kept, "{line}").unwrap();
        }
    }
    kept
}

/// The lines that differ, each run of them with a line on either side.
fn difference(before: &str, after: &str) -> String {
    let (old, new): (Vec<_>, Vec<_>) = (before.lines().collect(), after.lines().collect());
    // `common[i][j]` is the length of the longest common subsequence of `old[i..]` and `new[j..]`.
    let mut common = vec![vec![0; new.len() + 1]; old.len() + 1];
    for (i, j) in (0..old.len())
        .flat_map(|i| (0..new.len()).map(move |j| (i, j)))
        .rev()
    {
        let matched = (common[i + 1][j + 1] + 1) * usize::from(old[i] == new[j]);
        common[i][j] = matched.max(common[i + 1][j]).max(common[i][j + 1]);
    }
    let (mut lines, mut i, mut j) = (Vec::new(), 0, 0);
    while i < old.len() || j < new.len() {
        if old.get(i) == new.get(j) {
            lines.push((' ', old[i]));
            (i, j) = (i + 1, j + 1);
        } else if i < old.len() && common[i + 1][j] == common[i][j] {
            lines.push(('-', old[i]));
            i += 1;
        } else {
            lines.push(('+', new[j]));
            j += 1;
        }
    }
    let is_changed = |at: usize| lines.get(at).is_some_and(|(sign, _)| *sign != ' ');
    let is_shown = |at: usize| (at.saturating_sub(1)..=at + 1).any(is_changed);
    let mut shown = String::new();
    for (at, (sign, line)) in lines.iter().enumerate().filter(|(at, _)| is_shown(*at)) {
        let gap = if shown.is_empty() || is_shown(at - 1) {
            ""
        } else {
            " ...\n"
        };
        writeln!(shown, "{gap}{}", format!("{sign}{line}").trim_end()).unwrap();
    }
    shown
}
