"""A tracer of spheres that tests every ray against each, in f64. Put your own test in `roots`.

raygauge.grade(each_sphere)
--tracer 'spheres=python spheres.py {spheres.npy} {rays.npy} {hits.npy} {query}'
"""

import numpy as np
from program import Answers, Array, Trace, serve


def roots(origins: Array, directions: Array, centre: Array, radius: float) -> list[Array]:
    """Where each ray's line enters the sphere and leaves it. Both are NaN for a miss."""
    squared_lengths = (directions**2).sum(axis=1)
    middle = ((centre - origins) * directions).sum(axis=1) / squared_lengths
    # Measuring from the line's nearest point avoids the cancellation in b² - 4ac.
    nearest = origins - centre + middle[:, None] * directions
    with np.errstate(invalid="ignore"):
        half_chord = np.sqrt((radius**2 - (nearest**2).sum(axis=1)) / squared_lengths)
    return [middle - half_chord, middle + half_chord]


def each_sphere(spheres: Array) -> Trace:
    def trace(rays: Array, query: str) -> Answers:
        rays = rays.astype(np.float64)
        origins, directions, t_min, t_max = rays[:, :3], rays[:, 3:6], rays[:, 6], rays[:, 7]
        counts, primitives = np.zeros(len(rays), int), np.full(len(rays), -1)
        closest, normals = np.full(len(rays), np.inf), np.zeros((len(rays), 3))
        for number, sphere in enumerate(spheres.astype(np.float64)):
            centre, radius = sphere[:3], sphere[3]
            for t in roots(origins, directions, centre, radius):
                is_crossed = (t_min <= t) & (t <= t_max)
                counts += is_crossed
                closer = is_crossed & (t < closest)
                primitives[closer], closest[closer] = number, t[closer]
                normals[closer] = (origins[closer] - centre + t[closer, None] * directions[closer]) / radius
        # The closest hit also answers a shadow ray.
        return {"count": counts} if query == "crossings" else {"primitive": primitives, "t": closest, "normal": normals}

    return trace


if __name__ == "__main__":
    serve(each_sphere)
