"""The supervisor: the parent of every program that one worker starts. Run as a script.

It is a subreaper, so whatever a program leaves behind becomes its child, even after `setsid`.
It kills them all when a game ends and when the worker's socket closes, however the worker died.
It runs as two processes: if either is killed (Ray kills a worker's direct children), the other
sweeps. It imports only the standard library, to stay small and quick to fork.
"""

import contextlib
import ctypes
import marshal
import os
import resource
import shutil
import signal
import socket
import sys
import time

LINUX = sys.platform == "linux"
PR_SET_CHILD_SUBREAPER = 36
STREAMS = 3
MOST_STREAMS = 253  # that Linux passes in one message
CHUNK = 1 << 16
# A request begins with its length, in this many bytes.
HEADER = 4
MAX_REASON = 500  # so that a reply comes in one piece
IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)

Launch = tuple[tuple[str, ...], dict[str, str], str]  # arguments, environment and folder


class Programs:
    """The programs of the game in progress. The worker's requests name its methods."""

    def __init__(self) -> None:
        self._statuses: dict[int, int | None] = {}  # None until it is reaped
        self._servers: set[int] = set()  # which outlive the game
        self._environment = dict(os.environb)
        self._home = os.open(".", getattr(os, "O_PATH", os.O_RDONLY))

    def start(self, streams: list[int], launches: list[Launch]) -> list[int] | str:
        """The new processes' ids, or why one of them has none. Each takes three of the streams."""
        pids = []
        try:
            for stream in streams:
                os.set_inheritable(stream, False)
            for at, launch in enumerate(launches):
                pids.append(self._spawn(*launch, streams[STREAMS * at : STREAMS * (at + 1)]))
        except (OSError, ValueError) as error:
            self.sweep()
            return f"could not start {launches[len(pids)][0][0]}: {error}"[:MAX_REASON]
        finally:
            os.fchdir(self._home)
            for stream in streams:
                os.close(stream)
        return pids

    def keep(self, pid: int) -> None:
        """Take one that has just been started for a fork server."""
        del self._statuses[pid]
        self._servers.add(pid)

    def adopt(self, pid: int) -> None:
        """Take a child that a fork server has left for a program."""
        self._statuses[pid] = None

    def status(self, pid: int, patience: float) -> int | None:
        deadline, pause = time.monotonic() + patience, 0.0002
        while self._statuses[pid] is None:
            ended, status = os.waitpid(pid, os.WNOHANG)
            if ended:
                self._statuses[pid] = os.waitstatus_to_exitcode(status)
            elif (left := deadline - time.monotonic()) > 0:
                time.sleep(min(pause := 2 * pause, left))
            else:
                break
        return self._statuses[pid]

    def watch(self, log: str, scratch: str) -> None:
        """As a package of its own, `files` is imported without the rest of Tiltyard."""
        sys.path.append(os.path.normpath(f"{__file__}/../../.."))
        self._watcher = __import__("files.watcher").watcher.Watcher(log, scratch)
        self._watcher.start()

    def count_opens(self) -> int:
        opens, self._watcher.opens = self._watcher.opens, 0
        return opens

    def sweep(self) -> None:
        for pid, status in self._statuses.items():
            # A reaped program's id may be another's by now, and on Linux its orphans are ours.
            if status is None or not LINUX:
                with contextlib.suppress(OSError):
                    os.killpg(pid, signal.SIGKILL)
            if status is None:  # it may have left its group
                os.kill(pid, signal.SIGKILL)
        while self._statuses:
            pid, status = self._statuses.popitem()
            if status is None:
                os.waitpid(pid, 0)
        kill_orphans(self._servers)

    def close(self) -> None:
        self._servers.clear()
        self.sweep()

    def _spawn(
        self, arguments: tuple[str, ...], added: dict[str, str], folder: str, streams: list[int]
    ) -> int:
        """`subprocess` would take twice as long."""
        os.chdir(folder)
        pid = os.posix_spawnp(
            arguments[0],
            arguments,
            self._environment | {os.fsencode(name): value for name, value in added.items()},
            file_actions=[(os.POSIX_SPAWN_DUP2, old, new) for new, old in enumerate(streams)],
            setpgroup=0,
            setsigdef=IGNORED_BY_PYTHON,
        )
        self._statuses[pid] = None
        return pid


def kill_orphans(spared: set[int]) -> None:
    """Kill children until there are no others. Each one that dies hands its own children to us."""
    with contextlib.suppress(ChildProcessError):  # with no fork server, that ends it at once
        while True:
            while ended := os.waitpid(-1, os.WNOHANG)[0]:
                spared.discard(ended)
            orphans = [pid for pid in children() if pid not in spared]
            if spared and not orphans:
                return
            for pid in orphans:
                os.kill(pid, signal.SIGKILL)
            for pid in orphans:
                os.waitpid(pid, 0)


def children() -> list[int]:
    me = os.getpid()
    with contextlib.suppress(FileNotFoundError):  # not every kernel keeps this list
        return [int(pid) for pid in proc(f"{me}/task/{me}/children").split()]
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc") if LINUX else ()):  # noqa: PTH208
        with contextlib.suppress(OSError):
            if int(proc(f"{pid}/stat").rpartition(b")")[2].split()[1]) == me:
                found.append(int(pid))
    return found


def proc(name: str) -> bytes:
    with open(f"/proc/{name}", "rb") as file:  # noqa: PTH123 - `pathlib` is slow to import
        return file.read()


def adopt_orphans() -> None:
    if LINUX:
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def serve(worker: socket.socket, programs: Programs) -> None:
    """Answer requests until the worker is gone. Both ends run the same Python."""
    while True:
        request, streams, _, _ = socket.recv_fds(worker, CHUNK, MOST_STREAMS)
        while len(request) < HEADER + int.from_bytes(request[:HEADER]):
            if not (more := worker.recv(CHUNK)):
                return
            request += more
        name, *arguments = marshal.loads(request[HEADER:])
        reply = getattr(programs, name)(*([streams] if streams else []), *arguments)
        worker.sendall(marshal.dumps(reply))


def reset_signals() -> None:
    """Programs inherit these, and Ray's workers block SIGINT."""
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit())


def main(descriptor: int, scratch: str, log: str, programs: Programs) -> None:
    worker = socket.socket(fileno=descriptor)
    worker.set_inheritable(False)
    reset_signals()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    adopt_orphans()
    try:
        if inner := os.fork():
            worker.close()
            os.waitpid(inner, 0)
        else:
            os.setpgid(0, 0)
            adopt_orphans()
            if log:
                programs.watch(log, scratch)
            with contextlib.suppress(ConnectionError):
                serve(worker, programs)
    finally:
        programs.close()
        shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2], sys.argv[3], Programs())
