//! Random expressions over an asker and an element, as text.
//!
//! A template's `$name` is replaced by a random expansion of the rule with that name. `@` is the
//! asker, `u` the element, and `r`, `k`, `table` and `map` are the script's parameters.
//!
//! No expression may panic in a release build, or depend on what Rust leaves open: the bits of a
//! NaN, or the sign of a zero that `min` or `max` picks. So `clamp` has constant limits, integer
//! divisors are guarded, and float divisors come from their own rule.

use fastrand::Rng;

struct Rule {
    name: &'static str,
    /// Templates that lead only to smaller rules. They alone are used past the depth limit.
    simple: &'static [&'static str],
    recursive: &'static [&'static str],
}

const fn rule(
    name: &'static str,
    simple: &'static [&'static str],
    recursive: &'static [&'static str],
) -> Rule {
    Rule {
        name,
        simple,
        recursive,
    }
}

const DEPTH_LIMIT: u32 = 3;

#[rustfmt::skip]
const RULES: &[Rule] = &[
    rule("either", &["u", "u", "@"], &[]),
    rule("less", &["<", "<="], &[]),
    rule("order", &["<", "<=", ">", ">="], &[]),
    rule("compare", &["<", "<=", ">", ">=", "==", "!="], &[]),
    rule("constant", &["0.5_f32", "1.0_f32", "2.0_f32", "0.1_f32", "3.0_f32"], &[]),
    rule("axis", &["x", "y"], &[]),

    // Shapes, which need no formula.
    rule("asker_radius", &["r", "$constant", "@.radius", "(r + @.radius)"], &[]),
    rule("ball_distance", &[
        "@.pos.distance(u.pos)", "u.pos.distance_squared(@.pos)", "(u.pos - @.pos).length()",
        "(@.spot - u.spot).length_squared()",
    ], &[]),
    rule("shape", &[
        "$ball_distance $less $asker_radius",
        "$asker_radius > $ball_distance",
        "(u.pos.$axis - @.pos.$axis).abs() $less $asker_radius",
        "(u.pos - @.pos).abs().max_element() $less $asker_radius",
        "(u.pos.x - @.pos.x).abs() <= r && (u.pos.y - @.pos.y).abs() <= r",
        "u.depth $order @.depth",
        "u.n.abs_diff(@.n) $less 2",
        "(@.n..@.n.saturating_add(k)).contains(&u.n)",
        "u.cell == @.cell",
        "u.team == @.team && $ball_distance < r",
        "u.team != @.team && $ball_distance <= r",
    ], &[]),
    rule("filter", &["u.hp > 5", "u.kind != Kind::Tower", "u.goal.is_some()", "u != @"], &[]),

    // Floats.
    rule("offset", &["(u.pos - @.pos)", "(@.pos - u.pos)"], &[
        "($offset + $vector)", "($offset * $size)", "map.offset(@.pos, u.pos)", "$offset.abs()",
        "($offset - ($offset / 20.0).round() * 20.0)",
        "(($offset + 10.0).rem_euclid(Vec2::splat(20.0)) - 10.0)",
        "(u.pos.clamp(Vec2::ZERO, Vec2::splat(15.0)) - @.pos)",
        "(u.pos - (@.pos + @.vel * ((u.pos - @.pos).dot(@.vel) / @.vel.length_squared()).clamp(0.0, 1.0)))",
        "(u.goal.unwrap_or(u.pos) - @.pos)",
    ]),
    rule("vector", &["$either.vel", "Vec2::splat($size)", "Vec2::new($size, 1.0)"], &[
        "($vector * $size)", "($vector - $vector)", "$vector.perp()", "$vector.max($vector)",
    ]),
    rule("gap", &["(u.pos.$axis - @.pos.$axis)", "$offset.$axis", "((u.depth - @.depth) as f32)", "((u.n - @.n) as f32)"], &[
        "($gap + $gap)", "($gap - $size)", "($gap * $size)", "($gap / $divisor)", "(-$gap)",
        "$offset.dot($vector)", "$offset.perp_dot($vector)", "$gap.clamp(-4.0, 9.0)", "$gap.floor()",
        "{ let d = $gap; if d.abs() > 10.0 { d - 20.0 * d.signum() } else { d } }.min(1e9)",
        "{ let d = $gap; if d > 10.0 { d - 20.0 } else if d < -10.0 { d + 20.0 } else { d } }.abs()",
        "($gap * $gap.signum())", "($gap % $divisor)",
    ]),
    rule("distance", &["$ball_distance", "$offset.length()", "$offset.length_squared()", "$gap.abs()", "map.distance(@.pos, u.pos)"], &[
        "$offset.abs().max_element()", "$offset.abs().element_sum()", "$offset.dot($offset)",
        "($distance + $distance)", "$distance.max($distance)", "$distance.min($distance)",
        "($distance - $size)", "($distance * $size)", "($distance / $divisor)", "$distance.sqrt()",
        "($gap.powi(2) + $gap.powi(2))", "$gap.hypot($gap)", "$distance.clamp(0.5, 30.0)",
        "{ let d = $gap.abs(); d.min(20.0 - d) }.abs()",
        "u.pos.distance(@.pos.lerp(@.pos + @.vel, $size.clamp(0.0, 1.0)))",
    ]),
    rule("size", &["r", "$constant", "$either.radius"], &[
        "($size + $size)", "($size * $size)", "($size - $constant)", "($size / $divisor)", "$size.min($size)",
        "$size.max($size)", "$size.sqrt()", "$size.powi(2)", "$either.vel.length()", "(($either.hp % 4) as f32)",
        "(if $filter { $size } else { $size })", "(match u.kind { Kind::Boss => $size, _ => $size })",
    ]),
    rule("divisor", &["$constant", "$either.radius", "(u.radius - @.radius)", "$either.vel.$axis", "$ball_distance"], &[]),

    // Integers.
    rule("steps", &["(u.n - @.n)", "(u.cell.$axis - @.cell.$axis)", "(@.cell - u.cell).$axis"], &[
        "($steps + $steps)", "($steps * $count)", "($steps / 2)", "(-$steps)", "($steps >> 1)", "($steps % 7)",
        "$steps.clamp(-9, 9)", "(($steps + 8).rem_euclid(16) - 8)", "u.n.saturating_sub(@.n)", "u.n.wrapping_sub(@.n)",
        "($steps * $steps)", "(@.n % (u.team as i32 + 2))", "$steps.rem_euclid($either.team as i32 + 5)",
        "($steps - $steps.signum())",
    ]),
    rule("hops", &["$steps.abs()", "(u.cell - @.cell).abs().max_element()", "u.cell.distance_squared(@.cell)"], &[
        "($hops + $hops)", "$hops.max($hops)", "$hops.min($hops)", "($hops - $count)",
        "(u.cell.manhattan_distance(@.cell) as i32)", "(u.cell.chebyshev_distance(@.cell) as i32)",
        "(u.hp.abs_diff(@.hp) as i32)",
        "{ let d = u.cell - @.cell; (d.x.abs() + d.y.abs() + (d.x + d.y).abs()) / 2 }.max(0)",
    ]),
    rule("count", &["k", "2_i32", "($either.team as i32)"], &["($count + $count)", "($count * $count)", "$count.min($either.n)"]),

    // A shape may assume that a difference of integers does not overflow, and a formula may not. The
    // `+ 0` keeps a comparison of hops, or a key, from being a shape.
    rule("near", &[
        "$distance $less $size", "$distance $less $size", "$size > $distance", "$size - $distance > 0.0",
        "$hops + 0 $less $count", "$hops == $count", "$offset.abs().cmplt(Vec2::splat($size)).all()",
        "(u.pos.cmpge(@.pos - $size).all() && u.pos.cmple(@.pos + $size).all())",
        "(-$size..=$size).contains(&$gap)", "!($distance > $size)",
        "({ let (d, f) = ($offset, $vector); (0.0..$size).contains(&d.dot(f)) && d.perp_dot(f).abs() $less $size })",
        "@.vel.rotate($offset).abs().max_element() $less $size", "($size - $distance).max(0.0) > 0.0",
        "u.goal.is_some_and(|goal| goal.distance(@.pos) < $size)",
        "@.goal.is_some_and(|goal| goal.distance(u.pos) < $size)",
    ], &[]),
    rule("division", &[
        "(u.n == 0 || 100 / u.n > $hops + 0)", "(u.n != 0 && 40 / u.n > $hops + 0)", "(@.n != 0 && $hops + 0 < 40 / @.n)",
        "(u.n == @.n || 9 / (u.n - @.n) > 1)", "(u.team > 0 && $hops + 0 < 6 / (u.team as i32))",
        "(match u.n { 0 => false, n => $hops + 0 < 30 / n })", "(if u.hp == 0 { true } else { @.hp % u.hp < 2 })",
        "(u.team >= 4 || table[u.team as usize] as f32 > $distance)",
    ], &[]),
    rule("test", &["$filter", "u.team == @.team", "u.tag > @.tag", "$gap $compare $size", "$steps $compare $count", "$offset.cmpgt($vector).any()", "@.hp > 6"], &[]),
    rule("condition", &["$near", "$near", "$near", "$shape"], &[
        "$condition && $test", "$test && $condition", "($condition || $condition)", "$near && !($condition)",
        "!(!($condition) || $test)", "($near || $test && $near)", "$division && $near",
        "(match u.kind { Kind::Scout => $near, Kind::Tower => $condition, Kind::Boss => false })",
        "(match u.goal { Some(goal) if $test => goal.distance(@.pos) < $size, _ => $near })",
        "(if $test { $near } else { $condition })", "(($near) & ($test))",
    ]),

    // A tuple with a NaN in its second part is left out, as the reference does not order it.
    rule("score", &["(-$distance)", "($size - $distance)", "(u.n - $hops)", "(-$hops, u.tag)"], &[]),
    rule("key", &["$distance", "$distance", "($hops + 0)", "($distance, u.hp)", "($hops + 0, u.tag ^ @.tag)", "(u.team, $hops)", "(-$distance)"], &[]),

    // Floats that are summed are small whole numbers, so that no grouping changes their total.
    rule("element_value", &["u.tag", "1", "(u.hp & 15)", "(u.team as u32)"], &[]),
    rule("value", &["$element_value", "((u.tag ^ @.tag) & 31)", "($distance.min(9.0) as u32)", "(($hops & 7) as u32)"], &[]),
];

/// Expands every `$rule` in `template`.
pub fn expand(template: &str, rng: &mut Rng) -> String {
    expand_at(template, rng, 0)
}

pub fn pick<T: Copy>(choices: &[T], rng: &mut Rng) -> T {
    // Not `usize`, so that a seed means the same on every platform.
    choices[rng.u32(..choices.len() as u32) as usize]
}

fn expand_at(template: &str, rng: &mut Rng, depth: u32) -> String {
    let mut pieces = template.split('$');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let end = piece.find(|letter: char| !letter.is_ascii_lowercase() && letter != '_');
        let (name, rest) = piece.split_at(end.unwrap_or(piece.len()));
        match RULES.iter().find(|rule| rule.name == name) {
            Some(rule)
                if !rule.recursive.is_empty()
                    && depth < DEPTH_LIMIT
                    && rng.u32(..depth + 2) == 0 =>
            {
                text += &expand_at(pick(rule.recursive, rng), rng, depth + 1);
            }
            Some(rule) => text += &expand_at(pick(rule.simple, rng), rng, depth),
            // The `$` of a `macro_rules!` or of a format string.
            None => text += &format!("${name}"),
        }
        text += rest;
    }
    text
}
