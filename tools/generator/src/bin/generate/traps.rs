//! Valid Rust that misleads an analysis which goes by the names in a loop.

/// Fragments of a script, as templates of the grammar.
#[derive(Clone, Copy)]
pub struct Trap {
    /// Items of the module.
    pub items: &'static str,
    /// Statements before the loop.
    pub before: &'static str,
    /// Statements at the top of its body.
    pub inside: &'static str,
    pub condition: &'static str,
    /// An accumulator's combinator, with the value that it is sent.
    pub combinator: &'static str,
    pub value: &'static str,
}

const PLAIN: Trap = Trap {
    items: "",
    before: "",
    inside: "",
    condition: "$shape",
    combinator: "sum",
    value: "u.tag",
};

#[rustfmt::skip]
pub const SHADOWING: &[Trap] = &[
    Trap { before: "let r = @.radius;", condition: "u.radius < r", value: "u.tag + r.min(3.0).max(0.0) as u32", ..PLAIN },
    Trap { inside: "let r = r + u.radius; let r = r * 0.5;", condition: "$ball_distance < r", ..PLAIN },
    Trap { inside: "let d = $ball_distance; let near = d < r; let d = $gap;", condition: "near && d < r", ..PLAIN },
    Trap { inside: "let at = { let u = @; u.pos };", condition: "at.distance(u.pos) < r", ..PLAIN },
    Trap { before: "let weigh = |u: u32| u + @.tag;", value: "weigh(u.tag)", ..PLAIN },
    Trap { items: "fn weigh(tag: u32) -> u32 { tag }", before: "let weigh = |tag: u32| weigh(tag) ^ @.tag;", value: "weigh(u.tag)", ..PLAIN },
    Trap { before: "let LIMIT = @.hp;", condition: "u.hp < LIMIT", value: "LIMIT & 7", ..PLAIN },
    Trap { condition: "@.goal.map_or(r, |u| u.x) > u.pos.x", value: "match @.team { k if k > 0 => k as u32, _ => k as u32 & 3 }", ..PLAIN },
    Trap { inside: "let (k, other) = (u.n, k); let Some(r) = u.goal else { continue };", condition: "k > other && r.x < @.pos.x", ..PLAIN },
];

#[rustfmt::skip]
pub const BINDING_MACROS: &[Trap] = &[
    Trap { items: "macro_rules! dbg { ($n:ident = $e:expr) => { let $n = $e; }; }", before: "dbg!(own = @.tag);", value: "own", ..PLAIN },
    Trap { items: "macro_rules! assert { ($n:ident, $e:expr) => { let $n = $e; }; }", before: "assert!(r, @.radius);", condition: "u.radius < r", ..PLAIN },
    Trap { items: "macro_rules! bind { ($n:ident, $e:expr) => { let $n = $e; }; }", inside: "bind!(r, u.radius);", condition: "$ball_distance < r", ..PLAIN },
    Trap { items: "macro_rules! println { ($n:ident, $e:expr) => { let $n = $e; }; }", before: r#"println!(text, format!("{}", @.tag));"#, combinator: "first", value: "text.as_str()", ..PLAIN },
    Trap { items: "macro_rules! matches { ($n:ident, $e:expr, $b:expr) => {{ let $n = $e; $b }}; }", condition: "matches!(u, @, u.hp > 7)", ..PLAIN },
];

#[rustfmt::skip]
pub const CAPTURING_MACROS: &[Trap] = &[
    Trap { before: "let w = @.team as usize % 4 + 3;", combinator: "first", value: r#"format!("{:0w$}", u.team)"#, ..PLAIN },
    Trap { before: "let own = @.tag;", combinator: "first", value: r#"format!("{own}-{}", u.tag)"#, ..PLAIN },
    Trap { before: "let digits = @.team as usize % 3;", combinator: "first", value: r#"format!("\x7b:.digits$}", u.tag as f32)"#, ..PLAIN },
    Trap { before: "let own = @.tag; macro_rules! mine { () => { own }; }", value: "u.tag ^ mine!()", ..PLAIN },
    Trap { before: "let own = @.hp; macro_rules! vec { () => { own }; }", condition: "u.hp < vec!()", ..PLAIN },
    Trap { inside: "let own = u.radius; macro_rules! reach { () => { own }; }", condition: "$ball_distance < reach!()", ..PLAIN },
];

#[rustfmt::skip]
pub const LATE_TYPES: &[Trap] = &[
    Trap { inside: "let step = 0.1;", condition: "(u.pos.x as f64 - @.pos.x as f64).abs() <= step as f64", value: "(step * u.radius).min(9.0) as u32 + 1", ..PLAIN },
    Trap { inside: "let mask = !0;", condition: "u.hp as i64 <= mask as i64", value: "(u.tag & mask) + 1", ..PLAIN },
    Trap { inside: "let top = 1 << 31;", condition: "(u.n as i64) < top as i64 && $shape", value: "(u.tag | top) >> 20", ..PLAIN },
    Trap { before: "let step = 0.3;", condition: "(u.pos.y as f64 - @.pos.y as f64).abs() < step as f64", value: "(u.radius > step) as u32 + 1", ..PLAIN },
    Trap { inside: "let none = Default::default();", condition: "u.tag > none && $shape", value: "u.tag.max(none)", ..PLAIN },
    Trap { inside: "let wide = u.team.into();", condition: "wide == @.team as u32", value: "u32::max(wide, 1)", ..PLAIN },
];

#[rustfmt::skip]
pub const ITEMS_IN_BODY: &[Trap] = &[
    Trap { items: "const N: u32 = 1; fn bucket<const M: u32>(x: u32) -> u32 { x % M }", inside: "const N: u32 = 7;", condition: "bucket::<N>(u.hp) > @.hp % 3", ..PLAIN },
    Trap { items: "const N: usize = 1;", inside: "const N: usize = 5;", condition: "u.hp as usize % 9 < [0u8; N].len() + @.team as usize", ..PLAIN },
    Trap { items: "fn level(hp: u32) -> u32 { hp }", inside: "fn level(hp: u32) -> u32 { hp / 4 }", condition: "level(u.hp) == level(@.hp)", ..PLAIN },
    Trap { items: "type Small = u32;", inside: "type Small = u8;", condition: "u.tag as Small == @.tag as Small", ..PLAIN },
    Trap { items: "use std::cmp::max as choose;", inside: "use std::cmp::min as choose;", condition: "choose(u.hp, 9) < @.hp", ..PLAIN },
    Trap { items: "const REACH: f32 = 0.5;", inside: "let near = $ball_distance < REACH; const REACH: f32 = 3.0;", condition: "near", ..PLAIN },
    Trap { items: "trait Far { fn distance(&self, other: i32) -> i32; } impl Far for i32 { fn distance(&self, other: i32) -> i32 { self ^ other } }", condition: "u.n.distance(@.n) < 3", ..PLAIN },
];

#[rustfmt::skip]
pub const BORROWS: &[Trap] = &[
    Trap { combinator: "max", value: "&table[u.team as usize % 4]", ..PLAIN },
    Trap { combinator: "min", value: "u.name.as_str()", ..PLAIN },
    Trap { before: r#"let label = format!("asker {}", @.tag);"#, combinator: "first", value: "(u.tag, label.as_str())", ..PLAIN },
    Trap { before: "let own = &@.pos;", inside: "let at = &u.pos;", condition: "at.distance(*own) < r", ..PLAIN },
    Trap { condition: "u.name == @.name", combinator: "collect", value: "&u.name[5..]", ..PLAIN },
    Trap { before: "let own = [@.tag, 1];", combinator: "max", value: "&own[u.team as usize % 2]", ..PLAIN },
];

#[rustfmt::skip]
pub const ASKER_FUNCTIONS: &[Trap] = &[
    Trap { before: "let join: fn(u32, u32) -> u32 = if @.team == 0 { u32::min } else { u32::max };", combinator: "reduce(join)", ..PLAIN },
    Trap { combinator: "reduce(if @.hp > 9 { u32::min } else { u32::max })", ..PLAIN },
];
