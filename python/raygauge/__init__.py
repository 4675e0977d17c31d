"""Finds out how fast a ray tracer is, which hits it gets wrong, and why.

    scene = raygauge.Scene(vertices, faces)
    rays = raygauge.rays(scene, "edges", count=65536)
    print(raygauge.judge(scene, rays, *trace(scene.vertices, scene.faces, rays)))
    print(raygauge.grade(trace))

A keyword is the command's flag of the same name, so `ray_count=1000` is `--ray-count 1000`.
"""

from ._audit import Audit, audit
from ._core import VERSION as __version__
from ._grade import Check, Grade, Reproducer, grade
from ._hits import Counts, Hits, rays, trace, truth
from ._judge import Judged, judge
from ._results import Chart, Results, sweep
from ._scene import Meshes, Scene

__all__ = [
    "Audit",
    "Chart",
    "Check",
    "Counts",
    "Grade",
    "Hits",
    "Judged",
    "Meshes",
    "Reproducer",
    "Results",
    "Scene",
    "__version__",
    "audit",
    "grade",
    "judge",
    "rays",
    "sweep",
    "trace",
    "truth",
]
