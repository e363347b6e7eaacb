"""Running the real command for a benchmark, and printing a table as the docs hold it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

# Else a stray call starts a Ray with its defaults, which is neither quiet nor on loopback.
os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"

TILTYARD = [sys.executable, "-m", "tiltyard.cli"]


def start(folder, *arguments, env=None):
    """A run in a new folder below `folder`. Gives its process and that folder."""
    out = tempfile.mkdtemp(dir=folder)
    command = [*TILTYARD, *map(str, arguments), "--out", out, "--json"]
    with Path(f"{out}.json").open("w") as result:  # a pipe would fill up
        return psutil.Popen(command, stdout=result, stderr=subprocess.DEVNULL, env=env), out


def run(folder, *arguments, env=None):
    """The result, with what was `measured` of the driver."""
    process, out = start(folder, *arguments, env=env)
    usage = measured(process)
    return json.loads(Path(f"{out}.json").read_text()) | usage


def measured(process):
    """Waits for its end. Gives its `seconds`, its `cpu` time and its `peak` memory in MiB."""
    began, peak, cpu = time.perf_counter(), 0, 0
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text()
        peak = max(peak, int(status.partition("VmHWM:")[2].partition("kB")[0] or 0))
        cpu = sum(process.cpu_times()[:2])
        time.sleep(0.05)
    assert process.returncode == 0, process.args
    return {"peak": peak / 1024, "seconds": time.perf_counter() - began, "cpu": cpu}


def import_path(checkout, folder):
    """A new folder in which `tiltyard` is that checkout."""
    path = Path(tempfile.mkdtemp(dir=folder))
    (path / "tiltyard").symlink_to(checkout)
    return str(path)


def seconds_of(command, **settings):
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, **settings)
    return time.perf_counter() - began


def header(*names):
    print()
    row(*names)
    print("|---" * len(names) + "|")


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def run_parts(*parts):
    """Those that the command line names, or all. Each gets a scratch folder."""
    by_name = {part.__name__: part for part in parts}
    for name in sys.argv[1:] or by_name:
        with tempfile.TemporaryDirectory() as scratch:
            by_name[name](Path(scratch))
