//! `cargo sgl fmt`, on chosen files.

use crate::support::Folder;

const UNTIDY: &str = include_str!("samples/untidy.txt");
const TIDY: &str = include_str!("samples/tidy.txt");

const SMALL: &str = "sgl!{script burn()for Tree{self.heat<-1;}}\n";
const SMALL_TIDY: &str =
    "sgl! {\n    script burn() for Tree {\n        self.heat <- 1;\n    }\n}\n";

fn formatted(text: &str) -> String {
    Folder::new().sgl_with_input(&["fmt", "-"], text).fine()
}

#[test]
fn lays_out_all_of_the_language() {
    assert_eq!(formatted(UNTIDY), TIDY);
    assert_eq!(formatted(TIDY), TIDY);
}

#[test]
fn keeps_crlf_and_a_byte_order_mark() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(formatted(&windows(UNTIDY)), windows(TIDY));
}

#[test]
fn never_changes_a_string_where_rustfmt_would() {
    let string = "\"two\nlines\"";
    let nested =
        |statement: String| format!("mod a {{ sgl! {{ script s() {{\n{statement}\n}} }} }}");
    assert!(
        formatted(&nested(format!("self.name<-{string};")))
            .contains(&format!("self.name <- {string};"))
    );

    let in_macro = nested(format!("other! {{\n=> {string}\n}}"));
    let ended = Folder::new().sgl_with_input(&["fmt", "-"], &in_macro);
    assert!(
        ended.status == 2 && ended.errors.contains("string"),
        "{ended:?}"
    );
}

#[test]
fn obeys_the_nearest_settings() {
    let folder = Folder::new();
    folder.write("rustfmt.toml", "tab_spaces = 2");
    folder.write(
        "tabs/.rustfmt.toml",
        "hard_tabs = true\nnewline_style = 'Windows'",
    );
    folder.write("a.rs", SMALL);
    folder.write("tabs/b.rs", SMALL);
    folder.sgl(&["fmt", "a.rs", "tabs/b.rs"]).fine();
    assert_eq!(folder.read("a.rs"), SMALL_TIDY.replace("    ", "  "));
    assert_eq!(
        folder.read("tabs/b.rs"),
        SMALL_TIDY.replace("    ", "\t").replace('\n', "\r\n")
    );
}

#[test]
fn formats_the_files_that_cargo_fmt_would_in_the_packages_edition() {
    let folder = Folder::new();
    folder.write(
        "Cargo.toml",
        "[package]\nname = 'game'\nedition = '2021'\n[workspace]",
    );
    folder.write(
        "src/main.rs",
        "use sgl::{World,sgl};mod fire;\n#[rustfmt::skip]\nmod skipped;",
    );
    let files = [
        "src/fire.rs",
        "examples/demo.rs",
        "src/skipped.rs",
        "src/unused.rs",
    ];
    files.iter().for_each(|file| folder.write(file, SMALL));

    let checked = folder.sgl(&["fmt", "--check"]);
    assert_eq!(checked.status, 1, "{checked:?}");
    assert!(
        checked.output.contains("fire.rs") && checked.output.contains("+        self.heat <- 1;")
    );
    assert_eq!(files.map(|file| folder.read(file)), [SMALL; 4]);

    folder.sgl(&["fmt"]).fine();
    assert_eq!(
        files.map(|file| folder.read(file)),
        [SMALL_TIDY, SMALL_TIDY, SMALL, SMALL]
    );
    // The next edition sorts these the other way round.
    assert!(
        folder
            .read("src/main.rs")
            .starts_with("use sgl::{sgl, World};\n")
    );
    assert_eq!(folder.sgl(&["fmt", "--check"]).fine(), "");
}

#[test]
fn formats_plain_files_too_and_goes_on_past_a_broken_target() {
    let folder = Folder::new();
    assert_eq!(folder.sgl(&["fmt"]).status, 2, "there is no package yet");
    folder.write(
        "Cargo.toml",
        "[package]\nname = 'game'\nedition = '2024'\n[workspace]",
    );
    folder.write("src/main.rs", "fn main(){}");
    folder.write("examples/broken.rs", "fn main( {");
    let ended = folder.sgl(&["fmt"]);
    assert!(
        ended.status == 2 && ended.errors.contains("broken.rs"),
        "{ended:?}"
    );
    assert_eq!(folder.read("src/main.rs"), "fn main() {}\n");
    assert_eq!(folder.read("examples/broken.rs"), "fn main( {");
}

#[test]
fn leaves_a_broken_file_untouched_and_formats_the_others() {
    let broken = [
        "sgl! {\nscript a() { let x = ; }\n}",
        "sgl! {\nscript a() { self.heat <- (1; }\n}",
        "sgl! {\nscript a() { accum n over u in Unit {} }\n}",
        "sgl! {\nscript a() for Unit\n}",
        "sgl! {\nscript a() { self.heat <- 1 by }\n}",
        "sgl! {\nscript a() { accum n with sum over }\n}",
        "\nfn main() { let x = ; }",
    ];
    for text in broken {
        let folder = Folder::new();
        folder.write("broken.rs", text);
        folder.write("sound.rs", SMALL);
        let ended = folder.sgl(&["fmt", "broken.rs", "sound.rs"]);
        assert_eq!(ended.status, 2, "{text}");
        assert!(
            ended.errors.starts_with("error: broken.rs:2: "),
            "{}",
            ended.errors
        );
        assert_eq!(
            (&*folder.read("broken.rs"), &*folder.read("sound.rs")),
            (text, SMALL_TIDY)
        );
    }
}

#[test]
fn gives_an_editor_nothing_for_broken_input() {
    let ended = Folder::new().sgl_with_input(&["fmt", "-"], "sgl! { script a() { let } }");
    assert_eq!((ended.status, &*ended.output), (2, ""));
    assert!(ended.errors.contains("<stdin>:1"), "{}", ended.errors);
}

#[test]
fn names_a_file_that_it_cannot_read() {
    let folder = Folder::new();
    folder.write("latin.rs", b"// caf\xe9");
    for file in ["missing.rs", "latin.rs"] {
        let ended = folder.sgl(&["fmt", file]);
        assert!(
            ended.status == 2 && ended.errors.contains(file),
            "{ended:?}"
        );
    }
}
