//! Shortens the floats in a value's `Debug` text, so that a vector fits in its cell.

const DIGITS: usize = 4;

pub fn rounded(text: &str) -> String {
    let ends_word = |it: char| !it.is_alphanumeric() && !"._".contains(it);
    let (mut result, mut is_quoted) = (String::new(), false);
    for piece in text.split_inclusive(ends_word) {
        let word = piece.trim_end_matches(ends_word);
        let short = if is_quoted { None } else { shorter(word) };
        result.extend([short.as_deref().unwrap_or(word), &piece[word.len()..]]);
        is_quoted ^= piece.ends_with('"');
    }
    result
}

/// `None` unless `word` is a plain decimal with digits to spare.
fn shorter(word: &str) -> Option<String> {
    let (whole, fraction) = word.split_once('.')?;
    let decimals = match whole {
        "0" => DIGITS + fraction.find(|it| it != '0')?,
        _ => DIGITS.saturating_sub(whole.len()).max(1),
    };
    let is_long = fraction.len() > decimals && fraction.bytes().all(|it| it.is_ascii_digit());
    let number = word.parse::<f64>().ok().filter(|_| is_long)?;
    Some(format!("{number:.decimals$}"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_long_floats_change() {
        for (text, short) in [
            ("Vec2(-0.022899143, 494.68085)", "Vec2(-0.02290, 494.7)"),
            ("12345.678 by 9.99999", "12345.7 by 10.000"),
        ] {
            assert_eq!(super::rounded(text), short);
        }
        for text in ["0.5", "123456789", "1.234567e-9", "Tag(\"é 1.234567\")"] {
            assert_eq!(super::rounded(text), text);
        }
    }
}
