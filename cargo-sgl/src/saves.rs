//! `show` and `diff`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use sgl_runtime::__private::inspect::Contents;

use crate::json::Json;
use crate::{Status, print};

pub fn show(path: &Path) -> Result<Status> {
    let file = read(path)?;
    let contents = open(path, &file)?;
    print(|out| {
        serde_json::to_writer_pretty(&mut *out, &Json(&contents))?;
        writeln!(out)
    })?;
    Ok(Status::Fine)
}

pub fn diff(ours: &Path, theirs: &Path) -> Result<Status> {
    let (our_file, their_file) = (read(ours)?, read(theirs)?);
    let differences = open(ours, &our_file)?.diff(&open(theirs, &their_file)?);
    print(|out| differences.iter().try_for_each(|it| writeln!(out, "{it}")))?;
    Ok(if differences.is_empty() {
        Status::Fine
    } else {
        Status::Differs
    })
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| path.display().to_string())
}

fn open<'a>(path: &Path, file: &'a [u8]) -> Result<Contents<'a>> {
    Contents::read(file).with_context(|| path.display().to_string())
}
