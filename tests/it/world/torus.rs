//! The wrapping space by itself.

use sgl::Torus;
use sgl::glam::{DVec2, DVec3, IVec2, IVec3, Vec2, Vec3};

use crate::support::{Rng, assert_panics};

macro_rules! takes_the_shortest_way {
    ($($name:ident: $vector:ident of $scalar:ident;)*) => {$(
        #[test]
        fn $name() {
            let rng = &mut Rng::new(1);
            let mut vector = |low, high| $vector::from_array(std::array::from_fn(|_| rng.int(low, high) as $scalar));
            for _ in 0..300 {
                let (size, a, b) = (vector(1, 12), vector(-40, 40), vector(-40, 40));
                let torus = Torus::new(size);
                assert_eq!(torus.wrap(a), a.rem_euclid(size));

                let offset = torus.offset(a, b);
                assert_eq!(torus.wrap(a + offset), torus.wrap(b));
                assert!((offset.abs() + offset.abs()).cmple(size).all(), "{offset} in {size}");
                assert_eq!(torus.distance_squared(a, b), offset.length_squared());
                assert_eq!(torus.distance_squared(a, b), torus.distance_squared(b, a));
            }
        }
    )*};
}

takes_the_shortest_way! {
    vec2: Vec2 of f32;
    vec3: Vec3 of f32;
    dvec2: DVec2 of f64;
    dvec3: DVec3 of f64;
    ivec2: IVec2 of i32;
    ivec3: IVec3 of i32;
}

#[test]
fn distance_crosses_the_seam() {
    assert_eq!(
        Torus::new(Vec2::splat(100.0)).distance(Vec2::new(99.0, 1.0), Vec2::new(2.0, 97.0)),
        5.0
    );
    assert_eq!(
        Torus::new(DVec3::splat(10.0)).distance(DVec3::ZERO, DVec3::new(9.0, 18.0, -8.0)),
        3.0
    );
}

#[test]
fn wrap_never_gives_the_size() {
    for size in [0.1, 1.0, 100.0, 1e30_f32] {
        for x in [
            -1e-9,
            -1e-45,
            -0.0,
            size,
            -size,
            size.next_down(),
            size.next_up(),
            3.0 * size,
            f32::MAX,
            f32::MIN,
        ] {
            let wrapped = Torus::new(Vec2::splat(size)).wrap(Vec2::splat(x)).x;
            assert!(
                (0.0..size).contains(&wrapped),
                "{x} wraps to {wrapped} in {size}"
            );
        }
    }
    assert!((0.0..100.0).contains(&Torus::new(DVec2::splat(100.0)).wrap(DVec2::splat(-1e-30)).x));
}

#[test]
fn integers_wrap_at_their_limits_without_overflow() {
    let torus = Torus::new(IVec2::new(i32::MAX, 10));
    assert_eq!(torus.wrap(IVec2::MIN), IVec2::new(i32::MAX - 1, 2));
    assert_eq!(
        torus.offset(IVec2::MIN, IVec2::MAX),
        IVec2::new(1, torus.offset(IVec2::splat(2), IVec2::splat(7)).y)
    );
}

#[test]
fn a_size_that_is_not_positive_is_refused() {
    for size in [0.0, -1.0, f32::NAN] {
        assert_panics(&["size"], || Torus::new(Vec2::new(1.0, size)));
    }
    assert_panics(&["size"], || Torus::new(IVec3::new(1, 1, 0)));
}

#[test]
fn integer_squares_saturate() {
    let rng = &mut Rng::new(2);
    let sizes = [1, 2, 46_341, 92_681, 92_682, 100_000, 1 << 30, i32::MAX];
    let mut saturated = 0;
    for size in sizes.into_iter().cycle().take(4000) {
        let mut coordinate = || match rng.int(0, 4) {
            0 => [i32::MIN, i32::MAX, size / 2, size - 1][rng.int(0, 3) as usize],
            _ => rng.int(0, 60_000),
        };
        let [a, b] = [(); 2].map(|()| IVec3::new(coordinate(), coordinate(), coordinate()));
        let square = |axis: usize| {
            let way = (i64::from(a[axis]) - i64::from(b[axis])).rem_euclid(size.into());
            way.min(i64::from(size) - way).pow(2)
        };
        let narrow = |exact: i64| i32::try_from(exact).unwrap_or(i32::MAX);
        let flat = Torus::new(IVec2::splat(size)).distance_squared(a.truncate(), b.truncate());
        assert_eq!(flat, narrow(square(0) + square(1)), "{a} to {b} in {size}");
        assert_eq!(
            Torus::new(IVec3::splat(size)).distance_squared(a, b),
            narrow(square(0) + square(1) + square(2)),
            "{a} to {b} in {size}"
        );
        saturated += u32::from(flat == i32::MAX);
    }
    assert!(saturated > 100);
}
