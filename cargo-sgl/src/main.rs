//! `cargo sgl`: formats `sgl!` blocks, and shows and compares saves.

mod fmt;
mod json;
mod saves;

use std::env;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// Tools for games that are written with sgl
#[derive(Parser)]
#[command(bin_name = "cargo sgl", version)]
enum Command {
    /// Formats the package as `cargo fmt` does, the insides of `sgl!` included
    Fmt(fmt::Options),
    /// Prints a save as JSON
    Show {
        /// A file that holds what `World::save` gave
        save: PathBuf,
    },
    /// Prints what differs between two saves; exits with 1 if anything does
    Diff {
        /// The save whose values are printed first
        ours: PathBuf,
        /// The save to compare it with
        theirs: PathBuf,
    },
}

/// How a command ended. The numbers are its exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine = 0,
    Differs = 1,
    Failed = 2,
}

fn main() -> ExitCode {
    // Cargo passes the subcommand's name on; someone who runs `cargo-sgl` does not.
    let arguments = env::args_os()
        .enumerate()
        .filter(|(at, it)| *at != 1 || it != "sgl");
    let result = match Command::parse_from(arguments.map(|(_, it)| it)) {
        Command::Fmt(options) => fmt::run(&options),
        Command::Show { save } => saves::show(&save),
        Command::Diff { ours, theirs } => saves::diff(&ours, &theirs),
    };
    ExitCode::from(result.unwrap_or_else(|error| report(&error)) as u8)
}

fn report(error: &anyhow::Error) -> Status {
    eprintln!("error: {error:#}");
    Status::Failed
}

/// Writes to standard output. It is no error if the reader has had enough, as `head` does.
fn print(write: impl FnOnce(&mut dyn io::Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| io::Write::flush(&mut out)) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}
