//! What cargo knows: which files a package has, and its edition.

use std::collections::{BTreeSet, HashMap};
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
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

impl Selection {
    /// Asks `cargo fmt`, which follows `mod` declarations and obeys `rustfmt::skip` on them.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        let mut command = cargo();
        command.arg("fmt").args(self.all.then_some("--all"));
        for package in &self.package {
            command.args(["--package", package]);
        }
        if let Some(path) = &self.manifest_path {
            command.arg("--manifest-path").arg(path);
        }
        command.args(["--", "--emit", "stdout", "--verbose"]);
        let output = command.output().context("cannot run `cargo fmt`")?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "`cargo fmt` cannot read the package:\n{}",
            complaint.trim_end()
        );

        let listing = String::from_utf8_lossy(&output.stdout);
        let named = listing
            .lines()
            .filter_map(|line| line.strip_prefix("Formatting "));
        // The files' own text is in the listing too, and a line of it may start the same way.
        let files = named
            .map(Path::new)
            .filter(|path| path.is_absolute() && path.is_file());
        let files: BTreeSet<_> = files.map(Path::canonicalize).collect::<Result<_, _>>()?;
        Ok(files.into_iter().collect())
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
