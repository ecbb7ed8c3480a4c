//! A folder to run commands in.

use std::fs::{self, File};
use std::process::Command;

use tempfile::TempDir;

pub struct Folder(TempDir);

#[derive(Debug)]
pub struct Ended {
    pub status: i32,
    pub output: String,
    pub errors: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        let path = self.0.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path().join(file)).unwrap()
    }

    /// Runs `cargo sgl`, as cargo does.
    pub fn sgl(&self, arguments: &[&str]) -> Ended {
        self.run(sgl().args(arguments))
    }

    pub fn sgl_with_input(&self, arguments: &[&str], input: &str) -> Ended {
        self.write("input", input);
        let input = File::open(self.0.path().join("input")).unwrap();
        self.run(sgl().args(arguments).stdin(input))
    }

    pub fn rustfmt(&self, arguments: &[&str]) -> Ended {
        self.run(
            Command::new("rustfmt")
                .arg("--edition=2024")
                .args(arguments),
        )
    }

    fn run(&self, command: &mut Command) -> Ended {
        let ended = command.current_dir(&self.0).output().unwrap();
        Ended {
            status: ended.status.code().unwrap(),
            output: String::from_utf8(ended.stdout).unwrap(),
            errors: String::from_utf8(ended.stderr).unwrap(),
        }
    }
}

fn sgl() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-sgl"));
    command.arg("sgl");
    command
}

impl Ended {
    /// The output of a command that must have gone well.
    #[track_caller]
    pub fn fine(self) -> String {
        assert!(self.status == 0, "{}{}", self.errors, self.output);
        self.output
    }
}
