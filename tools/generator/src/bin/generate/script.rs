//! The structure of a random script. Its expressions are text from the grammar.

use fastrand::Rng;
use sgl::Strategy;

use crate::grammar::{expand, pick};
use crate::traps::{self, Trap};

/// What a script is meant to test.
#[derive(Clone, Copy)]
enum Recipe {
    Shape,
    Total,
    Nearest,
    Key,
    Arithmetic,
    Division,
    Branches,
    Parts,
    Function,
    Trap(&'static [Trap]),
}

/// A seed's kind goes by its remainder, so any run of this many seeds has them all.
const KINDS: [(&str, Recipe); 20] = [
    ("shape", Recipe::Shape),
    ("arithmetic", Recipe::Arithmetic),
    ("shadowing", Recipe::Trap(traps::SHADOWING)),
    ("total", Recipe::Total),
    ("binding-macro", Recipe::Trap(traps::BINDING_MACROS)),
    ("key", Recipe::Key),
    ("arithmetic", Recipe::Arithmetic),
    ("capturing-macro", Recipe::Trap(traps::CAPTURING_MACROS)),
    ("branches", Recipe::Branches),
    ("late-type", Recipe::Trap(traps::LATE_TYPES)),
    ("nearest", Recipe::Nearest),
    ("arithmetic", Recipe::Arithmetic),
    ("item-in-body", Recipe::Trap(traps::ITEMS_IN_BODY)),
    ("division", Recipe::Division),
    ("borrow", Recipe::Trap(traps::BORROWS)),
    ("function", Recipe::Function),
    ("parts", Recipe::Parts),
    ("asker-function", Recipe::Trap(traps::ASKER_FUNCTIONS)),
    ("key", Recipe::Key),
    ("branches", Recipe::Branches),
];

pub fn kinds() -> impl Iterator<Item = &'static str> {
    KINDS.iter().map(|(name, _)| *name)
}

pub fn kind_of(seed: u64) -> &'static str {
    KINDS[(seed % KINDS.len() as u64) as usize].0
}

#[derive(Clone, Copy)]
pub enum Source {
    Units,
    Rocks,
    Both,
}

pub enum Target {
    /// By its number.
    Accumulator(usize),
    /// An effect of the asker, `@`, or of the element, `u`.
    Effect {
        entity: &'static str,
        effect: &'static str,
    },
}

pub enum Statement {
    /// Text that is the same in both languages. It may open or close a block.
    Rust(String),
    Send {
        target: Target,
        value: String,
        key: Option<String>,
    },
    EmitPair,
}

pub struct Accumulator {
    pub combinator: String,
    /// Whether it gives a long list of numbers.
    pub is_long: bool,
}

pub struct Script {
    pub items: String,
    /// Items that go in the `sgl!` block.
    pub block_items: String,
    pub is_in_action: bool,
    pub before: String,
    /// None in a for-each.
    pub accumulators: Vec<Accumulator>,
    pub source: Source,
    pub body: Vec<Statement>,
    pub must_run: Vec<Strategy>,
}

/// A combinator, and the templates of its value and key.
type Sending = (&'static str, &'static str, Option<&'static str>);

/// Values of the element alone, which `Aggregate` can precombine.
const PRECOMBINED: &[Sending] = &[
    ("sum", "$element_value as u32", None),
    ("sum", "u.n as i64", None),
    ("sum", "Vec2::new((u.hp & 7) as f32, 1.0)", None),
    ("avg", "(u.hp & 15) as f32", None),
    ("min", "u.radius + 0.0", None),
    ("max", "u.hp", None),
    ("any", "u.hp > 12", None),
    ("all", "u.kind != Kind::Boss", None),
    ("first", "u.tag", None),
    ("argmax", "u.tag", Some("u.radius")),
    ("smallest(3)", "u.tag", Some("u.hp")),
    ("reduce(|a: u32, b: u32| a ^ b)", "u.tag", None),
];

const BY_DISTANCE: &[Sending] = &[
    ("argmin", "u.tag", Some("$ball_distance")),
    ("argmin", "u.tag", Some("$ball_distance")),
    ("smallest(4)", "u.tag", Some("$ball_distance")),
    ("min", "$ball_distance", None),
];

const BY_ANY_KEY: &[Sending] = &[
    ("argmin", "u.tag", Some("$key")),
    ("argmin", "u.tag", Some("$key")),
    ("smallest(4)", "u.tag", Some("$key")),
    ("argmax", "u.tag", Some("$score")),
    ("largest(3)", "u.tag", Some("$score")),
    ("max", "$size - $distance + 0.0", None),
];

const PER_PAIR: &[Sending] = &[
    ("sum", "$value as u32", None),
    ("sum", "$value as f32", None),
    ("sum", "$steps as i64", None),
    ("min", "$distance + 0.0", None),
    ("any", "$test", None),
    ("argmin", "u.tag", Some("$key")),
    ("largest(2)", "u.tag", Some("$key")),
    ("collect", "u.tag", None),
    ("union", "u.team", None),
];

/// The same for the harness's effects, by name.
const EFFECTS: &[Sending] = &[
    ("total", "$value as i64", None),
    ("total", "$steps as i64", None),
    ("push", "Vec2::new(($value & 7) as f32, 1.0)", None),
    ("most", "$value", None),
    ("earliest", "@.tag * 10_000 + u.tag", None),
    ("closest", "@.tag * 10_000 + u.tag", Some("$distance")),
];

struct Builder {
    rng: Rng,
    script: Script,
    is_for_each: bool,
}

impl Script {
    pub fn generate(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let script = Script {
            items: String::new(),
            block_items: String::new(),
            is_in_action: rng.u8(..6) == 0,
            before: String::new(),
            accumulators: Vec::new(),
            source: pick(
                &[
                    Source::Units,
                    Source::Units,
                    Source::Units,
                    Source::Rocks,
                    Source::Rocks,
                    Source::Both,
                ],
                &mut rng,
            ),
            body: Vec::new(),
            must_run: Vec::new(),
        };
        let mut builder = Builder {
            is_for_each: rng.u8(..5) < 2,
            rng,
            script,
        };
        builder.follow(seed);
        builder.script
    }
}

impl Builder {
    fn follow(&mut self, seed: u64) {
        let (round, kind) = (seed / KINDS.len() as u64, seed % KINDS.len() as u64);
        self.script.must_run = match KINDS[kind as usize].1 {
            Recipe::Shape => {
                let condition = self.pick(&[
                    "$shape",
                    "$filter && $shape",
                    "$shape && $test",
                    "$ball_distance < r + u.radius",
                    "map.distance(@.pos, u.pos) < r",
                ]);
                self.guarded(condition, Self::outputs);
                vec![Strategy::Prune]
            }
            Recipe::Total => {
                let condition = self.pick(&["$shape", "$shape", "$filter && $shape"]);
                self.guarded(condition, |this| {
                    (0..2).for_each(|_| this.accumulate_one_of(PRECOMBINED))
                });
                vec![Strategy::Prune, Strategy::Aggregate]
            }
            Recipe::Nearest => {
                self.nearest(
                    BY_DISTANCE,
                    &["true", "$filter", "u.team != @.team", "$ball_distance < r"],
                );
                vec![Strategy::Nearest]
            }
            Recipe::Key => {
                self.nearest(BY_ANY_KEY, &["true", "$filter", "$test", "$condition"]);
                Vec::new()
            }
            Recipe::Arithmetic => {
                self.guarded("$condition", Self::outputs);
                vec![Strategy::Prune]
            }
            Recipe::Division => {
                let condition = self.pick(&[
                    "$division",
                    "$division && $near",
                    "$near && $division",
                    "$division || $near",
                ]);
                self.guarded(condition, Self::outputs);
                Vec::new()
            }
            Recipe::Branches => {
                self.branches();
                vec![Strategy::Prune]
            }
            Recipe::Parts => {
                (0..self.rng.u8(2..=3)).for_each(|_| self.part());
                Vec::new()
            }
            Recipe::Function => {
                let is_in_block = round % 4 != 3;
                self.function(is_in_block);
                Vec::from_iter(is_in_block.then_some(Strategy::Prune))
            }
            Recipe::Trap(traps) => {
                // In turn, so that a long batch misses none.
                self.trap(traps[(round % traps.len() as u64) as usize]);
                Vec::new()
            }
        };
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        pick(choices, &mut self.rng)
    }

    fn expand(&mut self, template: &str) -> String {
        expand(template, &mut self.rng)
    }

    fn rust(&mut self, template: &str) {
        let text = self.expand(template);
        self.script.body.push(Statement::Rust(text));
    }

    /// Adds `outputs` under `condition`, in one of the ways to write that.
    fn guarded(&mut self, condition: &str, outputs: impl FnOnce(&mut Self)) {
        let (open, close) = match self.rng.u8(..5) {
            _ if condition == "true" => (String::new(), ""),
            0 => (format!("if !({condition}) {{ continue; }}"), ""),
            1 => (format!("let passes = {condition}; if passes {{"), "}"),
            _ => (format!("if {condition} {{"), "}"),
        };
        self.rust(&open);
        outputs(self);
        self.rust(close);
    }

    fn send(&mut self, target: Target, value: &str, key: Option<&str>) {
        let (value, key) = (self.expand(value), key.map(|key| self.expand(key)));
        self.script
            .body
            .push(Statement::Send { target, value, key });
    }

    fn accumulate(&mut self, (combinator, value, key): Sending) {
        let target = Target::Accumulator(self.script.accumulators.len());
        let is_long = (combinator, value) == ("collect", "u.tag");
        self.script.accumulators.push(Accumulator {
            combinator: combinator.to_owned(),
            is_long,
        });
        self.send(target, value, key);
    }

    fn accumulate_one_of(&mut self, choices: &[Sending]) {
        let sending = self.pick(choices);
        self.accumulate(sending);
    }

    /// Sends to accumulators, or else to the asker, the element or both.
    fn outputs(&mut self) {
        if !self.is_for_each {
            for _ in 0..self.rng.u8(1..=2) {
                let choices = self.pick(&[PRECOMBINED, PER_PAIR]);
                self.accumulate_one_of(choices);
            }
            // It notices any element that is missed.
            return self.accumulate(("sum", "u.tag + 1", None));
        }
        for &entity in self.pick::<&[_]>(&[&["@"], &["u"], &["@", "u"]]) {
            let (effect, value, key) = self.pick(EFFECTS);
            self.send(Target::Effect { entity, effect }, value, key);
            self.send(
                Target::Effect {
                    entity,
                    effect: "total",
                },
                "(u.tag ^ @.tag) as i64 + 1",
                None,
            );
        }
        if self.rng.u8(..5) == 0 {
            self.script.body.push(Statement::EmitPair);
        }
    }

    fn nearest(&mut self, searches: &[Sending], conditions: &[&str]) {
        let condition = self.pick(conditions);
        self.guarded(condition, |this| this.accumulate_one_of(searches));
    }

    /// Outputs under different conditions. `#` marks the place of each.
    fn branches(&mut self) {
        let template = self.pick(&[
            "if $near { # } if $near { # }",
            "let d = $distance; if d < $size { # } if d < $size && $test { # }",
            "if $near { # } else if $condition { # }",
            "if $near { # if $test { # } else { # } }",
            "match u.kind { Kind::Scout if $near => { # } Kind::Boss => { if $near { # } } _ => {} }",
            "if let Some(goal) = u.goal && goal.distance(@.pos) < $size { # } if $near { # }",
            "if $near { # continue; } let Some(goal) = @.goal else { continue }; if goal.distance(u.pos) < $size { # }",
        ]);
        for (at, piece) in template.split('#').enumerate() {
            if at > 0 {
                self.outputs();
            }
            self.rust(piece);
        }
    }

    /// One send that could be indexed by itself, whatever the others look for.
    fn part(&mut self) {
        let (condition, choices) = match self.rng.u8(..3) {
            0 if !self.is_for_each => (self.pick(&["$filter", "u.team != @.team"]), BY_DISTANCE),
            1 if !self.is_for_each => (self.pick(&["$filter", "$shape"]), PRECOMBINED),
            _ => (
                self.pick(&["$ball_distance < r", "$shape && $test", "$near"]),
                PER_PAIR,
            ),
        };
        self.rust(&format!("if {condition} {{"));
        if self.is_for_each {
            let (entity, (effect, value, key)) = (self.pick(&["@", "u"]), self.pick(EFFECTS));
            self.send(Target::Effect { entity, effect }, value, key);
        } else {
            self.accumulate_one_of(choices);
        }
        let close = self.pick(&["}", "}", "continue; }"]);
        self.rust(close);
    }

    fn function(&mut self, is_in_block: bool) {
        let element = self.pick(&[Source::Units, Source::Rocks]);
        self.script.source = element;
        let element = if let Source::Units = element {
            "Unit"
        } else {
            "Rock"
        };
        let parameters = format!(
            "asker: Ref<'_, Unit>, u: Ref<'_, {element}>, r: f32, k: i32, table: [u64; 4], map: Torus<Vec2>"
        );
        let arguments = "@, u, r, k, table, map";
        let (result, body, condition) = self.pick(&[
            ("bool", "$condition", "helper(#)"),
            (
                "bool",
                "if !($test) { return false; } let d = $distance; d < $size",
                "helper(#)",
            ),
            (
                "f32",
                "let d = $distance; d - $size",
                "helper(#) < $constant",
            ),
        ]);
        let function = self
            .expand(&format!("fn helper({parameters}) -> {result} {{ {body} }}"))
            .replace('@', "asker");
        *(if is_in_block {
            &mut self.script.block_items
        } else {
            &mut self.script.items
        }) = function;
        self.guarded(&condition.replace('#', arguments), Self::outputs);
    }

    fn trap(&mut self, trap: Trap) {
        // An action's parameters all count as the asker's, which would spring fewer traps.
        self.script.is_in_action = false;
        self.script.items = trap.items.to_owned();
        self.script.before = self.expand(trap.before);
        self.rust(trap.inside);
        self.guarded(trap.condition, |this| {
            this.accumulate((trap.combinator, trap.value, None))
        });
    }
}
