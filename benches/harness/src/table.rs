//! Markdown tables that also line up in a terminal.

use crate::target::Target;
use std::fmt;

pub struct Table {
    /// The header, then the body.
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new<T: ToString>(header: impl IntoIterator<Item = T>) -> Self {
        let mut table = Self { rows: Vec::new() };
        table.row(header);
        table
    }

    /// A table to fill with [`Table::judge`].
    pub fn of_targets() -> Self {
        Self::new(["Figure", "Measured", "Target", "Verdict"])
    }

    pub fn row<T: ToString>(&mut self, cells: impl IntoIterator<Item = T>) {
        self.rows
            .push(cells.into_iter().map(|cell| cell.to_string()).collect());
    }

    pub fn judge(&mut self, name: &str, figure: f64, target: Target) {
        self.row([
            name,
            &number(figure),
            &target.to_string(),
            target.verdict(figure),
        ]);
    }

    /// Adds a figure that has no target.
    pub fn note(&mut self, name: &str, figure: f64) {
        self.row([name, &number(figure)]);
    }

    pub fn print(&self) {
        if self.rows.len() > 1 {
            println!("{self}");
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column| {
            let cells = self.rows.iter().filter_map(|row| row.get(column));
            cells.map(String::len).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..self.rows[0].len()).map(width).collect();
        let rule: Vec<String> = widths.iter().map(|&width| "-".repeat(width)).collect();
        for row in [&self.rows[0], &rule].into_iter().chain(&self.rows[1..]) {
            for (column, &width) in widths.iter().enumerate() {
                write!(
                    f,
                    "| {:width$} ",
                    row.get(column).map_or("", String::as_str)
                )?;
            }
            writeln!(f, "|")?;
        }
        Ok(())
    }
}

/// Three significant digits, or all of the whole part.
pub fn number(value: f64) -> String {
    if !value.is_normal() {
        return format!("{value:.0}");
    }
    let decimals = (2.0 - value.abs().log10().floor()).max(0.0) as usize;
    format!("{value:.decimals$}")
}

/// A count with its thousands marked.
pub fn count(value: usize) -> String {
    match value {
        0..1000 => value.to_string(),
        _ => format!("{},{:03}", count(value / 1000), value % 1000),
    }
}
