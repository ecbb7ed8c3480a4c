//! Balls in two and three dimensions, with the asker's radius or the element's own reach.

macro_rules! in_float_spaces {
    ($($space:ident)*) => {$(
        mod $space {
            shapes! { $space, |self, u|
                distance [ball] => self.flat.distance(u.flat) < self.r;
                distance_squared_3d [ball] => u.pos.distance_squared(self.pos) <= self.r * self.r;
                length_3d_reversed [ball] => self.r >= (u.pos - self.pos).length();
                by_hand [ball] {
                    let dx = u.x - self.x;
                    let dy = u.y - self.y;
                } => dx * dx + dy * dy < self.r * self.r;
                skipped [ball] { if self.flat.distance(u.flat) >= self.r { continue; } };
                own_reach [ball] => self.flat.distance(u.flat) < u.reach;
                both_reaches_3d [ball] => self.pos.distance(u.pos) <= self.r + u.reach;
            }
        }
    )*};
}
in_float_spaces!(single double);

mod int {
    shapes! { int, |self, u|
        distance_squared [ball] => self.flat.distance_squared(u.flat) <= self.r * self.r;
        length_squared_3d [ball] => (u.pos - self.pos).length_squared() < self.r * self.r;
        by_hand [ball] {
            let dx = u.x - self.x;
            let dy = u.y - self.y;
        } => dx * dx + dy * dy <= self.r * self.r;
        own_reach [ball] => self.flat.distance_squared(u.flat) <= u.reach * u.reach;
    }
}

mod long {
    shapes! { long, |self, u|
        distance_squared [ball] => self.flat.distance_squared(u.flat) <= self.r * self.r;
    }
}

mod spellings {
    shapes! { single, |self, u|
        length_squared [ball] => (self.flat - u.flat).length_squared() < self.r * self.r;
        through_lets [ball] {
            let there = u.flat;
            let offset = there - self.flat;
            let distance = offset.length();
            let sight = self.r;
        } => distance <= sight;
        shadowed_lets [ball] {
            let d = u.flat;
            let d = d - self.flat;
            let d = d.length();
        } => d < self.r;
        by_hand_3d [ball] {
            let (dx, dy, dz) = (self.x - u.x, self.y - u.y, self.z - u.z);
        } => dx * dx + dy * dy + dz * dz <= self.r * self.r;
        negated [ball] => !(self.flat.distance_squared(u.flat) > self.r * self.r);
        skipped_unless [ball] { if !(self.flat.distance(u.flat) < self.r) { continue; } };
        parameter_radius(range: f32 = 5.0) [ball] => self.flat.distance(u.flat) <= range;
        computed_point [ball] => (self.flat + V2::X).distance(V2::new(u.y, u.z)) < self.r;
        reach_first_reversed [ball] => u.reach + self.r > u.flat.distance(self.flat);
        reach_skipped [ball] { if self.flat.distance(u.flat) > self.r + u.reach { continue; } };
        two_balls [ball] => self.flat.distance(u.flat) < self.r && self.flat.distance(u.flat) < u.reach;
        with_range [ball] => self.flat.distance(u.flat) < self.r && u.z >= self.z;
        with_key_filter_and_identity [ball] {
            if u == self || u.health > 80 {
                continue;
            }
        } => u.team == self.team && self.flat.distance(u.flat) <= self.r;
        with_other_key [ball] => self.team != u.team && self.pos.distance(u.pos) < self.r + u.reach;
    }
}
