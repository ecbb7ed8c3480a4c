//! Formats the text of one file.

use anyhow::{Result, bail, ensure};

use super::disguise::disguise;
use super::restore::restore;
use super::rustfmt::Rustfmt;
use super::tokens::Tokens;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// rustfmt sometimes changes its own output once more.
const MOST_ROUNDS: usize = 3;

pub fn format(original: &str, rustfmt: &Rustfmt) -> Result<String> {
    let body = original.trim_start_matches(BYTE_ORDER_MARK);
    let mark = &original[..original.len() - body.len()];
    let has_crlf = body
        .split_once('\n')
        .is_some_and(|(first, _)| first.ends_with('\r'));

    // Rust reads CRLF as LF everywhere, in strings too.
    let mut text = body.replace("\r\n", "\n");
    for round in 0..MOST_ROUNDS {
        let formatted = match format_once(&text, rustfmt) {
            Err(error) if round > 0 => bail!("rustfmt cannot read its own result, at {error}"),
            result => result?,
        };
        if formatted == text {
            break;
        }
        text = formatted;
    }
    if rustfmt.wants_crlf.unwrap_or(has_crlf) {
        text = text.replace('\n', "\r\n");
    }
    Ok(format!("{mark}{text}"))
}

fn format_once(text: &str, rustfmt: &Rustfmt) -> Result<String> {
    if !text.contains("sgl") {
        return rustfmt.format(text);
    }
    let tokens = Tokens::new(text)?;
    let disguise = disguise(&tokens)?;
    let formatted = rustfmt.format(&disguise.text)?;
    if disguise.blocks.is_empty() {
        return Ok(formatted);
    }
    let restored = restore(&disguise, &formatted, rustfmt)?;
    let after = Tokens::new(&restored)?;
    ensure!(
        after.letters_in_comments() >= tokens.letters_in_comments(),
        "rustfmt would drop a comment; move it to a line of its own between statements"
    );
    let strings = tokens.strings_over_lines();
    ensure!(
        after.strings_over_lines() == strings,
        "rustfmt would change a string that spans lines in a macro's input; make it a `const`"
    );
    // `cargo fmt` indents a macro's lines as a whole, and should find nothing to do. But it takes
    // the last line of a string along, and the string matters more.
    let indented = rustfmt.format(&restored)?;
    let keeps_strings = Tokens::new(&indented)?.strings_over_lines() == strings;
    Ok(if keeps_strings { indented } else { restored })
}
