//! `fmt`. rustfmt does not look inside `sgl!`, so each block is disguised as plain Rust of the same
//! width, formatted with the rest of its file, and restored.

mod accum;
mod disguise;
mod edits;
mod project;
mod restore;
mod rustfmt;
mod text;
mod tokens;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use similar::TextDiff;

use self::project::{Editions, Listing, Selection};
use self::rustfmt::Rustfmt;
use crate::{Status, print, report};

#[derive(clap::Args)]
pub struct Options {
    /// Change nothing; print what would change, and exit with 1 if anything would
    #[arg(long)]
    check: bool,
    /// Format just these files; `-` reads standard input and writes standard output
    #[arg(value_name = "FILE", conflicts_with = "Selection")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    selection: Selection,
}

pub fn run(options: &Options) -> Result<Status> {
    if options.files.iter().any(|file| file.as_os_str() == "-") {
        ensure!(
            options.files.len() == 1,
            "`-` cannot be given along with files"
        );
        return format_standard_input(options.check);
    }
    let Listing { files, failure } = match &options.files[..] {
        [] => options.selection.files()?,
        files => Listing {
            files: files.to_vec(),
            failure: None,
        },
    };

    let mut editions = Editions::default();
    let mut status = failure.as_ref().map_or(Status::Fine, report);
    let mut by_folder = BTreeMap::<_, Vec<_>>::new();
    for file in &files {
        match fs::canonicalize(file).with_context(|| file.display().to_string()) {
            Ok(whole) => {
                let folder = whole.parent().unwrap_or(&whole).to_owned();
                by_folder.entry(folder).or_default().push(file);
            }
            Err(error) => status = report(&error),
        }
    }
    let mut jobs = Vec::new();
    for (folder, mut files) in by_folder {
        files.sort();
        files.dedup();
        let rustfmt = Rustfmt::new(&folder, editions.of(&folder))?;
        jobs.extend(files.into_iter().map(|file| (file, rustfmt.clone())));
    }
    let format = |(file, rustfmt): &(&PathBuf, Rustfmt)| format_file(file, rustfmt, options.check);
    for result in jobs.par_iter().map(format).collect::<Vec<_>>() {
        status = status.max(match result {
            Ok(changes) => print_changes(&changes)?,
            Err(error) => report(&error),
        });
    }
    Ok(status)
}

/// With `check`, returns the changes in place of making them.
fn format_file(path: &Path, rustfmt: &Rustfmt, check: bool) -> Result<String> {
    let name = path.display().to_string();
    let before = fs::read_to_string(path).context(name.clone())?;
    let after = text::format(&before, rustfmt).map_err(|error| tokens::locate(error, &name))?;
    if check {
        return Ok(changes(&name, &before, &after));
    }
    if after != before {
        fs::write(path, after).context(name)?;
    }
    Ok(String::new())
}

fn format_standard_input(check: bool) -> Result<Status> {
    const NAME: &str = "<stdin>";
    let before = io::read_to_string(io::stdin()).context(NAME)?;
    let folder = env::current_dir()?;
    let rustfmt = Rustfmt::new(&folder, Editions::default().of(&folder))?;
    let after = text::format(&before, &rustfmt).map_err(|error| tokens::locate(error, NAME))?;
    if check {
        return print_changes(&changes(NAME, &before, &after));
    }
    print(|out| out.write_all(after.as_bytes()))?;
    Ok(Status::Fine)
}

/// Empty if there are none.
fn changes(name: &str, before: &str, after: &str) -> String {
    let diff = TextDiff::from_lines(before, after);
    diff.unified_diff().header(name, name).to_string()
}

fn print_changes(changes: &str) -> Result<Status> {
    print(|out| out.write_all(changes.as_bytes()))?;
    Ok(if changes.is_empty() {
        Status::Fine
    } else {
        Status::Differs
    })
}
