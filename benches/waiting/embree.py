"""Prints the seconds that Embree's robust mode takes on one core, without its build.

The first file holds nine f32 values for each triangle, and the second six for each ray.
"""

import sys
import time

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

triangles = np.fromfile(sys.argv[1], np.float32).reshape(-1, 3, 3)
rays = np.fromfile(sys.argv[2], np.float32).reshape(-1, 2, 3)
origins, directions = rays[:, 0].copy(), rays[:, 1].copy()
scene = EmbreeScene(robust=True)
TriangleMesh(scene, triangles)
# The first run builds the tree.
scene.run(origins, directions)
start = time.perf_counter()
found = scene.run(origins, directions)
print(time.perf_counter() - start, np.count_nonzero(found >= 0))
