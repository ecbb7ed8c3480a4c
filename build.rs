//! Copies the README and the manual for rustdoc, which has none of the files that they link to.
//! A link to a page becomes a link to its module, and a picture is put into the page itself.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=README.md");
    println!("cargo::rerun-if-changed=docs");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo runs this script"));
    let mut pages = vec![PathBuf::from("README.md")];
    for entry in fs::read_dir("docs")? {
        pages.push(entry?.path());
    }
    for page in pages
        .iter()
        .filter(|it| it.extension().is_some_and(|it| it == "md"))
    {
        let text = relinked(&fs::read_to_string(page)?, page);
        fs::write(out.join(page.file_name().unwrap_or_default()), text)?;
    }
    Ok(())
}

/// Replaces the targets in `[text](target)` and `[name]: target`.
fn relinked(text: &str, page: &Path) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(']') {
        let rest = &text[at + 1..];
        let Some(rest) = rest.strip_prefix('(').or(rest.strip_prefix(": ")) else {
            continue;
        };
        let target = rest.split([')', ']', '\r', '\n']).next().unwrap_or(rest);
        if let Some(replacement) = for_rustdoc(target, page) {
            let start = text.len() - rest.len();
            result.extend([&text[done..start], &replacement]);
            done = start + target.len();
        }
    }
    result + &text[done..]
}

/// `None` unless `target` is a page or a picture.
fn for_rustdoc(target: &str, page: &Path) -> Option<String> {
    let (file, anchor) = target.split_at(target.find('#').unwrap_or(target.len()));
    let file = page.parent()?.join(file);
    let (name, extension) = (file.file_stem()?.to_str()?, file.extension()?.to_str()?);
    let bytes = fs::read(&file).ok()?;
    match extension {
        "md" if name == "README" => Some(format!("crate{anchor}")),
        "md" => Some(format!("crate::manual::{name}{anchor}")),
        "svg" => Some(data_url("svg+xml", &bytes)),
        "gif" | "png" => Some(data_url(extension, &bytes)),
        _ => None,
    }
}

/// Encoded here, since every game would have to compile a dependency that did it.
fn data_url(format: &str, bytes: &[u8]) -> String {
    const BASE64: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let mut url = format!("data:image/{format};base64,");
    for three in bytes.chunks(3) {
        let bits = three
            .iter()
            .fold(0, |bits, &byte| bits << 8 | usize::from(byte))
            << (24 - 8 * three.len());
        for digit in 0..4 {
            let value = BASE64[bits >> (18 - 6 * digit) & 63];
            url.push(if digit <= three.len() {
                value.into()
            } else {
                '='
            });
        }
    }
    url
}
