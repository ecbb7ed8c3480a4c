//! Builds generated scripts into the `batch` binary, and runs them.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

use crate::render;
use crate::script::Script;

const SIMD_LEVELS: [&str; 3] = ["baseline", "avx2", "avx512"];

pub struct Batch {
    /// Where Cargo puts release binaries.
    binaries: PathBuf,
}

impl Batch {
    pub fn new() -> io::Result<Self> {
        let this = env::current_exe()?;
        let target = this.ancestors().nth(2).ok_or(io::ErrorKind::NotFound)?;
        let batch = Self {
            binaries: target.join("release"),
        };
        fs::create_dir_all(batch.binaries.join("generated"))?;
        Ok(batch)
    }

    pub fn source(&self, seed: u64) -> PathBuf {
        self.binaries.join(format!("generated/script_{seed}.rs"))
    }

    /// Builds those of `seeds` that compile, and returns the rest.
    pub fn build(&self, seeds: &[u64]) -> io::Result<Vec<u64>> {
        for &seed in seeds {
            fs::write(self.source(seed), render::module(&Script::generate(seed)))?;
        }
        let (mut remaining, mut refused) = (seeds.to_vec(), Vec::new());
        while let Some(errors) = self.compile(&remaining)? {
            eprintln!("{errors}");
            let known = refused.len();
            refused.extend(
                remaining.extract_if(.., |seed| errors.contains(&format!("script_{seed}.rs:"))),
            );
            if refused.len() == known {
                return Err(io::Error::other(
                    "the batch does not build, and no script is to blame",
                ));
            }
        }
        Ok(refused)
    }

    /// Gives the compiler's errors, if there are any.
    fn compile(&self, seeds: &[u64]) -> io::Result<Option<String>> {
        let modules: String = seeds
            .iter()
            .map(|&seed| format!("#[path = {:?}] mod script_{seed};\n", self.source(seed)))
            .collect();
        let cases: String = seeds
            .iter()
            .map(|seed| format!("({seed}, script_{seed}::CASE), "))
            .collect();
        let list = self.binaries.join("generated/scripts.rs");
        fs::write(
            &list,
            format!("{modules}const SCRIPTS: &[(u64, harness::Case)] = &[{cases}];\n"),
        )?;
        let output = Command::new(env!("CARGO"))
            .args([
                "rustc",
                "--quiet",
                "--release",
                "--bin",
                "batch",
                "--manifest-path",
            ])
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml"))
            .arg("--target-dir")
            .arg(self.binaries.join(".."))
            .args(["--", "--cfg", "has_scripts", "--cap-lints", "allow"])
            .env("SGL_SCRIPTS", list)
            .output()?;
        Ok(
            (!output.status.success())
                .then(|| String::from_utf8_lossy(&output.stderr).into_owned()),
        )
    }

    /// Checks a script at each SIMD level, in processes of its own, since a wrong plan may crash.
    /// Gives the paths that ran, or what went wrong.
    pub fn run(&self, seed: u64) -> Result<BTreeSet<String>, String> {
        let mut ran = BTreeSet::new();
        for level in SIMD_LEVELS {
            let mut command = Command::new(self.binaries.join("batch"));
            let output = command
                .arg(seed.to_string())
                .env("SGL_SIMD", level)
                .output();
            let output = output.map_err(|error| error.to_string())?;
            if !output.status.success() {
                let said = String::from_utf8_lossy(&output.stderr);
                return Err(format!("with SGL_SIMD={level}, {}:{said}", output.status));
            }
            ran.extend(
                String::from_utf8_lossy(&output.stdout)
                    .lines()
                    .map(str::to_owned),
            );
        }
        Ok(ran)
    }
}

/// The levels that this processor has, and that a batch must therefore reach.
pub fn available_simd_levels() -> &'static [&'static str] {
    let widest = SIMD_LEVELS
        .iter()
        .position(|level| *level == sgl::__private::simd_level());
    &SIMD_LEVELS[..=widest.unwrap_or(0)]
}
