#!/usr/bin/env python3
"""Drives rust-analyzer over a small game, and checks completion, hover and go-to-definition inside
`sgl!`, also on half-typed lines.

Usage: tools/check_editor.py [path to rust-analyzer]

It needs the standard library's source: `rustup component add rust-src`, or set RUST_SRC_PATH.
"""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROJECT = ROOT / "target" / "editor"
MAIN = PROJECT / "src" / "main.rs"

GAME = """\
use sgl::glam::Vec2;
use sgl::{Id, sgl};

#[sgl::entity]
pub struct Unit {
    /// Where it stands.
    pub pos: Vec2,
    pub health: f32,
    pub target: Option<Id<Unit>>,
    #[effect(sum)]
    pub damage: f32,
}

sgl! {
    script fight(range: f32) for Unit {
        SCRIPT
        accum crowd: f32 with sum over u in Unit {
            LOOP
            if u.pos.distance(self.pos) < range {
                crowd <- 1.0;
            }
        }
        self.damage <- crowd;
    }

    update suffer() for Unit {
        UPDATE
        self.health -= self.damage;
    }
}

fn main() {}
"""

FIELDS = ["pos", "health", "target", "damage"]
# Where the line goes, the line with `$` for the cursor, and what must be offered.
COMPLETIONS = [
    ("SCRIPT", "let x = self.$;", FIELDS + ["id"]),
    ("SCRIPT", "let x = self.he$;", ["health"]),
    ("SCRIPT", "let x = self.$", FIELDS),
    ("SCRIPT", "self.$", FIELDS),
    ("SCRIPT", "self.damage <- self.$;", FIELDS),
    ("SCRIPT", "self.$ <- 1.0;", ["damage"]),
    ("SCRIPT", "let x = self.pos.$;", ["x", "distance"]),
    ("SCRIPT", "if let Some(t) = world.get(self.target) { t.$ }", FIELDS),
    ("SCRIPT", "let x = ran$;", ["range"]),
    ("LOOP", "u.$", FIELDS),
    ("LOOP", "if u.$ { continue }", FIELDS),
    ("LOOP", "if u.$", FIELDS),
    ("LOOP", "crowd <- u.$;", FIELDS),
    ("LOOP", "let d = self.pos.distance(u.$);", FIELDS),
    ("UPDATE", "let x = self.$;", FIELDS),
    ("UPDATE", "self.$", FIELDS),
]
# The same, with what the hover must show and the start of the line that defines the name.
LOOKUPS = [
    ("SCRIPT", "let x = self.p$os;", ["pos: Vec2", "Where it stands"], "pub pos"),
    ("SCRIPT", "let x = self.p$os.;", ["pos: Vec2"], "pub pos"),
    ("SCRIPT", "self.dam$age <- 1.0;", ["damage"], "pub damage"),
    ("SCRIPT", "let x = ra$nge;", ["range: f32"], "script fight"),
    ("LOOP", "let x = u.hea$lth + ;", ["health: f32"], "pub health"),
    ("UPDATE", "self.hea$lth = 0.0;", ["health"], "pub health"),
]


class Server:
    """A language server on the other end of a pipe."""

    def __init__(self, program):
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.process = subprocess.Popen([program], cwd=PROJECT, **pipes)
        self.serial = 0

    def send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def wait_for(self, is_wanted):
        while True:
            header = self.process.stdout.readline()
            if not header:
                sys.exit("rust-analyzer has stopped")
            self.process.stdout.readline()
            message = json.loads(self.process.stdout.read(int(header.split(b":")[1])))
            if is_wanted(message):
                return message

    def ask(self, method, params):
        """Asks again if the server was still digesting a change."""
        for _ in range(10):
            self.serial += 1
            self.send(id=self.serial, method=method, params=params)
            reply = self.wait_for(lambda it: it.get("id") == self.serial and "method" not in it)
            if "error" not in reply:
                return reply["result"]
        sys.exit(f"{method}: {reply['error']}")

    def start(self):
        self.ask("initialize", {
            "rootUri": PROJECT.as_uri(),
            "capabilities": {"experimental": {"serverStatusNotification": True}},
            "initializationOptions": {"checkOnSave": False, "cachePriming": {"enable": False}},
        })
        self.send(method="initialized", params={})
        self.wait_for(lambda it: it.get("method") == "experimental/serverStatus" and it["params"]["quiescent"])
        document = {"uri": MAIN.as_uri(), "languageId": "rust", "version": 0, "text": MAIN.read_text()}
        self.send(method="textDocument/didOpen", params={"textDocument": document})

    def type(self, slot, line):
        """Returns the file's lines, and where the cursor is."""
        marked = game_with(slot, line)
        before, text = marked[: marked.index("$")].split("\n"), marked.replace("$", "")
        self.serial += 1
        document = {"uri": MAIN.as_uri(), "version": self.serial}
        self.send(method="textDocument/didChange", params={"textDocument": document, "contentChanges": [{"text": text}]})
        position = {"line": len(before) - 1, "character": len(before[-1])}
        return text.split("\n"), {"textDocument": {"uri": MAIN.as_uri()}, "position": position}


def game_with(slot, line):
    text = GAME
    for name in ["SCRIPT", "LOOP", "UPDATE"]:
        text = text.replace(name, line if name == slot else "")
    return text


def report(what, slot, line, missing):
    print(f"{'FAIL' if missing else 'ok':4} {what:10} {slot.lower():6} {line}", *missing, sep="  ")
    return not missing


def main():
    MAIN.parent.mkdir(parents=True, exist_ok=True)
    MAIN.write_text(game_with(None, ""))
    (PROJECT / "Cargo.toml").write_text(
        '[package]\nname = "game"\nedition = "2024"\n\n[workspace]\n\n[dependencies]\n'
        'sgl-lang = { path = "../..", default-features = false }\n'
    )
    server = Server(sys.argv[1] if len(sys.argv) > 1 else "rust-analyzer")
    results = []
    try:
        server.start()
        for slot, line, wanted in COMPLETIONS:
            reply = server.ask("textDocument/completion", server.type(slot, line)[1])
            offered = {item.get("filterText", item["label"]) for item in (reply or {}).get("items", [])}
            results.append(report("complete", slot, line, [it for it in wanted if it not in offered]))
        for slot, line, wanted, definition in LOOKUPS:
            lines, cursor = server.type(slot, line)
            hover = json.dumps(server.ask("textDocument/hover", cursor))
            results.append(report("hover", slot, line, [f"{it} in {hover}" for it in wanted if it not in hover]))
            places = server.ask("textDocument/definition", cursor) or []
            found = [lines[it["range"]["start"]["line"]].strip() for it in places if it["uri"] == MAIN.as_uri()]
            is_found = any(it.startswith(definition) for it in found)
            results.append(report("definition", slot, line, [] if is_found else [definition, found]))
    finally:
        server.process.kill()
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
