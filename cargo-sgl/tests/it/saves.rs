//! `cargo sgl show` and `cargo sgl diff`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sgl::glam::Vec2;
use sgl::{Id, World};

use crate::support::Folder;

#[derive(Clone, Serialize, Deserialize)]
enum Order {
    Rest,
    Follow { leader: Id<Ship> },
}

#[sgl::entity]
#[derive(Serialize, Deserialize)]
struct Ship {
    pos: Vec2,
    range: f32,
    order: Order,
    cargo: BTreeMap<(u8, u8), String>,
}

fn fleet() -> World {
    let mut world = World::with_seed(7);
    let cargo = BTreeMap::from([((1, 2), "tea".to_owned())]);
    let leader = world.spawn(Ship {
        pos: Vec2::X,
        range: 0.1,
        order: Order::Rest,
        cargo,
    });
    world.spawn(Ship {
        pos: Vec2::Y,
        range: f32::INFINITY,
        order: Order::Follow { leader },
        cargo: BTreeMap::new(),
    });
    world
}

fn save(world: &World) -> Vec<u8> {
    world.save_with_version::<(Ship,)>(3).unwrap()
}

#[test]
fn show_prints_json() {
    let folder = Folder::new();
    folder.write("a.sav", save(&fleet()));
    let shown: Value = serde_json::from_str(&folder.sgl(&["show", "a.sav"]).fine()).unwrap();
    let rows = json!([
        { "id": 1, "state": { "pos": [1.0, 0.0], "range": 0.1, "order": "Rest", "cargo": { "[1,2]": "tea" } } },
        { "id": 2, "state": { "pos": [0.0, 1.0], "range": "inf", "order": { "Follow": { "leader": 1 } }, "cargo": {} } },
    ]);
    let expected = json!({
        "game_version": 3, "seed": 7, "ticks": 0, "forced_strategy": null,
        "entities": { "Ship": { "next_id": 3, "rows": rows } },
    });
    assert_eq!(shown, expected);
}

#[test]
fn diff_prints_what_the_world_would_and_exits_with_1() {
    let (folder, ours, mut theirs) = (Folder::new(), fleet(), fleet());
    theirs.columns_mut::<Ship>().range[0] = 0.5;
    folder.write("a.sav", save(&ours));
    folder.write("b.sav", save(&theirs));
    assert_eq!(folder.sgl(&["diff", "a.sav", "a.sav"]).fine(), "");
    let ended = folder.sgl(&["diff", "a.sav", "b.sav"]);
    assert_eq!(
        (ended.status, &*ended.output),
        (1, "Ship#1.range: 0.1 vs 0.5\n")
    );
    assert_eq!(
        ended.output.trim_end(),
        ours.diff::<(Ship,)>(&theirs).unwrap()[0].to_string()
    );
}

#[test]
fn a_bad_file_is_refused_by_name_with_its_cause() {
    let (folder, sound) = (Folder::new(), save(&fleet()));
    let mut flipped = sound.clone();
    flipped[40] ^= 1;
    folder.write("sound.sav", &sound);
    for (file, bytes) in [
        ("flipped.sav", &flipped[..]),
        ("short.sav", &sound[..40]),
        ("text.sav", b"no save"),
    ] {
        folder.write(file, bytes);
        let cause = World::load::<(Ship,)>(bytes).unwrap_err();
        for command in [
            &["show", file][..],
            &["diff", file, "sound.sav"],
            &["diff", "sound.sav", file],
        ] {
            let ended = folder.sgl(command);
            assert_eq!((ended.status, &*ended.output), (2, ""));
            assert_eq!(ended.errors, format!("error: {file}: {cause}\n"));
        }
    }
    let ended = folder.sgl(&["diff", "sound.sav", "missing.sav"]);
    assert!(
        ended.status == 2 && ended.errors.contains("missing.sav"),
        "{ended:?}"
    );
}
