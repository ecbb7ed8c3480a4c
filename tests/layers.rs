//! No top-level module of a crate may be in an import cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

const CRATES: &[&str] = &["sgl-macros", "sgl-runtime"];

/// For each top-level module, the others that it names, each with a file that does so.
type Imports = BTreeMap<String, BTreeMap<String, String>>;

/// A path inside `src`, and the file's text.
type Source = (String, String);

fn sources_in(root: &Path, folder: &Path) -> Vec<Source> {
    let mut sources = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            sources.extend(sources_in(root, &path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let name = path.strip_prefix(root).unwrap().to_str().unwrap();
            sources.push((name.replace('\\', "/"), fs::read_to_string(&path).unwrap()));
        }
    }
    sources
}

fn is_word(token: Option<&TokenTree>, word: &str) -> bool {
    matches!(token, Some(TokenTree::Ident(ident)) if ident == word)
}

fn is_punct(token: Option<&TokenTree>, punct: char) -> bool {
    matches!(token, Some(TokenTree::Punct(found)) if found.as_char() == punct)
}

/// A path from the crate's root, and the name that a `use` of it binds.
struct Named {
    path: Vec<String>,
    name: String,
}

/// Reads the path or `use` tree at the start of `tokens`, relative to `path`. Returns its length.
fn read_tree(tokens: &[TokenTree], mut path: Vec<String>, found: &mut Vec<Named>) -> usize {
    let mut at = 0;
    loop {
        match tokens.get(at) {
            Some(TokenTree::Ident(word)) if word == "crate" => path.clear(),
            Some(TokenTree::Ident(word)) if word == "super" => drop(path.pop()),
            Some(TokenTree::Ident(word)) if word == "self" => {}
            Some(TokenTree::Ident(word)) => path.push(word.to_string()),
            Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => {
                let inner: Vec<_> = group.stream().into_iter().collect();
                for tree in inner.split(|token| is_punct(Some(token), ',')) {
                    if !tree.is_empty() {
                        read_tree(tree, path.clone(), found);
                    }
                }
                return at + 1;
            }
            token if is_punct(token, '*') => path.push("*".to_owned()),
            _ => break,
        }
        at += 1;
        if !(is_punct(tokens.get(at), ':') && is_punct(tokens.get(at + 1), ':')) {
            break;
        }
        at += 2;
    }
    let name = match tokens.get(at + 1) {
        Some(alias) if is_word(tokens.get(at), "as") => alias.to_string(),
        _ => path.last().cloned().unwrap_or_default(),
    };
    found.push(Named { path, name });
    at.max(1)
}

/// Finds each `use`, and each path that starts with `crate` or `super`, in code of `module`.
fn read_paths(code: TokenStream, module: &[String], found: &mut Vec<Named>) {
    let (tokens, mut at): (Vec<_>, _) = (code.into_iter().collect(), 0);
    while let Some(token) = tokens.get(at) {
        let is_relative = ["crate", "super"]
            .iter()
            .any(|word| is_word(Some(token), word));
        if is_word(Some(token), "use") {
            at += 1 + read_tree(&tokens[at + 1..], module.to_vec(), found);
        } else if is_relative && is_punct(tokens.get(at + 1), ':') {
            at += read_tree(&tokens[at..], module.to_vec(), found);
        } else {
            if let TokenTree::Group(group) = token {
                let mut inner = module.to_vec();
                if at >= 2 && is_word(tokens.get(at - 2), "mod") {
                    inner.push(tokens[at - 1].to_string());
                }
                read_paths(group.stream(), &inner, found);
            }
            at += 1;
        }
    }
}

fn imports(sources: &[Source]) -> Imports {
    let module_of = |file: &str| -> Vec<String> {
        let parts = file.trim_end_matches(".rs").split('/');
        let is_module = |part: &&str| !matches!(*part, "mod" | "lib");
        parts.filter(is_module).map(str::to_owned).collect()
    };
    let paths_in = |(file, text): &Source| {
        let mut found = Vec::new();
        read_paths(text.parse().unwrap(), &module_of(file), &mut found);
        found
    };
    let top_level: BTreeSet<_> = sources
        .iter()
        .filter_map(|(file, _)| module_of(file).into_iter().next())
        .collect();
    let root = sources.iter().find(|(file, _)| file == "lib.rs").unwrap();
    let reexports = paths_in(root);
    // The modules that a path may lead to. A name that the root gets from no `use` of its own may
    // come from any of its globs.
    let targets = |path: &[String]| -> Vec<String> {
        let (Some(first), Some(last)) = (path.first(), path.last()) else {
            return Vec::new();
        };
        if top_level.contains(first) {
            return vec![first.clone()];
        }
        if last == "*" {
            return top_level.iter().cloned().collect();
        }
        let named = |name: &String| reexports.iter().any(|export| export.name == *name);
        let name = path
            .iter()
            .find(|name| named(name))
            .map_or("*", String::as_str);
        let exports = reexports.iter().filter(|export| export.name == name);
        exports
            .filter_map(|export| {
                export
                    .path
                    .iter()
                    .find(|part| top_level.contains(*part))
                    .cloned()
            })
            .collect()
    };
    let mut imports = Imports::new();
    for source in sources {
        let Some(from) = module_of(&source.0).into_iter().next() else {
            continue;
        };
        for to in paths_in(source)
            .iter()
            .flat_map(|named| targets(&named.path))
        {
            if to != from {
                imports
                    .entry(from.clone())
                    .or_default()
                    .insert(to, source.0.clone());
            }
        }
    }
    imports
}

/// Every import that is part of a cycle.
fn cyclic_imports(imports: &Imports) -> Vec<String> {
    let reaches = |from: &String, goal: &String| {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![from]);
        while let Some(module) = pending.pop() {
            if seen.insert(module) {
                pending.extend(imports.get(module).into_iter().flat_map(BTreeMap::keys));
            }
        }
        seen.contains(goal)
    };
    let mut cyclic = Vec::new();
    for (from, targets) in imports {
        for (to, file) in targets.iter().filter(|(to, _)| reaches(to, from)) {
            cyclic.push(format!("{file} imports {to}"));
        }
    }
    cyclic
}

#[test]
fn no_module_is_in_an_import_cycle() {
    for name in CRATES {
        let src = Path::new(env!("CARGO_MANIFEST_DIR")).join(name).join("src");
        let imports = imports(&sources_in(&src, &src));
        assert!(imports.len() > 3, "few imports were found in {name}");
        let cyclic = cyclic_imports(&imports);
        assert!(
            cyclic.is_empty(),
            "{name} has a cycle:\n{}",
            cyclic.join("\n")
        );
    }
}

/// The cyclic imports of a crate in which `upper` imports `lower`, and `file` holds `code`.
fn cycles_with(file: &str, code: &str) -> Vec<String> {
    let root = "pub use upper::{Top, Other as Renamed}; pub use side::Aside;
        pub mod hidden { pub use crate::upper::Deep; pub use crate::upper::more::*; }";
    let sources = [
        ("lib.rs", root),
        ("upper.rs", "use crate::lower::Base;"),
        ("side.rs", ""),
        (file, code),
    ];
    cyclic_imports(&imports(
        &sources.map(|(file, code)| (file.to_owned(), code.to_owned())),
    ))
}

#[test]
fn a_cycle_is_found_however_it_is_spelt() {
    for (file, code) in [
        ("lower.rs", "use crate::upper::Top;"),
        ("lower.rs", "use crate::{side::Aside, upper::{self, Top}};"),
        ("lower.rs", "fn f() { g(crate::upper::top()); }"),
        (
            "lower.rs",
            "macro_rules! m { () => { $crate::upper::top() } }",
        ),
        ("lower.rs", "use super::upper;"),
        ("lower.rs", "mod tests { use super::super::upper; }"),
        ("lower/mod.rs", "use super::{side, upper};"),
        ("lower/inner.rs", "use super::super::upper::Top;"),
        ("lower.rs", "use crate::Top;"),
        ("lower.rs", "fn f() { crate::Renamed::new(); }"),
        ("lower.rs", "use crate::hidden::Deep;"),
        ("lower.rs", "use crate::hidden::FromGlob;"),
        ("lower.rs", "use crate::*;"),
    ] {
        let expected = [
            format!("{file} imports upper"),
            "upper.rs imports lower".to_owned(),
        ];
        assert_eq!(cycles_with(file, code), expected, "{code}");
    }
}

#[test]
fn what_is_not_an_import_makes_no_cycle() {
    for (file, code) in [
        (
            "lower.rs",
            "/// See [`crate::upper`].\nconst A: &str = \"crate::upper\";",
        ),
        (
            "lower.rs",
            "use crate::Aside; pub(crate) fn f() {} pub(super) fn g() {}",
        ),
        ("lower.rs", "mod tests { use super::*; use super::upper; }"),
        ("lower/inner.rs", "use super::upper::Top;"),
    ] {
        assert_eq!(cycles_with(file, code), [""; 0], "{code}");
    }
}
