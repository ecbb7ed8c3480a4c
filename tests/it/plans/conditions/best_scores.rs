//! Searches for `min`, `max`, `argmax` and `largest`, against plain loops.

use sgl::{Ref, Strategy, sgl};

use super::coordinate_types::single::*;
use super::scenes::SPREAD;
use crate::support::{SCAN_NEAREST, assert_events, by_id, model, only_loop, tick_by};

/// Each row is `test_name: combinator => value [by key], the model of that combinator;`.
macro_rules! searches {
    (|$me:ident, $u:ident| $(
        $name:ident: $combinator:ident $(($k:literal))? => [$value:expr] $(by [$key:expr])?;
    )*) => {$(
        #[test]
        fn $name() {
            sgl! {
                script search() for Body {
                    accum best with $combinator $(($k))? over $u in Body {
                        if $u != $me {
                            best <- $value $(by $key)?;
                        }
                    }
                    world.emit(format!("{best:?}"));
                }
            }
            trait Model: Sized {
                fn search(self, all: &[Self]) -> String;
            }
            impl Model for Ref<'_, Body> {
                #[allow(unused_parens, reason = "without a key, the value stands alone")]
                fn search($me, all: &[Self]) -> String {
                    let others = all.iter().filter(|&&other| other != $me);
                    let sent = others.map(|$u| ($value $(, $key)?)).collect();
                    format!("{:?}", model::$combinator $(($k))? (sent))
                }
            }
            for stage in STAGES.iter() {
                let all = by_id::<Body>(&stage.world);
                let expected: Vec<_> = all.iter().map(|me| me.search(&all)).collect();
                assert_events(&stage.world, SCAN_NEAREST, search, &expected);
                if stage.name == SPREAD {
                    let outcome = tick_by(&stage.world, Some(Strategy::Nearest), search());
                    let pairs = all.len().pow(2) as u64;
                    assert!(only_loop(&outcome).visited < pairs, "{}", outcome.plan());
                }
            }
        }
    )*};
}

searches! { |self, u|
    least_distance: min => [self.flat.distance(u.flat)];
    least_distance_with_a_tag: min => [(self.flat.distance_squared(u.flat), u.tag)];
    least_gap: min => [self.flat.distance(u.flat) - u.reach];
    deepest_overlap: max => [u.reach + self.r - self.flat.distance(u.flat)];
    best_score: argmax => [u.tag] by [u.reach * 0.5 - self.flat.distance(u.flat)];
    best_three: largest(3) => [u.tag] by [(-self.flat.distance(u.flat), u.health)];
    best_unsigned_score: argmax => [u.tag] by [(200.0 - self.flat.distance(u.flat)) as u8];
}
