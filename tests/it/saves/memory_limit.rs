//! `memory_limit` against what the allocator sees.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use sgl::{EntityList, LoadError, LoadOptions, World};

type Large = [[u64; 32]; 2];

/// Under a rising limit, every attempt stays within it, and one succeeds before it is far too high.
#[track_caller]
fn stays_within_any_limit<L: EntityList>(file: &[u8]) {
    let attempt = |options: LoadOptions| {
        let mut result = None;
        let counts = allocation_counter::measure(|| result = Some(options.load::<L>(file).err()));
        (result.unwrap(), counts.bytes_max as usize)
    };
    let (error, needed) = attempt(LoadOptions::new());
    assert!(error.is_none() && needed > 20_000, "{error:?} {needed}");
    let mut limit = 8_192;
    loop {
        let (error, used) = attempt(LoadOptions::new().memory_limit(limit));
        assert!(used <= limit, "used {used} of {limit}");
        let Some(error) = error else { return };
        assert_eq!(error, LoadError::OverMemoryLimit);
        assert!(limit < 8 * needed, "refused {needed} under {limit}");
        limit += limit / 2;
    }
}

macro_rules! cases {
    ($($test:ident: $rows:literal of $type:ty = $value:expr;)*) => {$(
        #[test]
        fn $test() {
            #[sgl::entity]
            #[derive(Serialize, Deserialize)]
            struct Holder {
                value: $type,
            }
            let mut world = World::new();
            for _ in 0..$rows {
                world.spawn(Holder { value: $value });
            }
            stays_within_any_limit::<(Holder,)>(&world.save::<(Holder,)>().unwrap());
        }
    )*};
}

cases! {
    many_small_entities: 3_000 of u8 = 1;
    entities_far_larger_than_their_bytes: 600 of Option<Large> = None;
    elements_far_larger_than_their_bytes: 1 of Vec<Option<Large>> = vec![None; 1_025];
    boxes: 1 of Vec<Box<Option<Large>>> = vec![Box::new(None); 500];
    boxes_in_fields: 300 of (u8, Option<Box<Option<Large>>>) = (0, Some(Box::new(None)));
    trees_of_one_entry: 100 of BTreeMap<u8, Option<Large>> = [(0, None)].into();
    a_large_tree: 1 of BTreeSet<u64> = (0..5_000).collect();
    a_hash_map: 1 of HashMap<u16, Option<Large>> = (0..449).map(|key| (key, None)).collect();
    strings: 50 of String = "long".repeat(500);
    untyped_values: 200 of serde_json::Value = serde_json::json!({ "a": [null, {"b": 1}] });
}
