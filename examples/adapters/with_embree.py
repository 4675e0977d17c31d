"""Embree. It needs: pip install numpy embreex

raygauge.grade(embree)
--tracer 'embree=python with_embree.py {vertices.npy} {faces.npy} {rays.npy} {hits.npy} {times}'

These words may follow: {query}, `robust` for Embree's robust mode, and {instances.npy} for real instances.
It calls the C library that embreex brings, because embreex itself has no t_min.
"""

import ctypes
import functools
import sys
import time
import weakref
from ctypes import c_size_t, c_void_p
from importlib.metadata import files

import numpy as np
from program import Answers, Array, Trace, serve

TRIANGLES, INSTANCE, INDICES, VERTICES, ROBUST = 0, 121, 0, 1, 4  # from rtcore.h
UINT3, FLOAT3, FLOAT3X4_BY_ROW = 0x5003, 0x9003, 0x9134
# The places of the fields in an RTCRayHit. The first are those of our eight numbers.
RAY, T_FAR, MASK, RAY_ID, U, V, PRIMITIVE, MESH, INSTANCE_ID, FIELDS = [0, 1, 2, 4, 5, 6, 3, 8], 8, 9, 10, 15, 16, 17, 18, 19, 24

rtc = ctypes.CDLL(next(str(file.locate()) for file in files("embreex") or [] if "embree4" in file.name))
for maker in rtc.rtcNewDevice, rtc.rtcNewScene, rtc.rtcNewGeometry, rtc.rtcSetNewGeometryBuffer:
    maker.restype = c_void_p
device = c_void_p(rtc.rtcNewDevice(None))


class FilterArguments(ctypes.Structure):
    INTS = ctypes.POINTER(ctypes.c_int)
    _fields_ = (("valid", INTS), ("user", c_void_p), ("context", c_void_p), ("rays", INTS), ("hits", INTS), ("n", ctypes.c_uint))


def embree(vertices: Array, faces: Array, *, robust: bool = False, placings: Array | None = None) -> Trace:
    counts: list[int] = []
    scenes: list[c_void_p] = []
    meshes: list[c_void_p] = []
    has_filter = False

    @ctypes.CFUNCTYPE(None, ctypes.POINTER(FilterArguments))
    def count_and_go_on(pointer: "ctypes._Pointer[FilterArguments]") -> None:
        """Embree offers each hit to this filter, which refuses it. The time of a count is mostly Python's, spent here."""
        offered = pointer.contents
        for lane in range(offered.n):
            if offered.valid[lane]:
                counts[offered.rays[RAY_ID * offered.n + lane]] += 1
                offered.valid[lane] = 0

    def scene_of(geometries: list[c_void_p]) -> c_void_p:
        scene = c_void_p(rtc.rtcNewScene(device))
        rtc.rtcSetSceneFlags(scene, ROBUST if robust else 0)
        for geometry in geometries:
            rtc.rtcCommitGeometry(geometry)
            rtc.rtcAttachGeometry(scene, geometry)
            rtc.rtcReleaseGeometry(geometry)
        rtc.rtcCommitScene(scene)
        scenes.append(scene)
        return scene

    @functools.cache
    def mesh(first_face: int, face_count: int) -> c_void_p:
        geometry = c_void_p(rtc.rtcNewGeometry(device, TRIANGLES))
        own_faces = np.ascontiguousarray(faces[first_face:][:face_count], np.uint32)
        for role, layout, array in (VERTICES, FLOAT3, np.ascontiguousarray(vertices, np.float32)), (INDICES, UINT3, own_faces):
            buffer = rtc.rtcSetNewGeometryBuffer(geometry, role, 0, layout, c_size_t(12), c_size_t(len(array)))
            ctypes.memmove(buffer, array.ctypes.data, array.nbytes)
        meshes.append(geometry)
        return scene_of([geometry])

    def instance(first_face: float, face_count: float, *matrix: float) -> c_void_p:
        geometry = c_void_p(rtc.rtcNewGeometry(device, INSTANCE))
        rtc.rtcSetGeometryInstancedScene(geometry, mesh(int(first_face), int(face_count)))
        rtc.rtcSetGeometryTransform(geometry, 0, FLOAT3X4_BY_ROW, (ctypes.c_float * 12)(*matrix))
        return geometry

    def set_filter(is_wanted: bool) -> None:
        nonlocal has_filter
        if is_wanted != has_filter:
            for geometry in meshes:
                rtc.rtcSetGeometryIntersectFilterFunction(geometry, count_and_go_on if is_wanted else None)
                rtc.rtcCommitGeometry(geometry)
            for scene in scenes:
                rtc.rtcCommitScene(scene)
            has_filter = is_wanted

    whole = mesh(0, len(faces)) if placings is None else scene_of([instance(*row) for row in placings])

    def trace(rays: Array, query: str = "closest") -> Answers:
        if (rays[:, 6] < 0).any():
            raise NotImplementedError("Embree takes no t_min below 0")
        set_filter(query == "crossings")
        counts[:] = [0] * (len(rays) + 16) if has_filter else []
        answers = trace_packets(whole, rays, query == "shadow")
        if placings is None:
            answers.pop("instance", None)
        if has_filter:
            answers = {"count": counts[: len(rays)], "trace_ms": answers["trace_ms"]}
        return answers | {"device": "cpu", "threads": 1}

    for scene in scenes:
        weakref.finalize(trace, rtc.rtcReleaseScene, scene)
    return trace


def embree_instances(vertices: Array, faces: Array, instances: Array, *, robust: bool = False) -> Trace:
    """The same with an Embree instance for each of the scene's."""
    return embree(vertices, faces, robust=robust, placings=instances)


def trace_packets(scene: c_void_p, rays: Array, is_shadow: bool) -> Answers:
    """Rays go 16 to a call, so that little of the time is Python's. An RTCRayHit16 has a row for each field."""
    count = -(-len(rays) // 16)
    memory = np.zeros((count + 1) * FIELDS * 16 + 16, np.float32)
    aligned = memory[-memory.ctypes.data % 64 // 4 :][: (count + 1) * FIELDS * 16].reshape(-1, FIELDS, 16)
    aligned.view(np.int32)[0] = -1  # says that all 16 rays are in use
    packets, words = aligned[1:], aligned[1:].view(np.int32)
    packets[:, RAY] = np.resize(rays, (count, 16, 8)).transpose(0, 2, 1)
    words[:, RAY_ID] = np.arange(count * 16).reshape(count, 16)
    words[:, [MASK, PRIMITIVE, MESH, INSTANCE_ID]] = -1
    call = rtc.rtcOccluded16 if is_shadow else rtc.rtcIntersect16
    first, step = aligned.ctypes.data, aligned.strides[0]
    valid, *addresses = map(c_void_p, range(first, first + aligned.nbytes, step))
    start = time.perf_counter()
    for address in addresses:
        call(valid, scene, address, None)
    trace_ms = 1000 * (time.perf_counter() - start)
    answers = {"primitive": words[:, PRIMITIVE], "t": packets[:, T_FAR], "u": packets[:, U], "v": packets[:, V]}
    answers = {"blocked": packets[:, T_FAR] == -np.inf} if is_shadow else answers | {"instance": words[:, INSTANCE_ID]}
    return {name: column.ravel()[: len(rays)] for name, column in answers.items()} | {"trace_ms": trace_ms}


if __name__ == "__main__":
    has_instances = any(word.endswith("instances.npy") for word in sys.argv)
    serve(embree_instances if has_instances else embree, robust="robust" in sys.argv)
