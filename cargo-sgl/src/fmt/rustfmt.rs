//! Runs rustfmt as it is configured for a folder.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, thread};

use anyhow::{Context, Result, anyhow, ensure};

use super::tokens::SyntaxError;

const MISSING: &str = "cannot run rustfmt; install it with `rustup component add rustfmt`";

#[derive(Clone)]
pub struct Rustfmt {
    folder: PathBuf,
    edition: String,
    pub max_width: usize,
    pub tab_spaces: usize,
    /// Whether lines must end in CRLF, or `None` to keep what a file has.
    pub wants_crlf: Option<bool>,
}

impl Rustfmt {
    /// `edition` is the package's, if the folder is in one.
    pub fn new(folder: &Path, edition: Option<String>) -> Result<Self> {
        // It takes the settings for a file, which need not exist.
        let mut command = command(folder);
        command
            .args(["--print-config", "current"])
            .arg(folder.join("any.rs"));
        let output = command.output().context(MISSING)?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "rustfmt cannot read its settings for {}: {}",
            folder.display(),
            complaint.trim_end()
        );

        let settings = String::from_utf8_lossy(&output.stdout);
        let setting = |name: &str| {
            let mut values = settings
                .lines()
                .filter_map(|line| line.strip_prefix(name)?.strip_prefix(" = "));
            let value = values
                .next()
                .with_context(|| format!("rustfmt has no setting `{name}`"));
            value.map(|value| value.trim_matches('"'))
        };
        // Left to itself rustfmt assumes 2015, in which a script's let chains would not format.
        let configured = Some(setting("edition")?).filter(|&it| it != "2015");
        Ok(Self {
            folder: folder.to_owned(),
            edition: edition.unwrap_or(configured.unwrap_or("2024").to_owned()),
            max_width: setting("max_width")?.parse()?,
            tab_spaces: setting("tab_spaces")?.parse()?,
            wants_crlf: match setting("newline_style")? {
                "Windows" => Some(true),
                "Unix" => Some(false),
                "Native" => Some(cfg!(windows)),
                _ => None,
            },
        })
    }

    /// Takes and gives lines that end in LF.
    pub fn format(&self, text: &str) -> Result<String> {
        let mut child = command(&self.folder)
            .args([
                "--edition",
                &self.edition,
                "--color=never",
                "--config=newline_style=Unix",
            ])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .context(MISSING)?;
        let mut input = child.stdin.take().context(MISSING)?;
        let output = thread::scope(|scope| {
            // If rustfmt stops reading, its exit status says why.
            scope.spawn(move || input.write_all(text.as_bytes()));
            child.wait_with_output()
        })?;
        // It also fails over its own results, such as a space left at the end of a line. `cargo fmt`
        // writes those all the same.
        if !output.status.success() && output.stdout.is_empty() {
            return Err(first_error(&String::from_utf8_lossy(&output.stderr)));
        }
        // For a file that it is told to skip, some versions print nothing.
        if output.stdout.is_empty() {
            return Ok(text.to_owned());
        }
        Ok(String::from_utf8(output.stdout)?)
    }
}

fn command(folder: &Path) -> Command {
    let mut command = Command::new(env::var_os("RUSTFMT").unwrap_or("rustfmt".into()));
    command.current_dir(folder);
    command
}

/// rustfmt quotes the disguised source, which would only confuse. Its line numbers are right.
fn first_error(complaint: &str) -> anyhow::Error {
    let located = || {
        let mut lines = complaint
            .lines()
            .skip_while(|line| !line.starts_with("error"));
        let (_, message) = lines.next()?.split_once(": ")?;
        let place = lines.next()?.split_once("<stdin>:")?.1;
        let line = place.split(':').next()?.parse().ok()?;
        Some(SyntaxError {
            line,
            message: message.to_owned(),
        })
    };
    located().map_or_else(
        || anyhow!("rustfmt failed: {}", complaint.trim_end()),
        Into::into,
    )
}
