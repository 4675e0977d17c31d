"""--tracer 'embree=python with_embree.py {vertices.npy} {faces.npy} {rays.npy} {hits.npy} {times}'
These words may follow: `robust` for Embree's robust mode, {instances.npy} for real instances, and {query}.
A shadow ray gets only a yes or no, so {query} needs {hits} in place of {hits.npy}. It needs: pip install numpy embreex
It calls the C library that embreex brings, because embreex itself has no t_min."""
import ctypes, functools, json, sys, time
from ctypes import c_size_t, c_void_p
from importlib.metadata import files
from pathlib import Path

import numpy as np

TRIANGLES, INSTANCE, INDICES, VERTICES, ROBUST = 0, 121, 0, 1, 4  # from rtcore.h
UINT3, FLOAT3, FLOAT3X4_BY_ROW = 0x5003, 0x9003, 0x9134
RAY_ID = 10  # the field's place in an RTCRay
vertices, faces, rays = (np.load(path) for path in sys.argv[1:4])
options = sys.argv[6:]
instances = next((np.load(word) for word in options if word.endswith(".npy")), None)
if (rays[:, 6] < 0).any():
    print("Embree takes no t_min below 0", file=sys.stderr)
    sys.exit(77)

embree = ctypes.CDLL(next(str(file.locate()) for file in files("embreex") or [] if "embree4" in file.name))
for maker in embree.rtcNewDevice, embree.rtcNewScene, embree.rtcNewGeometry, embree.rtcSetNewGeometryBuffer:
    maker.restype = c_void_p
device = c_void_p(embree.rtcNewDevice(None))
counts: list[int] = []


class FilterArguments(ctypes.Structure):
    INTS = ctypes.POINTER(ctypes.c_int)
    _fields_ = [("valid", INTS), ("user", c_void_p), ("context", c_void_p), ("rays", INTS), ("hits", INTS), ("n", ctypes.c_uint)]


@ctypes.CFUNCTYPE(None, ctypes.POINTER(FilterArguments))
def count_and_go_on(pointer: "ctypes._Pointer[FilterArguments]") -> None:
    """Embree offers each hit to this filter, which refuses it. The time of a count is mostly Python's, spent here."""
    offered = pointer.contents
    for lane in range(offered.n):
        if offered.valid[lane]:
            counts[offered.rays[RAY_ID * offered.n + lane]] += 1
            offered.valid[lane] = 0


def scene_of(geometries: list[c_void_p]) -> c_void_p:
    scene = c_void_p(embree.rtcNewScene(device))
    embree.rtcSetSceneFlags(scene, ROBUST if "robust" in options else 0)
    for geometry in geometries:
        embree.rtcCommitGeometry(geometry)
        embree.rtcAttachGeometry(scene, geometry)
    embree.rtcCommitScene(scene)
    return scene


@functools.cache
def mesh(first_face: int, face_count: int) -> c_void_p:
    geometry = c_void_p(embree.rtcNewGeometry(device, TRIANGLES))
    for role, layout, array in (VERTICES, FLOAT3, vertices), (INDICES, UINT3, faces[first_face:][:face_count]):
        buffer = embree.rtcSetNewGeometryBuffer(geometry, role, 0, layout, c_size_t(12), c_size_t(len(array)))
        ctypes.memmove(buffer, array.ctypes.data, array.nbytes)
    if "crossings" in options:
        embree.rtcSetGeometryIntersectFilterFunction(geometry, count_and_go_on)
    return scene_of([geometry])


def instance(first_face: float, face_count: float, *matrix: float) -> c_void_p:
    geometry = c_void_p(embree.rtcNewGeometry(device, INSTANCE))
    embree.rtcSetGeometryInstancedScene(geometry, mesh(int(first_face), int(face_count)))
    embree.rtcSetGeometryTransform(geometry, 0, FLOAT3X4_BY_ROW, (ctypes.c_float * 12)(*matrix))
    return geometry


start = time.perf_counter()
scene = mesh(0, len(faces)) if instances is None else scene_of([instance(*row) for row in instances])
build_ms = 1000 * (time.perf_counter() - start)

# Rays go 16 to a call, so that little of the time is Python's. An RTCRayHit16 has a row for each field.
count = -(-len(rays) // 16)
memory = np.zeros((count + 1) * 24 * 16 + 16, np.float32)
aligned = memory[-memory.ctypes.data % 64 // 4 :][: (count + 1) * 24 * 16].reshape(-1, 24, 16)
words, packets = aligned.view(np.int32), aligned[1:]
words[0] = -1  # says that all 16 rays are in use
valid, *addresses = (c_void_p(aligned.ctypes.data + number * aligned.strides[0]) for number in range(count + 1))
trace = embree.rtcOccluded16 if "shadow" in options else embree.rtcIntersect16
trace_ms: list[float] = []
words[1:, RAY_ID] = np.arange(count * 16).reshape(count, 16)
for _ in range(2 if "crossings" in options else 8):
    counts = [0] * (count * 16)
    packets[:, [0, 1, 2, 4, 5, 6, 3, 8]] = np.resize(rays, (count, 16, 8)).transpose(0, 2, 1)
    words[1:, [9, 17, 18, 19]] = -1  # the mask, and no triangle, mesh or instance as yet
    start = time.perf_counter()
    for address in addresses:
        trace(valid, scene, address, None)
    trace_ms.append(1000 * (time.perf_counter() - start))

columns = {"primitive": words[1:, 17], "t": packets[:, 8], "u": packets[:, 15], "v": packets[:, 16]}
if instances is not None:
    columns["instance"] = words[1:, 19]
if "shadow" in options:
    columns = {"blocked": packets[:, 8] == -np.inf}
if "crossings" in options:
    columns = {"count": np.array(counts, dtype=float)}
hits = np.column_stack([column.ravel() for column in columns.values()])[: len(rays)]
if sys.argv[4].endswith(".npy"):
    np.save(sys.argv[4], hits)
else:
    np.savetxt(sys.argv[4], np.c_[: len(rays), hits], "%.17g", ",", header=",".join(["ray", *columns]), comments="")
times = {"build_ms": build_ms, "trace_ms": trace_ms[1:], "device": "cpu", "threads": 1}
Path(sys.argv[5]).write_text(json.dumps(times))
