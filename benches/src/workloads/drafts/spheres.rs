use crate::scripted::Scripted;
use peers::drafts::spheres::{CUTOFF, DRIFT, RIPPLE_RANGE, lennard_jones_force, scene, side};
use sgl::glam::Vec3;
use sgl::{Step, Torus, World, sgl};
use std::f32::consts::TAU;

#[sgl::entity]
struct Sphere {
    pos: Vec3,
    radius: f32,
    felt: Vec3,
    #[effect(sum)]
    force: Vec3,
}

sgl! {
    script collide() for Sphere {
        for other in Sphere {
            let (distance, least) = (self.pos.distance(other.pos), self.radius + other.radius);
            if self.id() < other.id() && distance < least {
                let push = (self.pos - other.pos) * (least / distance - 1.0);
                self.force <- push;
                other.force <- -push;
            }
        }
    }

    script ripple() for Sphere {
        for other in Sphere {
            let away = self.pos - other.pos;
            let distance = away.length();
            if other != self && distance < RIPPLE_RANGE {
                self.force <- away / distance * sgl::math::sin(distance / RIPPLE_RANGE * TAU);
            }
        }
    }

    script attract(cube: Torus<Vec3>) for Sphere {
        for other in Sphere {
            let away = cube.offset(other.pos, self.pos);
            if other != self && away.length_squared() < CUTOFF * CUTOFF {
                self.force <- away * lennard_jones_force(away.length_squared());
            }
        }
    }

    update drift() for Sphere {
        self.felt = self.force;
        self.pos += DRIFT;
    }
}

fn start(size: usize, script: impl Step + Copy + 'static) -> Scripted {
    let mut world = World::new();
    for sphere in scene(size) {
        world.spawn(Sphere {
            pos: sphere.pos,
            radius: sphere.radius,
            felt: sphere.force,
        });
    }
    Scripted::new(
        world,
        move |world| world.tick((script, drift())),
        |world| {
            (world.iter::<Sphere>())
                .map(|it| it.felt.extend(it.pos.x).to_array())
                .collect()
        },
    )
}

pub fn contacts(size: usize) -> Scripted {
    start(size, collide())
}

pub fn ripples(size: usize) -> Scripted {
    start(size, ripple())
}

pub fn lennard_jones(size: usize) -> Scripted {
    start(size, attract(Torus::new(Vec3::splat(side(size)))))
}
