//! What cargo knows: which files a package has, and its edition.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Error, Result, anyhow};
use serde_json::Value;

/// The packages to format, in the words of `cargo fmt`.
#[derive(clap::Args)]
pub struct Selection {
    /// Format every package, and those that they depend on by path
    #[arg(long)]
    all: bool,
    /// Format this package
    #[arg(short, long)]
    package: Vec<String>,
    /// Start from this Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
}

/// What rustfmt prints before the path of each file that it reads.
const READ: &str = "Formatting ";

pub struct Listing {
    /// Those that may need formatting.
    pub files: Vec<PathBuf>,
    /// Why some are missing, if any are.
    pub failure: Option<Error>,
}

impl Selection {
    /// Asks `cargo fmt`, which follows `mod` declarations and obeys `rustfmt::skip` on them.
    pub fn files(&self) -> Result<Listing> {
        let mut command = cargo();
        command.arg("fmt").args(self.all.then_some("--all"));
        for package in &self.package {
            command.args(["--package", package]);
        }
        if let Some(path) = &self.manifest_path {
            command.arg("--manifest-path").arg(path);
        }
        command.args([
            "--",
            "--check",
            "--verbose",
            "--files-with-diff",
            "--color=never",
        ]);
        let output = command.output().context("cannot run `cargo fmt`")?;
        let listing = String::from_utf8_lossy(&output.stdout);
        let (read, other_lines): (Vec<_>, Vec<_>) =
            listing.lines().partition(|it| it.starts_with(READ));

        // Starting rustfmt takes longer than formatting a file, so the settled ones are left out.
        let is_untidy = |file: &str| other_lines.iter().any(|line| line.ends_with(file));
        let may_have_block =
            |file| fs::read_to_string(file).map_or(true, |text| text.contains("sgl!"));
        let files = read.iter().map(|line| &line[READ.len()..]);
        let files = files.filter(|&file| is_untidy(file) || may_have_block(file));
        let files: BTreeSet<_> = files.map(fs::canonicalize).collect::<Result<_, _>>()?;

        // It exits with 1 for an untidy file too.
        let complaint = String::from_utf8_lossy(&output.stderr);
        let is_error = |line: &str| line.to_lowercase().starts_with("error");
        let has_failed =
            !output.status.success() && (read.is_empty() || complaint.lines().any(is_error));
        Ok(Listing {
            files: files.into_iter().collect(),
            failure: has_failed.then(|| {
                anyhow!(
                    "`cargo fmt` cannot read all of the package:\n{}",
                    complaint.trim_end()
                )
            }),
        })
    }
}

fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

/// The editions of the packages met so far, by manifest.
#[derive(Default)]
pub struct Editions(HashMap<PathBuf, Option<String>>);

impl Editions {
    /// The edition of the package around `folder`, if cargo knows of one.
    pub fn of(&mut self, folder: &Path) -> Option<String> {
        let manifests = folder.ancestors().map(|folder| folder.join("Cargo.toml"));
        let manifest = manifests.into_iter().find(|path| path.is_file())?;
        let known = self.0.entry(manifest);
        known
            .or_insert_with_key(|manifest| edition(manifest))
            .clone()
    }
}

fn edition(manifest: &Path) -> Option<String> {
    let mut command = cargo();
    command.args([
        "metadata",
        "--no-deps",
        "--offline",
        "--format-version=1",
        "--manifest-path",
    ]);
    let metadata: Value =
        serde_json::from_slice(&command.arg(manifest).output().ok()?.stdout).ok()?;
    let whole = |path: &Path| path.canonicalize().ok();
    let package = metadata["packages"].as_array()?.iter().find(|package| {
        package["manifest_path"]
            .as_str()
            .and_then(|it| whole(it.as_ref()))
            == whole(manifest)
    })?;
    Some(package["edition"].as_str()?.to_owned())
}
