//! A slice through a scene, in which each pixel asks by the parity of a count whether it is inside.

use glam::{DVec2, DVec3};

use super::marks::PixelMark;
use crate::base::Result;
use crate::geometry::scene::Scene;
use crate::rays::Line;
use crate::rays::camera::{Camera, Viewpoint};
use crate::rays::lattice::power_of_two_under;
use crate::tracer::pass::JudgedChunk;

/// The pixels lie on a grid of a power of two, as the points of a voxeliser do.
pub struct SlicePlane {
    middle: DVec3,
    spacing: f64,
}

impl SlicePlane {
    /// It goes through the point that the camera looks at, which by default is along −z.
    pub fn with_camera(
        scene: &Scene,
        viewpoint: &Viewpoint,
        size: [u32; 2],
    ) -> Result<(Self, Camera)> {
        let (centre, radius) = scene.bounding_sphere();
        let look_at = viewpoint.look_at.unwrap_or(centre);
        let viewpoint = Viewpoint {
            eye: viewpoint.eye.or(Some(look_at + DVec3::Z * radius)),
            look_at: Some(look_at),
            ..*viewpoint
        };
        let camera = Camera::new(scene, &viewpoint)?;
        let needs = |(point, radius): (DVec3, f64)| {
            let aside = DVec2::new(
                camera.right.dot(point - look_at),
                camera.up.dot(point - look_at),
            );
            (2.0 * (aside.abs() + radius) / DVec2::from(size.map(f64::from))).max_element()
        };
        let least = scene
            .extremes()
            .map(needs)
            .fold(f32::MIN_POSITIVE.into(), f64::max);
        let spacing = 2.0 * power_of_two_under(least);
        let middle = (look_at / spacing).round() * spacing;
        Ok((Self { middle, spacing }, camera))
    }

    /// From the point that is so many `pixels` right of the middle and above it, straight into the picture.
    pub fn line(&self, camera: &Camera, pixels: DVec2) -> Line {
        let aside = (camera.right * pixels.x + camera.up * pixels.y) * self.spacing;
        (self.middle + aside, camera.forward)
    }
}

/// Whether the tracer puts a ray's origin inside, and its mark if that is wrong.
pub fn side(judged: &JudgedChunk, index: usize) -> (bool, Option<PixelMark>) {
    let is_inside = judged.hits[index]
        .count()
        .is_some_and(|count| count % 2 == 1);
    let mark = if is_inside {
        PixelMark::CalledInside
    } else {
        PixelMark::CalledOutside
    };
    (
        is_inside,
        judged.judgements[index].has_wrong_parity.then_some(mark),
    )
}
