//! Accum-loops, which become three statements:
//!
//! ```text
//! accum a: T with sum, b with argmin by K over p in source { .. } in { .. }
//! { let a: T = sum; let b = argmin as K; } for &p in source { .. } loop { .. }
//! ```
//!
//! rustfmt gives each accumulator a line. They are joined again where they fit.

use anyhow::Result;

use super::disguise::{Disguiser, expects_operand};
use super::edits::EditId;
use super::restore::Restorer;
use super::tokens::{Level, SyntaxError};

/// The stand-ins by which a loop's other parts are found.
pub struct AccumLoop {
    lets: Vec<EditId>,
    over: EditId,
    second_block: Option<EditId>,
}

/// A variable is never followed by a name.
pub fn starts(level: &Level<'_>, at: usize) -> bool {
    let name = level.text(at + 1);
    let is_field = level.before(at, 1) == "." && !level.follows_operator(at, "..");
    level.text(at) == "accum"
        && !is_field
        && !level.follows_operator(at, "::")
        && level.is_word(at + 1)
        && !expects_operand(name)
        && name != "by"
}

/// Returns the position of `over`, after which the loop is plain enough.
pub fn disguise(
    out: &mut Disguiser<'_>,
    level: &Level<'_>,
    start: usize,
) -> Result<usize, SyntaxError> {
    let broken = || {
        level.error(
            start,
            "an accum-loop looks like `accum total with sum over u in Unit { .. }`",
        )
    };
    let statement = || (start + 2..level.len()).take_while(|&at| level.text(at) != ";");
    // `over` may also be an accumulator's name.
    let is_over = |&at: &usize| level.text(at) == "over" && level.before(at, 1) != ",";
    let over = statement().find(is_over).ok_or_else(broken)?;
    let source = statement().find(|&at| at > over && level.text(at) == "in");
    let body = source
        .and_then(|it| body_after(level, it + 1))
        .ok_or_else(broken)?;
    let has_second_block = (level.text(body + 1), level.text(body + 2)) == ("in", "{");

    // A match arm has room for one expression. rustfmt would put a `for` there in braces as well.
    if level.follows_operator(start, "=>") {
        let last = if has_second_block { body + 2 } else { body };
        out.edits.insert(level.range(start).start, "{");
        out.edits.insert(level.range(last).end, "}");
    }
    out.edits.replace(level.range(start), "{");
    let is_name = |&at: &usize| {
        let has_type = level.text(at + 1) == ":" && !level.is_operator(at + 1, "::");
        level.before(at, 1) == ","
            && level.is_word(at)
            && (has_type || level.text(at + 1) == "with")
    };
    let names = Vec::from_iter(
        [start + 1]
            .into_iter()
            .chain((start + 2..over).filter(is_name)),
    );
    let mut lets = Vec::new();
    for (index, &name) in names.iter().enumerate() {
        let end = names.get(index + 1).map_or(over, |next| next - 1);
        let with = (name + 1..end)
            .find(|&at| level.text(at) == "with")
            .ok_or_else(broken)?;
        lets.push(out.edits.insert(level.range(name).start, "let "));
        out.swap(level.range(with), "=");
        if let Some(by) = (with + 2..end).find(|&at| level.text(at) == "by") {
            out.swap(level.range(by), "as");
        }
        if end == over {
            out.edits.insert(level.range(end - 1).end, ";");
        } else {
            out.edits.replace(level.range(end), ";");
        }
    }
    out.edits.insert(level.range(over).start, "}");
    let keyword = out.swap(level.range(over), "for");
    let pattern = level.range(over + 1).start;
    out.swap(pattern..pattern, "&");
    let second_block = has_second_block.then(|| out.swap(level.range(body + 1), "loop"));
    out.loops.push(AccumLoop {
        lets,
        over: keyword,
        second_block,
    });
    Ok(over)
}

/// The first block after the start of the source that does not belong to an `if` or a `match`.
fn body_after(level: &Level<'_>, source: usize) -> Option<usize> {
    let mut owed = 0;
    for at in (source..level.len()).take_while(|&at| level.text(at) != ";") {
        match level.text(at) {
            "if" | "match" => owed += 1,
            "else" if level.text(at + 1) != "if" => owed += 1,
            "{" if owed > 0 => owed -= 1,
            "{" if at > source => return Some(at),
            _ => {}
        }
    }
    None
}

impl AccumLoop {
    /// Comes after the plain stand-ins have been swapped back.
    pub fn restore(&self, out: &mut Restorer<'_>) -> Result<()> {
        let tokens = out.tokens;
        let lets = self.lets.iter().map(|&edit| out.first_token(edit));
        let lets = lets.collect::<Result<Vec<_>>>()?;
        let over = out.first_token(self.over)?;
        let (open, close) = (lets[0] - 1, over - 1);
        let semicolons = lets[1..].iter().chain([&close]).map(|next| next - 1);

        let mut accumulators = Vec::new();
        for (&keyword, semicolon) in lets.iter().zip(semicolons) {
            let name = tokens.range(keyword + 1).start;
            accumulators.push(out.restored(name..tokens.range(semicolon).start));
            out.edits.replace(tokens.range(keyword).start..name, "");
            let comma = if semicolon + 1 == close { "" } else { "," };
            out.edits.replace(tokens.range(semicolon), comma);
        }
        out.edits.replace(tokens.range(open), "accum");
        if tokens.gap_before(over).is_empty() {
            // rustfmt was told to skip this.
            out.edits.replace(tokens.range(close), "");
            return Ok(());
        }
        let last_line = tokens.text[..tokens.range(close).start].trim_end().len();
        out.edits.replace(last_line..tokens.range(close).end, "");

        if let Some(second_block) = self.second_block {
            let keyword = out.first_token(second_block)?;
            if !tokens.has_comment_before(keyword) {
                out.edits.replace(tokens.gap_before(keyword), " ");
            }
        }
        if !(open + 1..=over).any(|at| tokens.has_comment_before(at)) {
            join(out, open, over, &accumulators);
        }
        Ok(())
    }
}

/// Puts the accumulators on the line of `accum`, and `over` too, as far as they fit.
fn join(out: &mut Restorer<'_>, open: usize, over: usize, accumulators: &[String]) {
    let (tokens, start) = (out.tokens, out.tokens.range(open).start);
    let indent = tokens.text[..start].rsplit('\n').next().unwrap_or("");
    let head = format!("accum {}", accumulators.join(", "));
    if head.contains('\n') || !out.fits(&format!("{indent}{head}")) {
        return;
    }
    let over_at = tokens.range(over).start;
    let line_end = tokens.text[over_at..]
        .find('\n')
        .map_or(tokens.text.len(), |it| over_at + it);
    let line = out.restored(over_at..line_end);
    let has_body = line.ends_with('{') || line.ends_with("{}");
    if has_body && out.fits(&format!("{indent}{head} {line}")) {
        out.edits.replace(start..over_at, head + " ");
    } else {
        out.edits.replace(start..tokens.range(over - 1).end, head);
    }
}
