//! A save resumes at the wait that it was made at, or does not load.

use serde::{Deserialize, Serialize};
use sgl::{LoadError, World, sgl};

macro_rules! version {
    ($module:ident $body:tt) => {
        mod $module {
            use super::*;

            #[sgl::entity]
            #[derive(Serialize, Deserialize)]
            pub struct Boss {
                pub plan: Fight,
            }

            sgl! {
                #[derive(Serialize, Deserialize)]
                pub behaviour fight() for Boss in plan: Fight $body
            }
        }
    };
}

version!(first {
    let words: Vec<String> = vec!["a".into(), "b".into()];
    for i in 0..2 {
        wait 2 as Talking;
        match i {
            0 => world.emit(words[0].clone()),
            _ => world.emit(words[1].clone()),
        }
    }
    wait 2;
    loop {
        world.emit("end".to_owned());
    }
});

version!(formatted {
    let words: Vec<String> = vec![
        "a".into(),
        "b".into(), // With a comma.
    ];
    for i in 0..2 {
        wait 2 as Talking;
        match i {
            0 => {
                world.emit(words[0].clone());
            }
            _ => world.emit(words[1].clone())
        }
    }
    wait 2;
    loop { world.emit("end".to_owned()) }
});

version!(edited {
    wait 9;
    let words: Vec<String> = Vec::new();
    for i in 0..50 {
        wait until true as Talking;
        world.emit(words[i as usize].to_uppercase());
    }
    wait 2;
    loop {}
});

fn world_after(ticks: usize) -> World {
    let mut world = World::new();
    world.spawn(first::Boss {
        plan: first::Fight::default(),
    });
    (0..ticks).for_each(|_| drop(world.tick(first::fight())));
    world
}

fn save_after(ticks: usize) -> Vec<u8> {
    world_after(ticks).save::<(first::Boss,)>().unwrap()
}

#[test]
fn a_save_at_any_tick_plays_on_and_formatting_does_not_matter() {
    for ticks in 0..9 {
        let (mut world, bytes) = (world_after(ticks), save_after(ticks));
        let mut loaded = World::load::<(formatted::Boss,)>(&bytes).unwrap();
        for _ in 0..8 {
            assert_eq!(
                loaded.checksum::<(formatted::Boss,)>().unwrap(),
                world.checksum::<(first::Boss,)>().unwrap()
            );
            let (ours, theirs) = (world.tick(first::fight()), loaded.tick(formatted::fight()));
            assert_eq!(ours.events::<String>(), theirs.events::<String>());
        }
    }
    let checksum = |ticks| {
        let mut world = world_after(ticks);
        (ticks..2).for_each(|_| drop(world.tick(())));
        world.checksum::<(first::Boss,)>().unwrap()
    };
    assert_ne!(checksum(1), checksum(2), "the count is part of the state");
}

#[test]
fn only_a_named_wait_survives_an_edit() {
    let load = |ticks| World::load::<(edited::Boss,)>(&save_after(ticks));
    assert_eq!(
        load(2).unwrap().tick(edited::fight()).events::<String>(),
        ["A", "B"]
    );
    assert!(load(0).is_ok());
    for ticks in [5, 8] {
        let error = load(ticks).unwrap_err();
        assert!(matches!(error, LoadError::Mismatch { entity: "Boss", .. }));
        let message = error.to_string();
        assert!(
            message.contains("wait") && message.contains("edited"),
            "{message}"
        );
    }
}

/// These names are in saves, so no release may change them.
#[test]
fn the_names_of_waits_are_fixed() {
    let spelt = |ticks| {
        serde_json::to_string(&world_after(ticks).columns::<first::Boss>().plan[0]).unwrap()
    };
    let expected = [
        r#""_Start""#,
        r#"{"Talking":{"_wait":2,"_range1":[0,1,1],"words":["a","b"]}}"#,
        r#"{"_Wait2x30834a89f898923f":{"_wait":2,"words":["a","b"]}}"#,
        r#"{"_Lap1x30834a89f898923f":{"_wait":1,"words":["a","b"]}}"#,
    ];
    assert_eq!([0, 1, 5, 8].map(spelt), expected);
}
