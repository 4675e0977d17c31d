"""--tracer 'embree=python with_embree.py {vertices.npy} {faces.npy} {rays.npy} {hits.npy} {times}'
Add the word `robust` at the end for Embree's robust mode. It needs: pip install numpy embreex
It calls the C library that embreex brings, because embreex itself has no t_min."""
import ctypes, json, sys, time
from ctypes import c_size_t, c_void_p
from importlib.metadata import files
from pathlib import Path

import numpy as np

TRIANGLES, INDICES, VERTICES, UINT3, FLOAT3, ROBUST = 0, 0, 1, 0x5003, 0x9003, 4  # from rtcore.h
vertices, faces, rays = (np.load(path) for path in sys.argv[1:4])
if (rays[:, 6] < 0).any():
    print("Embree takes no t_min below 0", file=sys.stderr)
    sys.exit(77)

embree = ctypes.CDLL(next(str(file.locate()) for file in files("embreex") or [] if "embree4" in file.name))
for maker in embree.rtcNewDevice, embree.rtcNewScene, embree.rtcNewGeometry, embree.rtcSetNewGeometryBuffer:
    maker.restype = c_void_p
device = c_void_p(embree.rtcNewDevice(None))
start = time.perf_counter()
scene, mesh = c_void_p(embree.rtcNewScene(device)), c_void_p(embree.rtcNewGeometry(device, TRIANGLES))
embree.rtcSetSceneFlags(scene, ROBUST if "robust" in sys.argv[6:] else 0)
for role, layout, array in (VERTICES, FLOAT3, vertices), (INDICES, UINT3, faces):
    buffer = embree.rtcSetNewGeometryBuffer(mesh, role, 0, layout, c_size_t(12), c_size_t(len(array)))
    ctypes.memmove(buffer, array.ctypes.data, array.nbytes)
embree.rtcCommitGeometry(mesh)
embree.rtcAttachGeometry(scene, mesh)
embree.rtcCommitScene(scene)
build_ms = 1000 * (time.perf_counter() - start)

# Rays go 16 to a call, so that little of the time is Python's. An RTCRayHit16 has a row for each field.
count = -(-len(rays) // 16)
memory = np.zeros((count + 1) * 24 * 16 + 16, np.float32)
aligned = memory[-memory.ctypes.data % 64 // 4 :][: (count + 1) * 24 * 16].reshape(-1, 24, 16)
words, packets = aligned.view(np.int32), aligned[1:]
words[0] = -1  # says that all 16 rays are in use
valid, *addresses = (c_void_p(aligned.ctypes.data + number * aligned.strides[0]) for number in range(count + 1))
trace_ms: list[float] = []
for _ in range(8):
    packets[:, [0, 1, 2, 4, 5, 6, 3, 8]] = np.resize(rays, (count, 16, 8)).transpose(0, 2, 1)
    words[1:, [9, 17, 18]] = -1  # the mask, and no triangle or mesh as yet
    start = time.perf_counter()
    for address in addresses:
        embree.rtcIntersect16(valid, scene, address, None)
    trace_ms.append(1000 * (time.perf_counter() - start))
columns = words[1:, 17], packets[:, 8], packets[:, 15], packets[:, 16]
np.save(sys.argv[4], np.column_stack([column.ravel() for column in columns])[: len(rays)])
Path(sys.argv[5]).write_text(json.dumps({"build_ms": build_ms, "trace_ms": trace_ms[1:]}))
