//! Vulkan leaves out both ends of a ray's interval, and we count them. This translates between the
//! two on the host, so that it costs the driver no time.

use rayon::prelude::*;

use crate::base::error::invalid;
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, Ray};

/// Refuses the rays for which Vulkan leaves undefined what happens.
pub fn check(rays: &[Ray]) -> Result<()> {
    if !rays.par_iter().all(Ray::is_usable) {
        return Err(invalid!("a ray is not finite, or has no direction"));
    }
    if rays.par_iter().any(|ray| ray.t_min < 0.0) {
        return Err(Error::Unsupported(
            "a ray has a negative t_min, which Vulkan does not allow for the driver's tree".into(),
        ));
    }
    Ok(())
}

/// The ray whose open interval holds the same floats. Only 0 is lost, since t_min cannot go lower.
pub fn open(ray: &Ray) -> Ray {
    let start = ray.t_min.next_down().max(0.0);
    // Vulkan forbids an interval that ends before it starts.
    ray.within(start, ray.t_max.next_up().max(start))
}

/// The answer to `ray`, given the one to its [`open`] form. A driver that does count the ends is
/// not blamed for the steps that were added.
pub fn close(ray: &Ray, mut hit: Hit) -> Hit {
    let opened = open(ray);
    if ray.t_max < ray.t_min {
        return Hit::MISS;
    }
    if hit
        .t()
        .is_some_and(|t| t == opened.t_min || t == opened.t_max)
    {
        hit.t = hit.t.clamp(ray.t_min, ray.t_max);
    }
    hit
}
