//! Spheres that drift in a cube. Each model works out a force on each.

use super::Plain;
use super::cell_list::CellList;
use fastrand::Rng;
use glam::Vec3;
use harness::sim::Observation;

/// The density of a Lennard-Jones liquid near its triple point, and the usual cutoff.
const DENSITY: f32 = 0.8442;
pub const CUTOFF: f32 = 2.5;
pub const DRIFT: Vec3 = Vec3::splat(0.002);
const LARGEST: f32 = 0.6;
pub const RIPPLE_RANGE: f32 = 2.0;

#[derive(Clone, Copy)]
pub struct Sphere {
    pub pos: Vec3,
    pub radius: f32,
    pub force: Vec3,
}

impl Sphere {
    pub fn observe(&self) -> Observation {
        self.force.extend(self.pos.x).to_array()
    }
}

fn across(size: usize) -> usize {
    // The cells of the wrapped model need a cube of at least three cutoffs.
    ((size as f32).cbrt().ceil() as usize).max(8)
}

pub fn side(size: usize) -> f32 {
    across(size) as f32 / DENSITY.cbrt()
}

/// A shaken lattice, so that no two are very close, in no order.
pub fn scene(size: usize) -> Vec<Sphere> {
    let (across, rng) = (across(size), &mut Rng::with_seed(1));
    let sphere = |n: usize| {
        let cell = [n % across, n / across % across, n / across / across];
        Sphere {
            pos: Vec3::from(cell.map(|at| at as f32 + 0.4 + 0.2 * rng.f32())) / DENSITY.cbrt(),
            radius: LARGEST - 0.2 * rng.f32(),
            force: Vec3::ZERO,
        }
    };
    let mut spheres: Vec<_> = (0..size).map(sphere).collect();
    rng.shuffle(&mut spheres);
    spheres
}

/// The force over the distance, from the square of that.
#[inline]
pub fn lennard_jones_force(squared: f32) -> f32 {
    let inverse = squared.recip();
    let sixth = inverse * inverse * inverse;
    48.0 * sixth * (sixth - 0.5) * inverse
}

fn plain(size: usize, step: fn(&mut Vec<Sphere>)) -> Plain<Vec<Sphere>> {
    Plain {
        state: scene(size),
        step,
        observe: |spheres| spheres.iter().map(Sphere::observe).collect(),
    }
}

/// Sorts them into cells, and then lets them drift on with no force.
fn begin_step(spheres: &mut [Sphere], reach: f32) -> CellList<Sphere, 3> {
    let cells = CellList::new(spheres, side(spheres.len()), reach, |it| it.pos.to_array());
    for sphere in spheres {
        (sphere.pos, sphere.force) = (sphere.pos + DRIFT, Vec3::ZERO);
    }
    cells
}

/// Applies `rule` once to each pair within `reach`, and its opposite to the second of them.
#[inline]
fn step(spheres: &mut [Sphere], reach: f32, rule: impl Fn(&Sphere, &Sphere) -> Option<Vec3>) {
    let cells = begin_step(spheres, reach);
    for (at, (own, sphere)) in cells.items.iter().enumerate() {
        cells.near(sphere.pos.to_array(), at + 1, |index, other| {
            if let Some(force) = rule(sphere, other) {
                spheres[*own as usize].force += force;
                spheres[index as usize].force -= force;
            }
        });
    }
}

pub fn contacts(size: usize) -> Plain<Vec<Sphere>> {
    plain(size, |spheres| {
        step(spheres, 2.0 * LARGEST, |own, other| {
            let (away, least) = (own.pos - other.pos, own.radius + other.radius);
            (away.length_squared() < least * least).then(|| away * (least / away.length() - 1.0))
        });
    })
}

pub fn ripples(size: usize) -> Plain<Vec<Sphere>> {
    plain(size, |spheres| {
        step(spheres, RIPPLE_RANGE, |own, other| {
            let away = own.pos - other.pos;
            (away.length_squared() < RIPPLE_RANGE * RIPPLE_RANGE).then(|| {
                let distance = away.length();
                away / distance * (distance / RIPPLE_RANGE * std::f32::consts::TAU).sin()
            })
        });
    })
}

pub fn lennard_jones(size: usize) -> Plain<Vec<Sphere>> {
    plain(size, |spheres| {
        let side = side(spheres.len());
        spheres
            .iter_mut()
            .for_each(|it| it.pos = it.pos.rem_euclid(Vec3::splat(side)));
        let cells = begin_step(spheres, CUTOFF);
        let across = cells.across as i32;
        for number in 0..across.pow(3) {
            let home = [
                number % across,
                number / across % across,
                number / across / across,
            ];
            let own_run = cells.run_of(home.map(|at| at as usize));
            // Its own cell, and one of each two opposite neighbours.
            for way in 13..27 {
                let steps = [way % 3 - 1, way / 3 % 3 - 1, way / 9 - 1];
                let cell = [0, 1, 2].map(|axis| home[axis] + steps[axis]);
                let shift = Vec3::from(cell.map(|at| at.div_euclid(across) as f32 * side));
                let run = cells.run_of(cell.map(|at| at.rem_euclid(across) as usize));
                for at in own_run.clone() {
                    let (own, sphere) = &cells.items[at];
                    let (first, mut total) =
                        (if way == 13 { at + 1 } else { run.start }, Vec3::ZERO);
                    for (index, other) in &cells.items[first..run.end] {
                        let away = sphere.pos - shift - other.pos;
                        if away.length_squared() < CUTOFF * CUTOFF {
                            let force = away * lennard_jones_force(away.length_squared());
                            total += force;
                            spheres[*index as usize].force -= force;
                        }
                    }
                    spheres[*own as usize].force += total;
                }
            }
        }
    })
}
