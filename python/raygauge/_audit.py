"""Which kernel, epsilons, scales and offsets are safe for one mesh."""

from typing import Any

from . import _core
from ._arguments import FilePath, Rays, Value, keywords, ray_argument
from ._scene import Scene, held
from ._shown import Shown, findings_html, paragraphs


class Audit(Shown):
    """What `audit` found. `to_pandas` has one row, with a column for each value."""

    passed: bool
    """Whether `raygauge audit --check` would pass. It is also the object's truth value."""
    values: dict[str, Any]
    """All that `raygauge audit --json` prints, such as `recommended_kernel`, `largest_epsilon` and `failures`."""

    def __init__(self, text: str, values: dict[str, Any]) -> None:
        self._text = text.rstrip()
        self.values = values
        self.passed = not values["failures"]

    def __bool__(self) -> bool:
        return self.passed

    def _table(self) -> Any:
        import pandas

        return pandas.json_normalize(self.values)

    def _html(self) -> str:
        return paragraphs(self._text.splitlines()[:1]) + findings_html(self.values["findings"])


def audit(scene: Scene | FilePath, *, rays: Rays | None = None, **flags: Value) -> Audit:
    """Finds the kernel to use for a mesh, and the epsilons, scales, offsets and biases that are safe for it.

    The keywords are the flags of `raygauge audit`, such as `epsilon`, `scale`, `bias` and `max_loss`.
    """
    return Audit(*_core.audit(held(scene), None if rays is None else ray_argument(rays), keywords(flags)))
