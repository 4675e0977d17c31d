#!/usr/bin/env python3
"""Grades the tracers of results/grades, confirms every fault, and writes the tables there.

    scripts/grades.py [--raygauge PROGRAM] [--device DEVICE] [--query crossings] [--libraries] [NAME ...]

With no name it only writes the tables. results/grades/README.md says what the adapters need.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import tomllib
from confirm_faults import confirm_all

GRADES = Path("results/grades")
FOLDERS = {"closest": GRADES, "crossings": GRADES / "crossings"}
TABLE_BEGINS = "<!-- scripts/grades.py writes all below this line. -->"
ADAPTERS = Path("examples/adapters")
ARRAYS = "{vertices.npy} {faces.npy} {rays.npy} {hits.npy}"
TEXT = "{scene} {rays} {hits}"
# A reproducer with a larger scene is left out, to keep the repository small.
MOST_SCENE_BYTES = 16_000
MOST_AT_ONCE = 2
Json = dict[str, Any]


class Entry(NamedTuple):
    flag: str
    value: str
    # Finds the version to publish. Without it, that is the Vulkan driver's.
    version: Callable[[], str] | None = None


def output(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def program(name: str, command: str, version: Callable[[], str]) -> tuple[str, Entry]:
    return name, Entry("--tracer", f"{name}={command}", version)


def from_pypi(name: str, package: str, words: str) -> tuple[str, Entry]:
    lookup = f"import importlib.metadata as m; print('{package}', m.version('{package}'))"
    script = ADAPTERS / f"with_{name.split('-')[0]}.py"
    return program(name, f"python {script} {ARRAYS} {words}", lambda: output("python", "-c", lookup))


def from_cargo(name: str) -> tuple[str, Entry]:
    def version() -> str:
        packages = tomllib.loads((ADAPTERS / "crates/Cargo.lock").read_text())["package"]
        return next(f"{name} {package['version']}" for package in packages if package["name"] == name)

    executable = ADAPTERS / f"crates/target/release/with_{name}"
    return program(name, f"{executable} {TEXT} {{times}} {{query}} {{cull}}", version)


def npm_versions() -> str:
    manifests = (ADAPTERS / "node_modules" / name / "package.json" for name in ("three-mesh-bvh", "three"))
    return ", ".join("{name} {version}".format_map(json.loads(path.read_text())) for path in manifests)


KERNELS = ["lesson", "relative", "watertight", "plucker", "baldwin-weber", "lesson-f64", "exact"]
ENTRIES: dict[str, Entry] = dict(
    [(kernel, Entry("--kernel", kernel)) for kernel in KERNELS]
    + [
        ("driver-nvidia", Entry("--tracer", "driver")),
        ("driver-lavapipe", Entry("--tracer", "driver")),
        from_pypi("embree", "embreex", "{times} {query}"),
        from_pypi("embree-robust", "embreex", "{times} robust {query}"),
        from_pypi("embree-instances", "embreex", "{times} robust {instances.npy} {query}"),
        from_pypi("warp", "warp-lang", "{times} {query}"),
        from_pypi("mitsuba", "mitsuba", "{query}"),
        from_pypi("mitsuba-robust", "mitsuba", "robust {query}"),
        from_pypi("trimesh", "trimesh", "{query}"),
        from_pypi("libigl", "libigl", "{times} {query}"),
        from_pypi("open3d", "open3d", "{times} {query}"),
        program(
            "three-mesh-bvh",
            f"node {ADAPTERS}/with_three_mesh_bvh.mjs {TEXT} {{times}} {{query}} {{cull}}",
            npm_versions,
        ),
        from_cargo("bvh"),
        from_cargo("parry3d"),
        program(
            "plain-c",
            f"./plain {TEXT} {{query}} {{cull}} {{times}}",
            lambda: f"cc {output('cc', '-dumpfullversion')}, -O2",
        ),
    ]
)
# The other libraries give only a first hit, and the other rows would repeat one of these.
COUNTING = ["lesson", "watertight", "exact", "driver-nvidia", "driver-lavapipe", "embree", "embree-robust", "warp"]
COUNTING += ["trimesh", "libigl", "open3d", "three-mesh-bvh", "bvh", "plain-c"]
NAMES = {"closest": list(ENTRIES), "crossings": COUNTING}


def version(entry: Entry, grade: Json) -> str:
    if entry.version:
        return entry.version()
    device = grade["subject"].replace(", counting crossings", "").split(" on ")[1].split(", at ")[0]
    return "; ".join(filter(None, [device, grade["driver"]]))


def fault_counts(grade: Json) -> dict[str, int]:
    return {check["name"]: check["faults"] for check in grade["checks"] if check["faults"]}


def publish(name: str, raygauge: str, device: str, query: str) -> bool:
    """Nothing stays in results/grades unless each of its faults is confirmed."""
    entry, folder = ENTRIES[name], FOLDERS[query] / name
    flags = [entry.flag, entry.value] + ([] if "=" in entry.value else ["--device", device])
    if query != "closest":
        flags += ["--query", query]

    def grade_into(out: Path, *more: str) -> Json:
        grade: Json = json.loads(output(raygauge, "grade", *flags, "--json", "--out", str(out), *more))
        return grade

    def confirm_every_fault(checks: list[str]) -> dict[str, int]:
        with tempfile.TemporaryDirectory() as scratch:
            again = grade_into(Path(scratch), "--all-faults", "--only", ",".join(checks))
            return {check: confirm_all(Path(scratch), check) for check in fault_counts(again)}

    shutil.rmtree(folder, ignore_errors=True)
    try:
        grade = grade_into(folder)
        if failed := [check["name"] for check in grade["checks"] if check["status"] == "failed"]:
            raise ValueError(f"it gave no answer in {', '.join(failed)}")
        faults = fault_counts(grade)
        confirmed = confirm_every_fault(list(faults)) if faults else {}
        if confirmed != faults:
            raise ValueError(f"only {confirmed} of the faults {faults} are confirmed")
        for check in faults:
            if not confirm_all(folder, check):
                raise ValueError(f"the reproducer of {check} is not confirmed")
            if (folder / f"{check}.obj").stat().st_size > MOST_SCENE_BYTES:
                for path in list(folder.glob(f"{check}.*")):
                    path.unlink()
        facts = {"version": version(entry, grade), "flags": shlex.join(flags), "confirmed_faults": confirmed}
    except (ValueError, OSError, subprocess.CalledProcessError) as error:
        shutil.rmtree(folder, ignore_errors=True)
        print(f"{name}: NOT PUBLISHED: {error}", flush=True)
        return False
    (folder / "confirmed.json").write_text(json.dumps(facts, indent=2) + "\n")
    print(f"{name}: {sum(confirmed.values())} faults, all confirmed", flush=True)
    return True


def markdown(heading: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [heading, ["---"] * len(heading), *rows])


def tables(query: str) -> str:
    """The results and the commands, of the grades that are there."""
    results, commands = [], []
    for name in NAMES[query]:
        folder = FOLDERS[query] / name
        if not (folder / "confirmed.json").exists():
            continue
        grade, facts = (json.loads((folder / file).read_text()) for file in ("grade.json", "confirmed.json"))
        checks = grade["checks"]
        passed = sum(check["passed"] for check in checks)
        faulty = [check for check in checks if check["faults"]]
        unasked = [f"`{check['name']}`" for check in checks if check["status"] == "unsupported"]
        cells = [f"[{name}]({folder.relative_to(GRADES).as_posix()})", f"{passed} of {len(checks) - len(unasked)}"]
        if query == "crossings":
            cells.append(f"`{faulty[0]['bug']}`" if faulty else "")
        faults = ", ".join(f"`{check['name']}` {100 * check['fault_rate']:.3g}%" for check in faulty)
        results.append([*cells, faults or "none", ", ".join(unasked)])
        commands.append([name, facts["version"], grade["version"], f"`{facts['flags']}`"])
    bug = ["first bug"] if query == "crossings" else []
    heading = ["tracer", "passed, of the checks made", *bug, "faults, as a share of the check's rays", "not checked"]
    return (
        markdown(heading, results) + "\n" + markdown(["tracer", "version", "graded by raygauge", "`raygauge grade …`"], commands)
    )


def write_tables() -> None:
    page = GRADES / "README.md"
    prose = page.read_text().split(TABLE_BEGINS)[0]
    page.write_text(f"{prose}{TABLE_BEGINS}\n\n{tables('closest')}\n## The grades of counts\n\n{tables('crossings')}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(ENTRIES))
    parser.add_argument("--raygauge", default="raygauge")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--query", choices=list(FOLDERS), default="closest")
    parser.add_argument("--libraries", action="store_true", help="also grade every outside program")
    arguments = parser.parse_args()
    known = NAMES[arguments.query]
    if unknown := set(arguments.names) - set(known):
        parser.error(f"--query {arguments.query} has no tracer {', '.join(unknown)}")
    os.chdir(Path(__file__).parent.parent)
    names = [name for name in known if name in arguments.names or (arguments.libraries and ENTRIES[name].version)]
    grade = partial(publish, raygauge=arguments.raygauge, device=arguments.device, query=arguments.query)
    # An adapter spends most of its time starting up, on one core.
    with ProcessPoolExecutor(MOST_AT_ONCE) as pool:
        published = list(pool.map(grade, names))
    write_tables()
    sys.exit(not all(published))


if __name__ == "__main__":
    main()
