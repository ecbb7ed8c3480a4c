//! A frame in phases: sgl ticks before animation, after animation and after rapier's step, on a
//! fixed timestep that is independent of the frame rate.

mod animation;
pub mod game;

use std::time::Duration;

use rapier2d::math::Vector;
use rapier2d::prelude::{ColliderBuilder, ColliderHandle, PhysicsWorld, RigidBodyBuilder};
use sgl::{Id, World};

use crate::game::{Contact, Out, RADIUS, Wrestler};

pub const TIMESTEP: Duration = Duration::from_millis(20);

/// After a stall the game slows down, instead of falling ever further behind as it catches up.
const LONGEST_FRAME: Duration = Duration::from_millis(250);

pub struct Bout {
    pub world: World,
    pub physics: PhysicsWorld,
    /// Real time that has passed but is not simulated yet; less than a step between frames.
    accumulator: Duration,
}

impl Bout {
    pub fn new(seed: u64) -> Self {
        let mut physics = PhysicsWorld::new();
        physics.gravity = Vector::ZERO;
        physics.integration_parameters.dt = TIMESTEP.as_secs_f32();
        Self {
            world: World::with_seed(seed),
            physics,
            accumulator: Duration::ZERO,
        }
    }

    /// Two lines of `per_team` wrestlers that face each other.
    pub fn lined_up(seed: u64, per_team: u8) -> Self {
        let mut bout = Self::new(seed);
        for place in 0..per_team {
            let y = (f32::from(place) - f32::from(per_team - 1) / 2.0) * 1.2;
            bout.enter(0, Vector::new(-3.0, y));
            bout.enter(1, Vector::new(3.0, y + 0.3));
        }
        bout
    }

    /// Each half of a wrestler names the other: sgl keeps the body's handle, and rapier the id.
    pub fn enter(&mut self, team: u8, pos: Vector) -> Id<Wrestler> {
        let body = RigidBodyBuilder::dynamic().translation(pos);
        let body = self.physics.insert_body(body.linear_damping(0.5));
        let id = self.world.spawn(Wrestler {
            team,
            body,
            pos,
            previous_pos: pos,
            facing: Vector::ZERO,
            swing: None,
            hand: None,
            force: Vector::ZERO,
            fatigue: 0.0,
        });
        let collider = ColliderBuilder::ball(RADIUS).mass(1.0);
        let collider = collider.user_data(id.to_bits().into());
        self.physics.insert_collider(collider, Some(body));
        id
    }

    /// Runs as many steps as fit into the time that has passed.
    pub fn frame(&mut self, elapsed: Duration) {
        self.accumulator += elapsed.min(LONGEST_FRAME);
        while self.accumulator >= TIMESTEP {
            self.accumulator -= TIMESTEP;
            self.step();
        }
    }

    /// Where to draw each wrestler: between the last two steps, so that motion is smooth.
    pub fn drawn(&self) -> impl Iterator<Item = (u8, Vector)> {
        let blend = self.accumulator.div_duration_f32(TIMESTEP);
        let wrestlers = self.world.iter::<Wrestler>();
        wrestlers.map(move |it| (it.team, it.previous_pos.lerp(it.pos, blend)))
    }

    fn step(&mut self) {
        self.world.tick((game::size_up(), game::wind_up()));
        animation::animate(&mut self.world, TIMESTEP.as_secs_f32());
        self.world.tick((game::shove(), game::keep_force()));
        let contacts = self.step_physics();
        let outcome = self.world.tick((game::collide(&contacts), game::referee()));
        for Out(body) in outcome.events() {
            self.physics.remove_body(*body);
        }
    }

    /// Forces go to rapier; positions and contacts come back.
    fn step_physics(&mut self) -> Vec<Contact> {
        for wrestler in self.world.iter::<Wrestler>() {
            let body = &mut self.physics.bodies[wrestler.body];
            body.reset_forces(false);
            body.add_force(wrestler.force, true);
        }
        self.physics.step();
        for wrestler in self.world.iter_mut::<Wrestler>() {
            *wrestler.previous_pos = *wrestler.pos;
            *wrestler.pos = self.physics.bodies[*wrestler.body].translation();
        }

        let id = |it: ColliderHandle| Id::from_bits(self.physics.colliders[it].user_data as u64);
        let pairs = self.physics.contact_pairs();
        pairs
            .filter(|pair| pair.has_any_active_contact())
            .filter_map(|pair| {
                Some(Contact {
                    between: [id(pair.collider1)?, id(pair.collider2)?],
                    impulse: pair.total_impulse_magnitude(),
                })
            })
            .collect()
    }
}
