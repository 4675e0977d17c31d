"""--tracer 'spheres=python spheres.py {spheres.npy} {rays.npy} {hits.npy} {query}'
A tracer of spheres that tests every ray against each, in f64. Put your own in `roots`. It needs: pip install numpy"""
import sys

import numpy as np
from numpy.typing import NDArray

spheres, rays = (np.load(path).astype(np.float64) for path in sys.argv[1:3])
origins, directions, t_min, t_max = rays[:, :3], rays[:, 3:6], rays[:, 6], rays[:, 7]


def roots(centre: NDArray[np.float64], radius: float) -> list[NDArray[np.float64]]:
    """Where each ray's line enters the sphere and leaves it. Both are NaN for a miss."""
    squared_lengths = (directions**2).sum(axis=1)
    middle = ((centre - origins) * directions).sum(axis=1) / squared_lengths
    # Measuring from the line's nearest point avoids the cancellation in b² - 4ac.
    nearest = origins - centre + middle[:, None] * directions
    with np.errstate(invalid="ignore"):
        half_chord = np.sqrt((radius**2 - (nearest**2).sum(axis=1)) / squared_lengths)
    return [middle - half_chord, middle + half_chord]


counts = np.zeros(len(rays))
# A row holds the primitive, t and the outward normal. The closest hit also answers a shadow ray.
hits = np.full((len(rays), 5), [-1, np.inf, 0, 0, 0])
for number, sphere in enumerate(spheres):
    centre, radius = sphere[:3], sphere[3]
    for t in roots(centre, radius):
        is_crossed = (t_min <= t) & (t <= t_max)
        counts += is_crossed
        closer = is_crossed & (t < hits[:, 1])
        hits[closer, 0], hits[closer, 1] = number, t[closer]
        hits[closer, 2:] = (origins[closer] - centre + t[closer, None] * directions[closer]) / radius
np.save(sys.argv[3], counts if "crossings" in sys.argv[4:] else hits)
