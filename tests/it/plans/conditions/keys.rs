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
