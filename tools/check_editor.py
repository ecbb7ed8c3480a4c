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
    pub plan: Patrol,
    #[effect(sum)]
    pub damage: f32,
}

#[sgl::group(Unit)]
pub struct Body {
    /// Shared by all members.
    pub health: f32,
    #[effect(sum)]
    pub damage: f32,
}

#[sgl::methods]
impl Unit {
    pub fn is_hurt(&self) -> bool {
        METHOD
        self.health < 5.0
    }

    pub fn heal(&mut self) {
        self.health += 1.0;
    }
}

#[sgl::entity]
pub struct Shop {
    pub stock: u32,
    #[despawn_with]
    pub keeper: Id<Unit>,
}

sgl! {
    transaction buy(buyer: &mut Unit, shop: &mut Shop, price: f32) {
        TRANSACTION
        buyer.health -= price;
        shop.stock -= 1;
    }

    action shout() {}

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

    behaviour patrol(pause: u32) for Unit in plan: Patrol {
        BEHAVIOUR
        let home: Vec2 = self.pos;
        loop {
            wait pause as Resting;
            RESUMED
            wait until self.pos != home;
        }
    }

    script blast(id: Id<Body>) for Body {
        for b in Body {
            GROUP
        }
    }

    update mend() for Body {
        MEMBERS
    }
}

fn main() {
    let mut world = sgl::World::new();
    HOST
}
"""

SLOTS = ["METHOD", "TRANSACTION", "SCRIPT", "LOOP", "UPDATE", "BEHAVIOUR", "RESUMED", "GROUP", "MEMBERS", "HOST"]

FIELDS = ["pos", "health", "target", "damage"]
SHARED = ["health", "damage"]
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
    ("UPDATE", "self.$", FIELDS + ["is_hurt", "heal"]),
    ("METHOD", "let x = self.$;", ["pos", "health", "is_hurt"]),
    ("METHOD", "self.$", ["pos", "health", "is_hurt"]),
    ("LOOP", "if u.is_$ { continue }", ["is_hurt"]),
    ("HOST", "world.single_mut::<Unit>().$", ["health", "is_hurt", "heal"]),
    ("SCRIPT", "let x = world.single::<Shop>().$;", ["stock", "keeper"]),
    ("UPDATE", "let x = world.single::<Shop>().$;", ["stock", "keeper"]),
    ("UPDATE", "if let Some(s) = world.get(None::<Id<Shop>>) { s.$ }", ["stock"]),
    ("SCRIPT", "let x = world.$;", ["get", "single"]),
    ("SCRIPT", "self.$\nworld.emit(1);", FIELDS),
    ("SCRIPT", "do sho$;", ["shout"]),
    ("SCRIPT", "request bu$;", ["buy"]),
    ("SCRIPT", "request bu$", ["buy"]),
    ("SCRIPT", "request buy(self, world.single::<Shop>(), self.$);", FIELDS),
    ("SCRIPT", "request buy(self, world.single::<Shop>(), 1.0) by self.$;", FIELDS),
    ("TRANSACTION", "buyer.$", ["pos", "health", "id", "heal"]),
    ("TRANSACTION", "let x = shop.st$;", ["stock"]),
    ("TRANSACTION", "let x = pri$;", ["price"]),
    ("TRANSACTION", "let x = world.$;", ["spawn", "next_id"]),
    ("SCRIPT", "accum best with smallest(self.$) over u in Unit { best <- u by u.health; }", FIELDS),
    ("UPDATE", "self.plan = Patrol::$;", ["Done", "Resting"]),
    ("BEHAVIOUR", "self.$", FIELDS),
    ("BEHAVIOUR", "wait pau$;", ["pause"]),
    ("BEHAVIOUR", "wait until self.$;", FIELDS),
    ("BEHAVIOUR", "wait until self.$", FIELDS),
    ("BEHAVIOUR", "while self.$ { wait 1; }", FIELDS),
    ("BEHAVIOUR", "for u in Unit { u.$ }", FIELDS),
    ("RESUMED", "self.$", FIELDS),
    ("RESUMED", "self.$ <- 1.0;", ["damage"]),
    ("RESUMED", "let x = ho$;", ["home"]),
    ("RESUMED", "let x = home.$;", ["x", "distance"]),
    ("GROUP", "b.$", SHARED + ["id"]),
    ("GROUP", "b.$ <- 1.0;", ["damage"]),
    ("GROUP", "let x = self.$;", SHARED),
    ("GROUP", "let x = id.$;", ["downcast"]),
    ("GROUP", "if let Some(t) = world.get(id) { t.$ }", SHARED),
    ("MEMBERS", "self.$", SHARED),
]
# The same, with what the hover must show and the start of the line that defines the name.
LOOKUPS = [
    ("SCRIPT", "let x = self.p$os;", ["pos: Vec2", "Where it stands"], "pub pos"),
    ("SCRIPT", "let x = self.p$os.;", ["pos: Vec2"], "pub pos"),
    ("SCRIPT", "self.dam$age <- 1.0;", ["damage"], "pub damage"),
    ("SCRIPT", "let x = ra$nge;", ["range: f32"], "script fight"),
    ("LOOP", "let x = u.hea$lth + ;", ["health: f32"], "pub health"),
    ("UPDATE", "self.hea$lth = 0.0;", ["health"], "pub health"),
    ("LOOP", "let x = u.is_h$urt();", ["is_hurt"], "pub fn is_hurt"),
    ("SCRIPT", "request b$uy(self, world.single::<Shop>(), 1.0);", ["buy"], "transaction buy"),
    ("TRANSACTION", "shop.sto$ck = 0;", ["stock: u32"], "pub stock"),
    ("BEHAVIOUR", "wait pau$se;", ["pause: u32"], "behaviour patrol"),
    ("RESUMED", "let x = ho$me;", ["home: Vec2"], "let home"),
    ("GROUP", "let x = b.hea$lth;", ["health: f32", "Shared by all"], "pub health"),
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
    for name in SLOTS:
        text = text.replace(name, line if name == slot else "")
    return text


def report(what, slot, line, missing):
    print(f"{'FAIL' if missing else 'ok':4} {what:10} {slot.lower():11} {line!r}", *missing, sep="  ")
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
            # A variant with fields is offered as `Name{}`.
            offered = {item.get("filterText", item["label"]).removesuffix("{}") for item in (reply or {}).get("items", [])}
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
