import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import raygauge

ROOT = Path(__file__).parents[2]
REPORTED = ROOT / "tests/reported"
COMMAND = Path(sys.executable).with_name("raygauge")
CORNERS, FACE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 2]]
DOWN = [0.25, 0.5, 2, 0, 0, -1]


def command(*words, status=0):
    """What the installed command prints."""
    done = subprocess.run([COMMAND, *map(str, words)], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout if status == 0 else done.stderr


def rows_of(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def columns_of(path):
    table = np.genfromtxt(path, delimiter=",", names=True, ndmin=1)
    return {name: table[name] for name in table.dtype.names}


def ray_array(path):
    """With all the digits of the file."""
    columns = columns_of(path)
    return np.column_stack([columns[name] for name in ["ox", "oy", "oz", "dx", "dy", "dz", "t_min", "t_max"] if name in columns])


def exact(vertices, faces, rays):
    hits = raygauge.truth(raygauge.Scene(vertices, faces), rays)
    return hits.primitive, hits.t


def lesson(vertices, faces, rays, query, cull):
    return raygauge.trace(raygauge.Scene(vertices, faces), rays, query=query, cull=cull, device="cpu")
