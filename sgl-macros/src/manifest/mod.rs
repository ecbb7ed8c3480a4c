//! Finds the name under which the user's package depends on sgl.

mod toml;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use self::toml::Document;

const PACKAGE: &str = "sgl-lang";
/// The tables of dependencies, from those that most code can use.
const TABLES: [&str; 5] = [
    "dependencies",
    "dev-dependencies",
    "dev_dependencies",
    "build-dependencies",
    "build_dependencies",
];

/// `None` unless `Cargo.toml` renames the dependency, itself or through its workspace.
pub fn renamed_dependency() -> Option<String> {
    let package = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR")?);
    let own = read(&package)?;
    let is_root = |manifest: &Arc<Document>| {
        manifest
            .paths()
            .any(|path| path.starts_with(&["workspace"]))
    };
    let workspace = match own.get(&["package", "workspace"]) {
        Some(root) => read(&package.join(root)),
        None => package.ancestors().filter_map(read).find(is_root),
    };
    renamed_in(&own, workspace.as_ref().unwrap_or(&own))
}

fn read(folder: &Path) -> Option<Arc<Document>> {
    // Every macro call asks. The key is the text, since an editor keeps this process across edits.
    static PARSED: Mutex<BTreeMap<String, Arc<Document>>> = Mutex::new(BTreeMap::new());
    let text = std::fs::read_to_string(folder.join("Cargo.toml")).ok()?;
    let mut parsed = PARSED.lock().unwrap_or_else(PoisonError::into_inner);
    let document = (parsed.entry(text)).or_insert_with_key(|text| Arc::new(Document::parse(text)));
    Some(document.clone())
}

/// Where a package has sgl twice, the renamed one is taken to be an older version kept on the side.
fn renamed_in(own: &Document, workspace: &Document) -> Option<String> {
    let sgl_at = |path: Vec<&str>| {
        let table_at = if path.first() == Some(&"target") {
            2
        } else {
            0
        };
        let dependency = path.get(..table_at + 2)?;
        let (table, key) = (dependency[table_at], dependency[table_at + 1]);
        let rank = TABLES.iter().position(|known| *known == table)?;
        let setting = |name| own.get(&[dependency, &[name]].concat());
        let package = match setting("workspace") {
            Some("true") => workspace.get(&["workspace", "dependencies", key, "package"]),
            _ => setting("package"),
        };
        (package.unwrap_or(key) == PACKAGE).then(|| (rank, package.map(|_| key.replace('-', "_"))))
    };
    let found = own.paths().filter_map(sgl_at);
    let is_renamed = |name: &Option<String>| name.as_ref().is_some_and(|name| name != "sgl");
    let (_, name) = found.min_by_key(|(rank, name)| (*rank, is_renamed(name)))?;
    name
}

#[cfg(test)]
mod tests {
    use super::Document;

    /// Also checks that CRLF and a byte order mark change nothing.
    fn renamed_in(own: &str, workspace: &str) -> Option<String> {
        let find = |dress: fn(&str) -> String| {
            let [own, workspace] = [own, workspace].map(|text| Document::parse(&dress(text)));
            super::renamed_in(&own, &workspace)
        };
        let found = find(str::to_owned);
        assert_eq!(
            found,
            find(|text| format!("\u{feff}{}", text.replace('\n', "\r\n")))
        );
        found
    }

    #[test]
    fn finds_each_way_to_rename() {
        for manifest in [
            "[dependencies]\nglam = \"0.34\"\nmy-sim = { package = \"sgl-lang\", version = \"0.1\" }",
            "[dev-dependencies]\nmy-sim = { version = '0.1', package = 'sgl-lang' } # scripts",
            "[dependencies.my-sim]\nversion = \"0.1\"\npackage = \"sgl-lang\"",
            "[dependencies]\nmy-sim.package = \"sgl-lang\"",
            "dependencies = { a = { features = [] }, my-sim.package = \"sgl-lang\" }",
            "[dependencies]\nmy-sim = {\n  features = [\n\"serde\"],\n  package = \"sgl-lang\",\n}",
            "[target.'cfg(unix)'.dependencies]\n\"my-sim\" = { package = \"sgl-lang\" }",
            "[dependencies]\nmy-sim = { path = \"../c#/sgl\", package = \"sgl-lang\" }",
        ] {
            let found = renamed_in(manifest, "");
            assert_eq!(found.as_deref(), Some("my_sim"), "{manifest}");
        }
    }

    #[test]
    fn follows_a_workspace_only_where_the_package_does() {
        for workspace in [
            "[workspace.dependencies]\nsim = { package = \"sgl-lang\" }",
            "[workspace]\nmembers = [\"a\"]\ndependencies.sim = { package = \"sgl-lang\" }",
            "workspace.dependencies.sim.package = \"sgl-lang\"",
        ] {
            let inherits = renamed_in("[dependencies]\nsim.workspace = true", workspace);
            assert_eq!(inherits.as_deref(), Some("sim"), "{workspace}");
            assert_eq!(renamed_in("[dependencies]\nsim = \"1\"", workspace), None);
        }
    }

    #[test]
    fn prefers_the_plain_dependency_to_a_renamed_one() {
        let old = "[dependencies]\nold = { package = \"sgl-lang\", version = \"0.1\" }\n";
        for (plain, name) in [
            ("sgl-lang = \"0.2\"", None),
            ("sgl-lang.workspace = true", None),
            ("sgl = { package = \"sgl-lang\" }", Some("sgl")),
            ("[build-dependencies]\nsgl-lang = \"0.2\"", Some("old")),
        ] {
            assert_eq!(renamed_in(&format!("{old}{plain}"), "").as_deref(), name);
        }
    }

    #[test]
    fn ignores_what_only_looks_like_the_dependency() {
        for manifest in [
            "[dependencies]\n# old = { package = \"sgl-lang\" }",
            "[dependencies]\nextra = { package = \"sgl-lang-extra\" }",
            "[package.metadata.dependencies]\nold = { package = \"sgl-lang\" }",
            "[package]\ndescription = '''\n[dependencies]\nold = { package = \"sgl-lang\" }'''",
            "[dependencies\n= } ] old",
        ] {
            assert_eq!(renamed_in(manifest, ""), None, "{manifest}");
        }
    }
}
