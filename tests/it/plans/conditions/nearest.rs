//! The nearest and the k nearest. Ties go to the lowest id, also where only rounding makes them.

use sgl::Torus;

macro_rules! in_float_spaces {
    ($($space:ident)*) => {$(
        mod $space {
            nearest! { $space, |self, u|
                distance SCAN_NEAREST => self.flat.distance(u.flat);
                enemy_3d UP_TO_NEAREST if (u.team != self.team) => u.pos.distance_squared(self.pos);
            }
        }
    )*};
}
in_float_spaces!(single double);

nearest! { single, |self, u|
    other SCAN_NEAREST if (u != self) => (u.flat - self.flat).length_squared();
    in_sight UP_TO_NEAREST { let d = (self.pos - u.pos).length(); } if (d <= self.r && u != self) => d;
    not_out_of_sight UP_TO_NEAREST {
        if self.flat.distance(u.flat) > self.r {
            continue;
        }
    } => self.flat.distance_squared(u.flat);
    by_hand SCAN_NEAREST {
        let dx = u.x - self.x;
        let dy = u.y - self.y;
    } => dx * dx + dy * dy;
    wounded_ally UP_TO_NEAREST if (u.team == self.team && u.health < 30) => self.flat.distance(u.flat);
    any_other_condition SCAN_NEAREST if ((u.tag ^ self.tag).is_multiple_of(7)) => self.flat.distance(u.flat);
    in_a_range UP_TO_NEAREST if (u.z > self.z) => self.flat.distance(u.flat);
    in_its_own_reach UP_TO_NEAREST { let d = self.flat.distance(u.flat); } if (d < u.reach + self.r) => d;
    in_a_ball_elsewhere UP_TO_NEAREST if (u.flat.distance(-self.flat) < self.r) => self.flat.distance(u.flat);
    wrapped(torus: Torus<V2> = Torus::new(V2::new(70.0, 9.0))) SCAN_NEAREST if (u != self) =>
        torus.distance(self.flat, u.flat);
}

nearest! { int, |self, u|
    integers SCAN_NEAREST if (u != self) => self.flat.distance_squared(u.flat);
    integers_wrapped_3d(torus: Torus<V3> = Torus::new(V3::new(30, 7, 50))) UP_TO_NEAREST if (u.team != self.team) =>
        torus.distance_squared(self.pos, u.pos);
}
