//! Ranges in one to three dimensions.

macro_rules! in_every_space {
    ($($space:ident)*) => {$(
        mod $space {
            shapes! { $space, |self, u|
                at_least [range] => u.x >= self.x;
                abs_inclusive [range] => (u.x - self.x).abs() <= self.r;
                contains [range] => (self.left..self.right).contains(&u.x);
                square [range] => (u.flat - self.flat).abs().max_element() < self.r;
                cube_reversed [range] => self.r >= (self.pos - u.pos).abs().max_element();
                skipped [range] {
                    if (self.x - u.x).abs() > self.r || (self.y - u.y).abs() >= self.r {
                        continue;
                    }
                };
            }
        }
    )*};
}
in_every_space!(single double int);

mod long {
    shapes! { long, |self, u|
        between [range] => u.x > self.left && u.x <= self.right;
        square [range] => (u.flat - self.flat).abs().max_element() <= self.r;
    }
}

mod spellings {
    shapes! { single, |self, u|
        below_reversed [range] => self.x > u.x;
        between [range] => self.left < u.x && self.right >= u.x;
        contains_inclusive [range] => (self.left..=self.right).contains(&u.x);
        components [range] => (u.flat.x - self.x).abs() < self.r && (u.flat.y - self.y).abs() < self.reach;
        three_axes [range] => (u.x - self.x).abs() < self.r && u.y <= self.y && u.z > self.z;
        through_lets [range] {
            let dx = u.x - self.x;
            let gap = dx.abs();
            let near = gap <= self.r;
        } => near;
        negated [range] => !(u.x < self.left) && !(u.x >= self.right);
        not_outside [range] { if !(self.left..self.right).contains(&u.x) { continue; } };
        computed_coordinate(scale: f32 = 0.5) [range] => (u.x * scale + u.y - self.x).abs() < self.r;
        overlapping_intervals [range] => u.left <= self.right && u.right >= self.left;
        small_unsigned [range] => u.health < self.health;
        mixed_coordinate_types [range] => u.health >= self.health && (u.x - self.x).abs() < self.r;
        with_key_filter_and_identity [range] =>
            u != self && u.team != self.team && u.health < 70 && (u.flat - self.flat).abs().max_element() <= self.r;
    }
}
