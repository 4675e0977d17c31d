"""The package is a good guest in its interpreter."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from functools import partial

import pytest
import raygauge
from helpers import COMMAND, ROOT, exact, rows_of

# Each would run for hours. It is stopped once its bar shows that it is under way.
ENDLESS = {
    "sweep": "raygauge.sweep(scene='soup', triangles='64k', ray_count='1G', device='cpu', timing=False, out='out')",
    "trace": "raygauge.trace(raygauge.Scene.load('soup', '1M'), 'random', ray_count='8M', device='cpu')",
    "audit": "raygauge.audit(raygauge.Scene.load('soup', '256k'), ray_count='256k', device='cpu')",
    "function": "raygauge.grade(lambda v, f, r: (print('left', file=sys.stderr), time.sleep(9999)))",
}


def stopped_under_way(words):
    """The exit status of a process that gets Ctrl-C once it says how long is left, and what it printed."""
    # A job in the background ignores Ctrl-C, and so would its children.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=listen) as process:
        said = b""
        while b"left" not in said:
            said += (more := process.stderr.read1())
            assert more, said
        process.send_signal(signal.SIGINT)
        try:
            printed, _ = process.communicate(timeout=120)
        finally:
            process.kill()
    return process.returncode, printed


@pytest.mark.parametrize("name", ENDLESS)
def test_ctrl_c_stops_a_long_call_and_nothing_else(name):
    script = (
        f"import raygauge, sys, time\ntry: {ENDLESS[name]}\nexcept KeyboardInterrupt: print(len(raygauge.rays('soup', count=7)))"
    )
    assert stopped_under_way([sys.executable, "-c", script]) == (0, b"7\n")
    if name == "sweep":
        assert not os.path.exists("out/results.csv") or rows_of("out/results.csv") == []


def test_ctrl_c_ends_the_command():
    assert stopped_under_way([COMMAND, "sweep", "--ray-count", "64G", "--no-timing", "--device", "cpu"])[0] == -signal.SIGINT


def test_what_is_no_exception_ends_the_whole_call():
    calls = []

    def exits_later(vertices, faces, rays):
        calls.append(threading.current_thread())
        return exact(vertices, faces, rays) if len(calls) < 3 else sys.exit(4)

    with pytest.raises(SystemExit):
        raygauge.grade(exits_later)
    assert calls == [threading.current_thread()] * 3


def test_other_threads_run_during_a_call():
    # With this interval no thread is ever made to give up the GIL, so the test goes on only if the call lets go of it.
    scene, ended = raygauge.Scene.load("soup", "64k"), threading.Event()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        held, keywords = scene._held, [("ray_count", ["256k"])]
        thread = threading.Thread(target=lambda: (raygauge._core.truth(held, "random", keywords), ended.set()))
        thread.start()
        assert not ended.is_set()
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert ended.is_set()


def count_hits(seed):
    return int((raygauge.truth("icosphere", "random", ray_count=5000, seed=seed).primitive >= 0).sum())


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_works_too():
    here = count_hits(1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(count_hits, [1]).get(timeout=120) == here


def test_it_works_without_vulkan():
    script = "import raygauge; print(raygauge.sweep(ray_count=100, timing=False).rows[0]['device'])"
    environment = os.environ | {"VK_DRIVER_FILES": "none.json", "VK_ICD_FILENAMES": "none.json"}
    assert subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True).stdout == "cpu\n"


def test_every_public_name_has_a_docstring():
    for name in set(raygauge.__all__) - {"__version__"}:
        thing = getattr(raygauge, name)
        members = [one for key, one in vars(thing).items() if key[0] != "_" and hasattr(one, "__get__")]
        assert all(one.__doc__ for one in [thing, *members]), name


def test_the_command_marks_without_importing_a_students_file(tmp_path):
    (tmp_path / "raygauge.py").write_text("raise SystemExit('this is a student\\'s')")
    marked = subprocess.run([COMMAND, "mark", ROOT / "examples/solutions/triangle.js"], cwd=tmp_path, capture_output=True)
    assert marked.stdout.split()[0] == b"100", marked
