//! Balls on a torus. Scenes reach far outside it, and radii beyond half its size.

use sgl::Torus;

macro_rules! in_float_spaces {
    ($($space:ident)*) => {$(
        mod $space {
            use super::Torus;

            shapes! { $space, |self, u|
                distance(torus: Torus<V2> = Torus::new(V2::new(70.0, 9.0))) [ball] =>
                    torus.distance(self.flat, u.flat) < self.r;
                distance_squared_3d(torus: Torus<V3> = Torus::new(V3::new(50.3, 61.0, 8.0))) [ball] =>
                    torus.distance_squared(u.pos, self.pos) <= self.r * self.r;
            }
        }
    )*};
}
in_float_spaces!(single double);

shapes! { single, |self, u|
    offset_length(torus: Torus<V2> = Torus::new(V2::splat(80.0))) [ball] {
        let offset = torus.offset(self.flat, u.flat);
    } => u != self && offset.length() <= self.r;
    skipped(torus: Torus<V2> = Torus::new(V2::splat(100.9))) [ball] {
        if torus.distance(self.flat, u.flat) >= self.r {
            continue;
        }
    };
}

shapes! { int, |self, u|
    integers(torus: Torus<V2> = Torus::new(V2::new(90, 7))) [ball] =>
        torus.distance_squared(self.flat, u.flat) <= self.r * self.r;
    integers_3d(torus: Torus<V3> = Torus::new(V3::new(64, 51, 2))) [ball] =>
        torus.offset(self.pos, u.pos).length_squared() < self.r * self.r;
}
