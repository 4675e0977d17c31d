//! A pinhole camera, for `render` and for the ray set `camera`.

use glam::{DVec2, DVec3};

use super::{Line, MakeSampler};
use crate::base::Result;
use crate::base::error::invalid;
use crate::geometry::scene::Scene;

/// Points are drawn anywhere on a square film, so that ray i does not depend on the ray count.
pub(super) const CAMERA: MakeSampler = |truth, _| {
    let camera = Camera::new(truth.scene(), &Viewpoint::default())?;
    Ok(Box::new(move |_, random| {
        camera.line(random.in_cube().truncate()).into()
    }))
};

const DEFAULT_FIELD_OF_VIEW: f64 = 30.0;
/// A room is seen from within, with no space to back away.
const INDOOR_FIELD_OF_VIEW: f64 = 55.0;
/// From the scene towards the default eye: in front, a little to the right and above.
const DEFAULT_BACKWARD: DVec3 = DVec3::new(0.25, 0.35, 1.0);

/// What a user may say about the camera. The rest is chosen to frame the scene.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Viewpoint {
    pub eye: Option<DVec3>,
    pub look_at: Option<DVec3>,
    pub up: Option<DVec3>,
    /// In degrees, across the image's shorter side.
    pub field_of_view: Option<f64>,
}

#[derive(Debug, Clone, Copy)]
pub struct Camera {
    eye: DVec3,
    pub forward: DVec3,
    pub right: DVec3,
    pub up: DVec3,
    /// Half the film's shorter side, at a distance of one.
    half_film: f64,
}

impl Camera {
    /// The point of the film whose line passes through `point`, if that is in front of the eye.
    pub fn on_film(&self, point: DVec3) -> Option<DVec2> {
        let sight = point - self.eye;
        let depth = sight.dot(self.forward);
        let across = DVec2::new(sight.dot(self.right), sight.dot(self.up));
        (depth > 0.0).then(|| across / (depth * self.half_film))
    }

    pub fn new(scene: &Scene, viewpoint: &Viewpoint) -> Result<Self> {
        let viewpoint = match scene.indoors.filter(|_| viewpoint.eye.is_none()) {
            Some(indoors) => Viewpoint {
                eye: Some(indoors.eye),
                look_at: viewpoint.look_at.or(Some(indoors.look_at)),
                field_of_view: viewpoint.field_of_view.or(Some(INDOOR_FIELD_OF_VIEW)),
                ..*viewpoint
            },
            None => *viewpoint,
        };
        let degrees = viewpoint.field_of_view.unwrap_or(DEFAULT_FIELD_OF_VIEW);
        if !(degrees > 0.0 && degrees < 180.0) {
            return Err(invalid!(
                "--fov is between 0 and 180 degrees, not {degrees}"
            ));
        }
        let half_film = libm::tan(degrees.to_radians() / 2.0);
        let (centre, radius) = scene.bounding_sphere();
        let look_at = viewpoint.look_at.unwrap_or(centre);
        let backward = viewpoint.eye.map_or(DEFAULT_BACKWARD, |eye| eye - look_at);
        let forward = -backward
            .try_normalize()
            .ok_or_else(|| invalid!("the camera's eye is at the point it looks at; move --eye"))?;
        let right = match viewpoint.up {
            None => forward.cross(DVec3::Y).normalize_or(DVec3::X),
            Some(up) => forward.cross(up).try_normalize().ok_or_else(|| {
                invalid!("--up is zero or along the line of sight; choose another")
            })?,
        };
        let up = right.cross(forward);
        // Back away until every corner of the geometry is on the film.
        let needs = |(point, size): (DVec3, f64)| {
            let aside = right
                .dot(point - look_at)
                .abs()
                .max(up.dot(point - look_at).abs());
            (aside + size) / half_film - forward.dot(point - look_at)
        };
        let distance = 1.06 * scene.extremes().map(needs).fold(radius, f64::max);
        let eye = viewpoint.eye.unwrap_or(look_at - forward * distance);
        Ok(Self {
            eye,
            forward,
            right,
            up,
            half_film,
        })
    }

    /// The line through a point of the film, whose shorter side runs from −1 to 1.
    pub fn line(&self, film: DVec2) -> Line {
        let aside = (self.right * film.x + self.up * film.y) * self.half_film;
        (self.eye, (self.forward + aside).normalize())
    }
}
