//! Finds the name under which the user's package depends on sgl.

use std::path::PathBuf;

/// `None` unless `Cargo.toml` renames the dependency, itself or through its workspace.
pub fn renamed_dependency() -> Option<String> {
    let package = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR")?);
    let read = |folder: &std::path::Path| std::fs::read_to_string(folder.join("Cargo.toml")).ok();
    let own = read(&package)?;
    let workspace = package
        .ancestors()
        .filter_map(read)
        .find(|manifest| manifest.contains("[workspace"));
    renamed_in(&own, &workspace.unwrap_or_default())
}

fn renamed_in(own: &str, workspace: &str) -> Option<String> {
    let is_sgl = |entry: &Entry| entry.text.contains("package=sgl-lang,");
    let inherited = entries(workspace);
    let is_inherited_sgl = |entry: &Entry| {
        let is_source = |other: &Entry| other.is_shared && other.key == entry.key && is_sgl(other);
        entry.text.contains("workspace=true,") && inherited.iter().any(is_source)
    };
    let entry = entries(own)
        .into_iter()
        .find(|entry| !entry.is_shared && (is_sgl(entry) || is_inherited_sgl(entry)))?;
    Some(entry.key.replace('-', "_"))
}

/// One line about a dependency.
struct Entry {
    key: String,
    /// Without spaces and quotes, and with a comma after each value.
    text: String,
    /// Whether it is under `[workspace.dependencies]`.
    is_shared: bool,
}

/// Reads just enough TOML: a whole parser would double the time it takes to build this crate.
fn entries(manifest: &str) -> Vec<Entry> {
    let (mut entries, mut table) = (Vec::new(), String::new());
    let mut open_entry: Option<String> = None;
    for line in manifest.lines() {
        let code = line.split('#').next().unwrap_or_default();
        let line = code.replace([' ', '\t', '"', '\''], "");
        if line.starts_with('[') {
            table = line.replace(['[', ']'], "");
            continue;
        }
        let Some((_, below)) = table.split_once("dependencies") else {
            continue;
        };
        let own_key = || line.split(['=', '.']).next().unwrap_or_default();
        let key = (open_entry.take())
            .filter(|_| !below.starts_with('.'))
            .map(|key| (key, true))
            .unwrap_or_else(|| {
                let key = below.strip_prefix('.').unwrap_or_else(own_key);
                (key.to_owned(), line.contains('{'))
            });
        let (key, is_in_braces) = key;
        open_entry = (is_in_braces && !line.contains('}')).then(|| key.clone());
        entries.push(Entry {
            key,
            text: line.replace('}', ",") + ",",
            is_shared: table.starts_with("workspace."),
        });
    }
    entries
}

#[cfg(test)]
mod tests {
    use super::renamed_in;

    #[test]
    fn finds_each_way_to_rename() {
        for manifest in [
            "[dependencies]\nglam = \"0.34\"\nmy-sim = { package = \"sgl-lang\", version = \"0.1\" }",
            "[dev-dependencies]\nmy-sim = { version = '0.1', package = 'sgl-lang' } # scripts",
            "[dependencies.my-sim]\nversion = \"0.1\"\npackage = \"sgl-lang\"",
            "[dependencies]\nmy-sim.package = \"sgl-lang\"",
            "[dependencies]\nmy-sim = {\n  version = \"0.1\",\n  package = \"sgl-lang\",\n}",
            "[target.'cfg(unix)'.dependencies]\n\"my-sim\" = { package = \"sgl-lang\" }",
        ] {
            let found = renamed_in(manifest, "");
            assert_eq!(found.as_deref(), Some("my_sim"), "{manifest}");
        }
    }

    #[test]
    fn follows_a_workspace_only_where_the_package_does() {
        let workspace = "[workspace.dependencies]\nsim = { package = \"sgl-lang\" }";
        let inherits = renamed_in("[dependencies]\nsim.workspace = true", workspace);
        assert_eq!(inherits.as_deref(), Some("sim"));
        let own = "[dependencies]\nsgl-lang = \"0.1\"";
        assert_eq!(renamed_in(own, workspace), None);
    }

    #[test]
    fn ignores_comments_and_other_packages() {
        let manifest = "[dependencies]\n# old = { package = \"sgl-lang\" }\n\
                        extra = { package = \"sgl-lang-extra\" }";
        assert_eq!(renamed_in(manifest, ""), None);
    }
}
