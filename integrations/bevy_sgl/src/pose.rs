//! The part of a transform that follows an sgl entity.

use bevy_math::{Isometry2d, Isometry3d, Quat, Vec2, Vec3};
use bevy_transform::components::Transform;

/// What a mirror follows. The rest of its [`Transform`] is left to you, and a smaller pose costs less.
///
/// | Pose | Sets |
/// |---|---|
/// | `Vec2`, Bevy's or sgl's | `x` and `y` of the translation |
/// | `Vec3`, Bevy's or sgl's | The translation |
/// | `Isometry2d` | `x` and `y` of the translation, and the rotation |
/// | `Isometry3d` | The translation and the rotation |
/// | `Transform` | All of it |
pub trait Pose: Copy + PartialEq + Send + Sync + 'static {
    /// The pose at `fraction` of the way to `next`.
    fn blend(self, next: Self, fraction: f32) -> Self;
    /// Where it is.
    fn position(self) -> Vec3;
    /// Writes it into a transform.
    fn apply(self, transform: &mut Transform);
}

macro_rules! vector_poses {
    ($flat:ty, $solid:ty) => {
        impl Pose for $flat {
            #[inline]
            fn blend(self, next: Self, fraction: f32) -> Self {
                self.lerp(next, fraction)
            }

            #[inline]
            fn position(self) -> Vec3 {
                Vec3::new(self.x, self.y, 0.0)
            }

            #[inline]
            fn apply(self, transform: &mut Transform) {
                transform.translation.x = self.x;
                transform.translation.y = self.y;
            }
        }

        impl Pose for $solid {
            #[inline]
            fn blend(self, next: Self, fraction: f32) -> Self {
                self.lerp(next, fraction)
            }

            #[inline]
            fn position(self) -> Vec3 {
                Vec3::new(self.x, self.y, self.z)
            }

            #[inline]
            fn apply(self, transform: &mut Transform) {
                transform.translation = self.position();
            }
        }
    };
}

vector_poses!(Vec2, Vec3);
vector_poses!(sgl::glam::Vec2, sgl::glam::Vec3);

impl Pose for Isometry2d {
    #[inline]
    fn blend(self, next: Self, fraction: f32) -> Self {
        Self::new(
            self.translation.lerp(next.translation, fraction),
            self.rotation.slerp(next.rotation, fraction),
        )
    }

    #[inline]
    fn position(self) -> Vec3 {
        self.translation.position()
    }

    #[inline]
    fn apply(self, transform: &mut Transform) {
        self.translation.apply(transform);
        transform.rotation = Quat::from_rotation_z(self.rotation.as_radians());
    }
}

impl Pose for Isometry3d {
    #[inline]
    fn blend(self, next: Self, fraction: f32) -> Self {
        Self::new(
            self.translation.lerp(next.translation, fraction),
            self.rotation.slerp(next.rotation, fraction),
        )
    }

    #[inline]
    fn position(self) -> Vec3 {
        self.translation.into()
    }

    #[inline]
    fn apply(self, transform: &mut Transform) {
        transform.translation = self.position();
        transform.rotation = self.rotation;
    }
}

impl Pose for Transform {
    #[inline]
    fn blend(self, next: Self, fraction: f32) -> Self {
        Self {
            translation: self.translation.lerp(next.translation, fraction),
            rotation: self.rotation.slerp(next.rotation, fraction),
            scale: self.scale.lerp(next.scale, fraction),
        }
    }

    #[inline]
    fn position(self) -> Vec3 {
        self.translation
    }

    #[inline]
    fn apply(self, transform: &mut Transform) {
        *transform = self;
    }
}
