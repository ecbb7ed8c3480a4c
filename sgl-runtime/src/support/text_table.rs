//! Prints rows of text in aligned columns.

use std::fmt;
use std::ops::Range;

/// The columns in `numbers` are aligned to the right.
pub fn write<const N: usize>(
    f: &mut fmt::Formatter<'_>,
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
    numbers: Range<usize>,
) -> fmt::Result {
    let rows = Vec::from_iter([headings.map(str::to_owned)].into_iter().chain(rows));
    let width_of = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; N] = std::array::from_fn(|column| width_of(column).unwrap_or(0));
    for row in &rows {
        let mut line = String::new();
        for (column, cell) in row.iter().enumerate() {
            // `format!` refuses a width over 65,535, which a long value can have.
            let gap = " ".repeat(widths[column] - cell.chars().count());
            if numbers.contains(&column) {
                line.extend([&gap, cell, "  "]);
            } else {
                line.extend([cell, &gap, "  "]);
            }
        }
        writeln!(f, "{}", line.trim_end())?;
    }
    Ok(())
}
