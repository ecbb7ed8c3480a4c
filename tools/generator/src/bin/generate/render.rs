//! A script as a Rust module, with its loop written once in `sgl!` and once as plain Rust.

use crate::script::{Script, Source, Statement, Target};

const PARAMETERS: &str = "r: f32, k: i32, table: [u64; 4], map: Torus<Vec2>";
const ARGUMENTS: &str = "r, k, table, map";

pub fn module(script: &Script) -> String {
    let Script {
        items,
        block_items,
        before,
        must_run,
        ..
    } = script;
    let asker = if script.is_in_action { "asker" } else { "self" };
    let results = script
        .accumulators
        .iter()
        .enumerate()
        .map(|(at, accumulator)| {
            if accumulator.is_long {
                format!("model::digest(&a{at}), ")
            } else {
                format!("a{at}, ")
            }
        });
    let record = format!("record(@.tag, &({}))", results.collect::<String>());
    let in_sgl = format!(
        "{before}\n{}\n        world.emit({record});",
        sgl_loop(script)
    )
    .replace('@', asker);
    let in_rust = format!(
        "{before}\n{}\n    output.records.push({record});",
        plain_loop(script)
    )
    .replace('@', "asker");
    let steps = if script.is_in_action {
        format!(
            "action act(asker: Ref<'_, Unit>, {PARAMETERS}) {{\n        {in_sgl}\n    }}\n    script step({PARAMETERS}) for Unit {{ do act(self, {ARGUMENTS}); }}"
        )
    } else {
        format!("script step({PARAMETERS}) for Unit {{\n        {in_sgl}\n    }}")
    };
    let must_run: String = must_run
        .iter()
        .map(|strategy| format!("Strategy::{strategy:?}, "))
        .collect();
    format!(
        "use harness::{{Case, Kind, Parameters, Rock, Unit, model, record}};
use sgl::glam::Vec2;
use sgl::{{Ref, Strategy, Torus}};

{items}

sgl::sgl! {{
    {block_items}
    {steps}
}}

fn plain<'w>(asker: Ref<'w, Unit>, units: &[Ref<'w, Unit>], rocks: &[Ref<'w, Rock>], parameters: Parameters, output: &mut model::Output) {{
    let Parameters {{ {ARGUMENTS} }} = parameters;
    {in_rust}
}}

pub const CASE: Case = Case {{
    script: |Parameters {{ {ARGUMENTS} }}| Box::new(step({ARGUMENTS})),
    model: plain,
    must_run: &[{must_run}],
}};
"
    )
}

fn body(
    script: &Script,
    send: impl Fn(&Target, &str, Option<&str>) -> String,
    emit: &str,
) -> String {
    let line = |statement: &Statement| match statement {
        Statement::Rust(text) => text.clone(),
        Statement::Send { target, value, key } => send(target, value, key.as_deref()),
        Statement::EmitPair => format!("{emit}((@.tag, u.tag));"),
    };
    let lines = script.body.iter().map(line).filter(|line| !line.is_empty());
    lines.map(|line| format!("            {line}\n")).collect()
}

fn sgl_loop(script: &Script) -> String {
    let send = |target: &Target, value: &str, key: Option<&str>| {
        let key = key.map(|key| format!(" by {key}")).unwrap_or_default();
        match target {
            Target::Accumulator(at) => format!("a{at} <- {value}{key};"),
            Target::Effect { entity, effect } => format!("{entity}.{effect} <- {value}{key};"),
        }
    };
    let accumulators = script.accumulators.iter().enumerate();
    let accumulators: Vec<_> = accumulators
        .map(|(at, it)| format!("a{at} with {}", it.combinator))
        .collect();
    let header = match accumulators.is_empty() {
        true => "for".to_owned(),
        false => format!("accum {} over", accumulators.join(", ")),
    };
    let source = match script.source {
        Source::Units => "Unit",
        Source::Rocks => "Rock",
        Source::Both => "(Unit, Rock)",
    };
    format!(
        "        {header} u in {source} {{\n{}        }}",
        body(script, send, "world.emit")
    )
}

fn plain_loop(script: &Script) -> String {
    let send = |target: &Target, value: &str, key: Option<&str>| {
        let call = match key {
            Some(key) => format!("send_by({value}, {key})"),
            None => format!("send({value})"),
        };
        match target {
            Target::Accumulator(at) => format!("a{at}.{call};"),
            Target::Effect { entity, effect } => {
                format!("output.effects[{entity}.tag as usize].{effect}.{call};")
            }
        }
    };
    let body = body(script, send, "output.pairs.push");
    let sources: &[&str] = match script.source {
        Source::Units => &["units"],
        Source::Rocks => &["rocks"],
        Source::Both => &["units", "rocks"],
    };
    let mut text = String::new();
    for (at, accumulator) in script.accumulators.iter().enumerate() {
        let call = if accumulator.combinator.ends_with(')') {
            ""
        } else {
            "()"
        };
        text += &format!(
            "    let mut a{at} = model::{}{call};\n",
            accumulator.combinator
        );
    }
    for source in sources {
        text += &format!("    for &u in {source} {{\n{body}    }}\n");
    }
    for at in 0..script.accumulators.len() {
        text += &format!("    let a{at} = a{at}.result();\n");
    }
    text
}
