#!/usr/bin/env python3
"""Grades the tracers of results/grades, confirms every fault, and writes the table there.

    scripts/grades.py [--raygauge PROGRAM] [--device DEVICE] [NAME ...]

With no name it only writes the table. The adapters run under `python`, which must have their packages.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from confirm_faults import confirm_all

GRADES = Path("results/grades")
TABLE_BEGINS = "<!-- scripts/grades.py writes all below this line. -->"
ARRAYS = "{vertices.npy} {faces.npy} {rays.npy} {hits.npy}"
Json = dict[str, Any]


class Entry(NamedTuple):
    flag: str
    value: str
    # The package on PyPI whose version is published.
    package: str | None = None


def adapter(name: str, script: str, package: str, more: str = "") -> tuple[str, Entry]:
    command = f"python examples/adapters/with_{script}.py {ARRAYS} {more}".strip()
    return name, Entry("--tracer", f"{name}={command}", package)


KERNELS = ["lesson", "relative", "watertight", "plucker", "baldwin-weber", "lesson-f64", "exact"]
ENTRIES: dict[str, Entry] = dict(
    [(kernel, Entry("--kernel", kernel)) for kernel in KERNELS]
    + [
        ("driver-nvidia", Entry("--tracer", "driver")),
        ("driver-lavapipe", Entry("--tracer", "driver")),
        adapter("embree", "embree", "embreex", "{times}"),
        adapter("embree-robust", "embree", "embreex", "{times} robust"),
        adapter("warp", "warp", "warp-lang", "{times}"),
        adapter("mitsuba", "mitsuba", "mitsuba"),
        adapter("mitsuba-robust", "mitsuba", "mitsuba", "robust"),
        adapter("trimesh", "trimesh", "trimesh"),
        adapter("libigl", "libigl", "libigl", "{times}"),
        ("plain-c", Entry("--tracer", "plain-c=./plain {scene} {rays} {hits} {query} {cull} {times}")),
    ]
)


def output(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def version(entry: Entry, grade: Json) -> str:
    if entry.package:
        lookup = f"import importlib.metadata as m; print(m.version('{entry.package}'))"
        return f"{entry.package} {output('python', '-c', lookup)}"
    if grade["driver"]:
        device = grade["subject"].split(" on ")[1].split(", at ")[0]
        return f"{device}; {grade['driver']}"
    return f"cc {output('cc', '-dumpfullversion')}, -O2"


def fault_counts(grade: Json) -> dict[str, int]:
    return {check["name"]: check["faults"] for check in grade["checks"] if check["faults"]}


def publish(name: str, raygauge: str, device: str) -> None:
    """Nothing reaches results/grades unless each of its faults is confirmed."""
    entry = ENTRIES[name]
    flags = [entry.flag, entry.value] + ([] if "=" in entry.value else ["--device", device])

    def grade_into(folder: Path, *more: str) -> Json:
        grade: Json = json.loads(output(raygauge, "grade", *flags, "--json", "--out", str(folder), *more))
        return grade

    with tempfile.TemporaryDirectory() as scratch:
        whole = grade_into(Path(scratch), "--all-faults")
        confirmed = {check: confirm_all(Path(scratch), check) for check in fault_counts(whole)}
    if confirmed != fault_counts(whole) or any(check["status"] == "failed" for check in whole["checks"]):
        raise SystemExit(f"{name}: confirmed {confirmed} of {fault_counts(whole)}, or a check got no answer")

    folder = GRADES / name
    grade = grade_into(folder)
    if fault_counts(grade) != confirmed or not all(confirm_all(folder, check) for check in confirmed):
        shutil.rmtree(folder)
        raise SystemExit(f"{name}: a second run gave other faults than the one that was confirmed")
    facts = {"version": version(entry, grade), "flags": shlex.join(flags), "confirmed_faults": confirmed}
    (folder / "confirmed.json").write_text(json.dumps(facts, indent=2) + "\n")
    print(f"{name}: {sum(confirmed.values())} faults, all confirmed", flush=True)


def write_table() -> None:
    heading = "| tracer | passed, of the checks made | faults, as a share of the check's rays | not checked |"
    results = [heading, "| --- | --- | --- | --- |"]
    commands = ["| tracer | version | graded by raygauge | `raygauge grade …` |", "| --- | --- | --- | --- |"]
    for name in (name for name in ENTRIES if (GRADES / name / "confirmed.json").exists()):
        grade = json.loads((GRADES / name / "grade.json").read_text())
        checks = grade["checks"]
        facts = json.loads((GRADES / name / "confirmed.json").read_text())
        passed = sum(check["passed"] for check in checks)
        faults = [f"`{check['name']}` {100 * check['fault_rate']:.3g}%" for check in checks if check["faults"]]
        unasked = [f"`{check['name']}`" for check in checks if check["status"] == "unsupported"]
        share = f"{passed} of {len(checks) - len(unasked)}"
        cells = [f"[{name}]({name})", share, ", ".join(faults) or "none", ", ".join(unasked)]
        results.append(f"| {' | '.join(cells)} |")
        commands.append(f"| {name} | {facts['version']} | {grade['version']} | `{facts['flags']}` |")
    page = GRADES / "README.md"
    prose = page.read_text().split(TABLE_BEGINS)[0]
    page.write_text(prose + "\n".join([TABLE_BEGINS, "", *results, "", *commands, ""]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(ENTRIES))
    parser.add_argument("--raygauge", default="raygauge")
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(ENTRIES):
        parser.error(f"there is no tracer {', '.join(unknown)}")
    os.chdir(Path(__file__).parent.parent)
    for name in arguments.names:
        publish(name, arguments.raygauge, arguments.device)
    write_table()


if __name__ == "__main__":
    main()
