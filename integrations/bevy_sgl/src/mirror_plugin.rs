//! The systems that spawn, move and despawn the mirrors of one type.

use std::any::type_name;
use std::sync::Arc;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;
use sgl::{Id, Viewable};

use crate::mirror::Slot;
use crate::motions::Motions;
use crate::simulation::Continuity;
use crate::{Mirror, Mirrors, Pose, SglSystems, Simulation, require_plugin};

/// Keeps a Bevy entity with a [`Mirror<E>`] and a [`Transform`] for each entity of the type or
/// group `E`. Add one for each `E`.
pub struct MirrorPlugin<E: Viewable, F> {
    pose_of: F,
    furnish: Furnish<E>,
    snap_distance: Option<f32>,
}

/// Gives a new mirror its components.
type Furnish<E> = Arc<dyn Fn(&mut World, Entity, Id<E>, Slot) + Send + Sync>;

impl<E: Viewable, P: Pose, F: Fn(sgl::Ref<'_, E>) -> P> MirrorPlugin<E, F> {
    /// Each mirror follows the [`Pose`] that `pose_of` gives for its entity.
    pub fn new(pose_of: F) -> Self {
        Self {
            pose_of,
            furnish: furnish_with(|_, _| ()),
            snap_distance: None,
        }
    }

    /// Puts a bundle on each new mirror. It is made from the sgl entity and Bevy's world, which has
    /// your assets. If it has a [`Transform`], the parts that the pose does not set stay.
    #[must_use]
    pub fn with_bundle<B: Bundle>(
        mut self,
        bundle_of: impl Fn(sgl::Ref<'_, E>, &World) -> B + Send + Sync + 'static,
    ) -> Self {
        self.furnish = furnish_with(bundle_of);
        self
    }

    /// Does not interpolate a move of more than `distance` in one step, such as a teleport or the
    /// way around a wrapping world.
    #[must_use]
    pub fn snap_beyond(mut self, distance: f32) -> Self {
        self.snap_distance = Some(distance);
        self
    }
}

fn furnish_with<E: Viewable, B: Bundle>(
    bundle_of: impl Fn(sgl::Ref<'_, E>, &World) -> B + Send + Sync + 'static,
) -> Furnish<E> {
    Arc::new(move |world, entity, id, slot| {
        // An observer of an earlier mirror may have despawned this entity. The next sync sees that.
        let simulation = world.get_resource::<Simulation>();
        let found = simulation.and_then(|it| it.get(id));
        if let Some(bundle) = found.map(|it| bundle_of(it, world)) {
            world
                .entity_mut(entity)
                .insert((Mirror { id }, slot, bundle));
        }
    })
}

impl<E, P, F> Plugin for MirrorPlugin<E, F>
where
    E: Viewable,
    P: Pose,
    F: Fn(sgl::Ref<'_, E>) -> P + Clone + Send + Sync + 'static,
{
    fn build(&self, app: &mut App) {
        require_plugin(app, "a `MirrorPlugin`");
        let follower = Follower::<E, P, F> {
            plugin: Self {
                pose_of: self.pose_of.clone(),
                furnish: self.furnish.clone(),
                snap_distance: self.snap_distance,
            },
            motions: Motions::new(),
        };
        let after_step = Follower::<E, P, F>::sync::<true>.in_set(SglSystems::Sync);
        let after_loop = (
            Follower::<E, P, F>::sync::<false>.in_set(SglSystems::Sync),
            Follower::<E, P, F>::interpolate.in_set(SglSystems::Interpolate),
        );
        app.init_resource::<Mirrors<E>>()
            .insert_resource(follower)
            .add_systems(FixedPostUpdate, after_step)
            .add_systems(RunFixedMainLoop, after_loop);
    }

    /// Leaves out the closure's type, so that Bevy refuses a second plugin for `E`.
    fn name(&self) -> &str {
        type_name::<Mirrors<E>>()
    }
}

#[derive(Resource)]
struct Follower<E: Viewable, P: Pose, F: Send + Sync + 'static> {
    plugin: MirrorPlugin<E, F>,
    motions: Motions<P>,
}

impl<E, P, F> Follower<E, P, F>
where
    E: Viewable,
    P: Pose,
    F: Fn(sgl::Ref<'_, E>) -> P + Send + Sync + 'static,
{
    /// After a fixed step each motion goes on from where it ended. Otherwise only its end moves.
    fn sync<const AFTER_STEP: bool>(
        mut follower: ResMut<Self>,
        mut mirrors: ResMut<Mirrors<E>>,
        simulation: Option<Res<Simulation>>,
        mut commands: Commands,
    ) {
        let Some(simulation) = simulation else {
            return mirrors.retain(&mut commands, |_| false);
        };
        if !AFTER_STEP && !simulation.has_changed() {
            return;
        }
        let continuity = simulation.continuity();
        let was_rewound = !matches!(continuity, Continuity::Unbroken);
        if was_rewound {
            mirrors.retain(&mut commands, |id| continuity.keeps(id));
        }

        let Self { plugin, motions } = &mut *follower;
        if AFTER_STEP {
            motions.go_on();
        }
        let newcomers =
            mirrors.match_up(&simulation, &mut commands, motions.ends(), &plugin.pose_of);
        if was_rewound && !AFTER_STEP {
            motions.snap_all();
        } else if let Some(distance) = plugin.snap_distance {
            motions.snap_beyond(distance);
        }
        if !newcomers.is_empty() {
            follower.welcome(&newcomers, &mut mirrors, &mut commands);
        }
    }

    fn welcome(
        &mut self,
        newcomers: &[sgl::Ref<'_, E>],
        mirrors: &mut Mirrors<E>,
        commands: &mut Commands,
    ) {
        let mut added = Vec::with_capacity(newcomers.len());
        for &newcomer in newcomers {
            let (id, entity) = (sgl::Ref::id(&newcomer), commands.spawn_empty().id());
            let (slot, pose) = (mirrors.add(id, entity), (self.plugin.pose_of)(newcomer));
            self.motions.rest_at(slot, pose);
            added.push((entity, id, slot, pose));
        }
        mirrors.sort(added.len());
        let furnish = self.plugin.furnish.clone();
        commands.queue(move |world: &mut World| {
            for (entity, id, slot, pose) in added {
                furnish(world, entity, id, slot);
                if let Some(mut transform) = world.get_mut::<Transform>(entity) {
                    pose.apply(&mut transform);
                }
            }
        });
    }

    fn interpolate(
        follower: Res<Self>,
        time: Res<Time<Fixed>>,
        mut mirrors: Query<(&Slot, &mut Transform), With<Mirror<E>>>,
    ) {
        let (motions, fraction) = (&follower.motions, time.overstep_fraction());
        let tables = mirrors.contiguous_iter_mut();
        for (slots, mut transforms) in tables.expect("these components are stored in tables") {
            let mut start = 0;
            while start < slots.len() {
                let rest = &mut transforms.bypass_change_detection()[start..];
                let end = start + motions.move_run(rest, &slots[start..], fraction);
                if end > start {
                    let moved = start as u32..end as u32;
                    transforms.reborrow().slice(moved).mark_all_as_changed();
                }
                start = end + 1;
            }
        }
    }
}
