//! Filters and keys.

use std::hash::{Hash, Hasher};

/// A lawful key whose values all have one hash.
#[derive(Clone, PartialEq, Eq)]
struct Colliding(u8);

impl Hash for Colliding {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// Equal whenever the tens are, although the values differ.
#[derive(Clone, Copy, Eq)]
struct Tens(u8);

impl PartialEq for Tens {
    fn eq(&self, other: &Self) -> bool {
        self.0 / 10 == other.0 / 10
    }
}

impl Hash for Tens {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.0 / 10).hash(state);
    }
}

shapes! { int, |self, u|
    filter { let _ = self; } => u.r < u.reach * 3 && u.health < 30;
    filter_of_a_parameter(limit: u8 = 20) { let weak = u.health < limit; } => weak && u != self;
    equal [key] => u.team == self.team;
    equal_reversed [key] => self.health == u.health;
    unequal [key] => u.team != self.team;
    skipped_if_equal [key] { if u.team == self.team { continue; } };
    skipped_if_unequal [key] { if u.team != self.team { continue; } };
    absent_keys [key] => u.team == self.health;
    unequal_to_an_absent_key [key] => u.team != self.health && u.health < 50;
    two_keys [key] => u.health % 4 == self.health % 4 && u.team != self.team;
    two_unequal_keys [key] => u.health % 2 != self.health % 2 && u.team != self.team;
    vector [key] => u.flat / 4 == self.flat / 4;
    tuple [key] => (u.team, u.health > 50) == (self.team, true);
    own_id [key] => u.id() == self.id();
    owned [key] => format!("{}", u.team) == self.team.to_string();
    colliding_hashes [key] => Colliding(u.health / 4) == Colliding(self.health / 4);
    colliding_hashes_unequal [key] => Colliding(u.team) != Colliding(self.team);
    own_equality [key] => Tens(u.health) == Tens(self.health);
    many_unequal_keys_in_a_ball [key] => u.health != self.health && self.flat.distance_squared(u.flat) < self.r * self.r;
}

#[test]
fn loops_over_the_same_fields_agree_whether_or_not_their_keys_can_be_hashed() {
    use crate::support::{Rng, SCAN_PRUNE, assert_events, by_id, world_of};

    #[sgl::entity]
    struct Guard {
        pos: sgl::glam::Vec2,
        post: String,
    }
    sgl::sgl! {
        script count() for Guard {
            accum by_string: u32 with sum over g in Guard {
                if g.post == self.post && g.pos.distance(self.pos) < 3.0 {
                    by_string <- 1;
                }
            }
            accum by_slice: u32 with sum over g in Guard {
                if g.post == self.post.as_str() && g.pos.distance(self.pos) < 4.0 {
                    by_slice <- 1;
                }
            }
            accum again: u32 with sum over g in Guard {
                if g.post == self.post && g.pos.distance(self.pos) < 5.0 {
                    again <- 1;
                }
            }
            world.emit([by_string, by_slice, again]);
        }
    }
    let rng = &mut Rng::new(8);
    let world = world_of((0..300).map(|_| Guard {
        pos: rng.point(30.0),
        post: rng.pick(&["gate", "wall", "keep"]).to_owned(),
    }));
    let all = by_id::<Guard>(&world);
    let count_for = |me: &sgl::Ref<'_, Guard>| {
        [3.0, 4.0, 5.0].map(|range| {
            let mates = all.iter().filter(|g| g.post == me.post);
            mates.filter(|g| g.pos.distance(me.pos) < range).count() as u32
        })
    };
    let expected: Vec<_> = all.iter().map(count_for).collect();
    assert_events(&world, SCAN_PRUNE, count, &expected);
}
