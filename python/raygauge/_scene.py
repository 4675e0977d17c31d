"""The geometry that is traced."""

import os
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import FilePath, keywords, wide


class Meshes(NamedTuple):
    """Each mesh of a scene once, and the instances that place them. Their matrices are rounded to f32."""

    vertices: NDArray[np.float32]
    faces: NDArray[np.uint32]
    instances: NDArray[np.float64]


class Scene:
    """Triangles or spheres, ready to be judged against. It keeps a copy of what it is given, and its arrays are read-only.

    `vertices` is n by 3, and each row of `faces` holds three of their numbers, from 0. A row of `instances`
    places a mesh: its first face, its number of faces, and a 3 by 4 matrix row by row.
    `name` is what the rows of a sweep call the scene.
    """

    def __init__(self, vertices: ArrayLike, faces: ArrayLike, instances: ArrayLike | None = None, *, name: str = "scene") -> None:
        placings = None if instances is None else wide("instances", instances)
        self._held = _core.HeldScene.of_mesh(name, wide("vertices", vertices), wide("faces", faces), placings)

    @classmethod
    def _of(cls, held: _core.HeldScene) -> "Scene":
        scene = cls.__new__(cls)
        scene._held = held
        return scene

    @classmethod
    def load(cls, source: FilePath, triangles: int | str | None = None) -> "Scene":
        """A mesh file, a CSV file of spheres, or a generated scene such as "icosphere" with about that many triangles."""
        return cls._of(_core.HeldScene.load(os.fspath(source), keywords({"triangles": triangles})))

    @classmethod
    def from_spheres(cls, spheres: ArrayLike, *, name: str = "scene") -> "Scene":
        """A scene of spheres, each a row of x, y, z and the radius."""
        return cls._of(_core.HeldScene.of_spheres(name, wide("spheres", spheres)))

    @classmethod
    def of_check(cls, name: str) -> "Scene":
        """The scene of one of the checks of `grade`."""
        return cls._of(_core.HeldScene.of_check(name))

    @property
    def name(self) -> str:
        """What results call it."""
        return self._held.name()

    @property
    def vertices(self) -> NDArray[np.float32]:
        """The vertices as they are traced: in f32, and with every instance in its place."""
        return self._flattened.vertices

    @property
    def faces(self) -> NDArray[np.uint32]:
        """Each triangle's three rows in `vertices`. The weights u and v belong to its second and third.

        Under an instance that mirrors, those two have changed places, so that the triangle keeps its front.
        """
        return self._flattened.faces

    @cached_property
    def spheres(self) -> NDArray[np.float32]:
        """Each sphere's x, y, z and radius. In a scene that has triangles too, spheres are numbered first."""
        return frozen(self._held.spheres())

    @cached_property
    def meshes(self) -> Meshes:
        """The same triangles for a tracer that takes instances. A scene without any has one, which moves nothing."""
        return self._meshes(True)

    @cached_property
    def _flattened(self) -> Meshes:
        return self._meshes(False)

    def _meshes(self, is_instanced: bool) -> Meshes:
        vertices, faces, instances = self._held.meshes(is_instanced)
        return Meshes(frozen(vertices), frozen(faces), frozen(instances))

    def __repr__(self) -> str:
        return f"<Scene {self.name}: triangles {len(self._flattened.faces):,}, spheres {len(self.spheres):,}>"


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """A change to it would not reach the truth, and the tracer would be blamed."""
    array.flags.writeable = False
    return array


def held(scene: Any) -> _core.HeldScene:
    """A scene, or what `Scene.load` takes."""
    if isinstance(scene, str | os.PathLike):
        scene = Scene.load(scene)
    if not isinstance(scene, Scene):
        raise TypeError(f"scene: it is a {type(scene).__name__}; give raygauge.Scene(vertices, faces), or the name of a file")
    return scene._held
