"""Runs a command, and reports every path that any of its processes used. As a script, for a build.

On Linux, a seccomp filter stops each process at the system calls that take a path, and ptrace
reads the path. So it needs no help from compilers or interpreters, and holds for any command. A
build is killed when this process's stdin closes, however its parent died. It imports only the
standard library, to start quickly.
"""

import contextlib
import ctypes
import hashlib
import json
import os
import platform
import re
import signal
import stat
import struct
import sys
import threading
from collections.abc import Callable, Iterator

# What a process did with a path.
LOOKED, READ, RAN, LISTED, WROTE = "looked", "read", "ran", "listed", "wrote"
# What a call does, if only its arguments tell.
OPENS, OPENS_BY_STRUCT, CONNECTS, TRACES = "opens", "opens by struct", "connects", "traces"

# Each call's numbers on x86-64 and on Arm, its effect, and the positions of two of its arguments:
# the descriptor of the folder where the path starts, and the path.
CALLS = {
    "open": (2, None, OPENS, None, 0),
    "openat": (257, 56, OPENS, 0, 1),
    "openat2": (437, 437, OPENS_BY_STRUCT, 0, 1),
    "stat": (4, None, LOOKED, None, 0),
    "lstat": (6, None, LOOKED, None, 0),
    "newfstatat": (262, 79, LOOKED, 0, 1),
    "statx": (332, 291, LOOKED, 0, 1),
    "access": (21, None, LOOKED, None, 0),
    "faccessat": (269, 48, LOOKED, 0, 1),
    "faccessat2": (439, 439, LOOKED, 0, 1),
    "chdir": (80, 49, LOOKED, None, 0),
    "readlink": (89, None, LOOKED, None, 0),
    "readlinkat": (267, 78, LOOKED, 0, 1),
    "link": (86, None, READ, None, 0),
    "linkat": (265, 37, READ, 0, 1),
    "execve": (59, 221, RAN, None, 0),
    "execveat": (322, 281, RAN, 0, 1),
    "getdents": (78, None, LISTED, 0, None),
    "getdents64": (217, 61, LISTED, 0, None),
    "creat": (85, None, WROTE, None, 0),
    "mkdir": (83, None, WROTE, None, 0),
    "mkdirat": (258, 34, WROTE, 0, 1),
    "rename": (82, None, WROTE, None, 1),
    "renameat": (264, 38, WROTE, 2, 3),
    "renameat2": (316, 276, WROTE, 2, 3),
    "symlink": (88, None, WROTE, None, 1),
    "symlinkat": (266, 36, WROTE, 1, 2),
    "connect": (42, 203, CONNECTS, None, 1),
    "ptrace": (101, 117, TRACES, None, None),
}
# The column of `CALLS`, and the number by which seccomp knows the processor.
MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
PTRACE_CONT, PTRACE_SEIZE, PTRACE_GET_SYSCALL_INFO = 7, 0x4206, 0x420E
# Follow fork, vfork and clone; stop at exec and for seccomp; kill all if this process dies.
PTRACE_OPTIONS = 0x2 | 0x4 | 0x8 | 0x10 | 0x80 | 0x100000
EVENT_EXEC, EVENT_SECCOMP, WAIT_FOR_THREADS = 4, 7, 0x40000000
PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, SECCOMP_MODE_FILTER = 22, 38, 2
LOAD, JUMP_IF_EQUAL, RETURN, ALLOW, TRACE = 0x20, 0x15, 0x06, 0x7FFF0000, 0x7FF00000
AT_FDCWD, AF_UNIX, PATH_MAX = -100, 1, 4096
# These change by themselves. Every Java process has a file in `hsperfdata`.
VOLATILE = re.compile(r"/(proc|sys|dev|run|var/run)(/|$)|.*/hsperfdata_")
# Where the C library asks for the names of users.
SYSTEM_SOCKET = re.compile(rb"nscd|systemd|/sss/|/dev/log")


class Untraceable(Exception):
    """The command would not work as it does at home if it were traced."""


def signature(path: str) -> str:
    """Changes whenever the file does. It is empty if there is none."""
    link = ""
    with contextlib.suppress(OSError):
        if stat.S_ISLNK((status := os.lstat(path)).st_mode):
            link = f"{os.readlink(path)} "
            status = os.stat(path)
        if stat.S_ISREG(status.st_mode):
            times = status.st_mtime_ns, status.st_ctime_ns  # `cp -p` keeps the first
            return f"{link}{status.st_mode:o} {status.st_size} {times}"
        return f"{link}{stat.S_IFMT(status.st_mode):o}"
    return link


def listing(folder: str) -> str:
    """Changes whenever the names in the folder do."""
    with contextlib.suppress(OSError):
        return hashlib.sha256(repr(sorted(os.listdir(folder))).encode()).hexdigest()[:16]
    return ""


class Tracer:
    """`used` has, for each effect, the paths with their state just before the first such use."""

    def __init__(self, own: str) -> None:
        """`own` is the folder that the command was given."""
        column, self._machine = MACHINES[platform.machine()]
        self._calls = {call[column]: call[2:] for call in CALLS.values() if call[column]}
        self.own, self._libc, self.has_run = own, ctypes.CDLL(None), False
        self._libc.ptrace.argtypes = [ctypes.c_long] * 4
        self.used: dict[str, dict[str, str]] = {e: {} for e in (LOOKED, READ, RAN, LISTED, WROTE)}
        self.is_complete = True  # false if the build had an input that is no file

    def seize(self, pid: int) -> None:
        if self._libc.ptrace(PTRACE_SEIZE, pid, 0, PTRACE_OPTIONS):
            raise Untraceable

    def install_filter(self) -> bool:
        """In the command's first process. The others inherit it."""
        mode = ctypes.c_long(SECCOMP_MODE_FILTER)
        return not self._libc.prctl(PR_SET_SECCOMP, mode, self.filter_program(TRACE))

    def filter_program(self, action: int) -> bytes:
        """It also gives up new privileges, as a thread must that is to install a filter."""
        count = len(self._calls)
        steps = [(LOAD, 0, 0, 4), (JUMP_IF_EQUAL, 0, count + 2, self._machine), (LOAD, 0, 0, 0)]
        steps += [(JUMP_IF_EQUAL, count - at, 0, call) for at, call in enumerate(self._calls)]
        steps += [(RETURN, 0, 0, ALLOW), (RETURN, 0, 0, action)]
        self._code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *s) for s in steps))
        one, zero = ctypes.c_long(1), ctypes.c_long(0)
        self._libc.prctl(PR_SET_NO_NEW_PRIVS, one, zero, zero, zero)
        return struct.pack("HP", len(steps), ctypes.addressof(self._code))

    def on_stop(self, pid: int, status: int) -> None:
        event = status >> 16
        try:
            if event == EVENT_SECCOMP:
                self._on_seccomp_stop(pid)
            elif event == EVENT_EXEC:  # the kernel itself opens a script's interpreter
                self.note(pid, RAN, os.readlink(f"/proc/{pid}/exe"))
        except PermissionError:
            self.is_complete = False
        except (OSError, OverflowError):  # it was killed, or the call will fail too
            pass
        self._libc.ptrace(PTRACE_CONT, pid, 0, 0 if event else os.WSTOPSIG(status))

    def _on_seccomp_stop(self, pid: int) -> None:
        info = ctypes.create_string_buffer(88)
        if self._libc.ptrace(PTRACE_GET_SYSCALL_INFO, pid, len(info), ctypes.addressof(info)) < 0:
            return
        machine, number, *arguments = struct.unpack_from("4xI16x7Q", info)
        if machine != self._machine or number not in self._calls:
            raise Untraceable
        self.on_call(pid, number, arguments)

    def on_call(self, pid: int, number: int, arguments: list[int]) -> None:
        effect, folder_at, path_at = self._calls[number]
        if effect == TRACES:
            raise Untraceable
        data = b"" if path_at is None else _memory(pid, arguments[path_at])
        if effect == CONNECTS:
            self._on_connect(pid, data[: ctypes.c_uint(arguments[2]).value])
            return
        if effect == OPENS:
            effect = self.effect_of_open(arguments[1 if folder_at is None else 2])
        elif effect == OPENS_BY_STRUCT:
            flags = int.from_bytes(_memory(pid, arguments[2])[:8], "little")
            effect = self.effect_of_open(flags)
        path = os.fsdecode(data.partition(b"\0")[0])
        if not path and effect == LOOKED:  # at a file that it has open
            return
        if not path.startswith("/"):
            folder = AT_FDCWD if folder_at is None else ctypes.c_int(arguments[folder_at]).value
            start = os.readlink(f"/proc/{pid}/{'cwd' if folder == AT_FDCWD else f'fd/{folder}'}")
            path = f"{start}/{path}" if path else start
        if effect == RAN and _is_privileged(path):
            raise Untraceable
        self.note(pid, effect, path)

    def _on_connect(self, pid: int, address: bytes) -> None:
        """A server may answer otherwise next time. Cargo's crates never change."""
        is_local = int.from_bytes(address[:2], "little") == AF_UNIX
        if not (is_local and SYSTEM_SOCKET.search(address)):
            self.is_complete &= os.readlink(f"/proc/{pid}/exe").endswith("/cargo")

    def effect_of_open(self, flags: int) -> str:
        return WROTE if flags & (os.O_WRONLY | os.O_RDWR | os.O_CREAT) else READ

    def note(self, pid: int, effect: str, path: str) -> None:
        """The process waits meanwhile."""
        self.has_run = True
        if path.startswith(self.own):  # `..` or a link may lead out of it
            path = os.path.realpath(path)
        if path not in self.used[effect] and not VOLATILE.match(path):
            self.used[effect][path] = listing(path) if effect == LISTED else signature(path)


def _memory(pid: int, address: int) -> bytes:
    memory = os.open(f"/proc/{pid}/mem", os.O_RDONLY)
    try:
        return os.pread(memory, PATH_MAX, address)
    finally:
        os.close(memory)


def _is_privileged(program: str) -> bool:
    """As `sudo` is. Under a filter, it would not get its rights."""
    with contextlib.suppress(OSError):
        has_bit = os.stat(program).st_mode & (stat.S_ISUID | stat.S_ISGID)
        return bool(has_bit) or "security.capability" in os.listxattr(program)
    return False


def can_trace() -> bool:
    if sys.platform != "linux" or platform.machine() not in MACHINES:
        return False
    return tuple(map(int, re.findall(r"\d+", platform.release())[:2])) >= (5, 3)


def executing(*command: str) -> Callable[[], object]:
    """For `run`, to start a program."""
    return lambda: os.execv(command[0], command)


def _become(work: Callable[[], object], tracer: Tracer | None, start: int) -> None:
    try:
        os.setpgid(0, 0)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())  # Ray's workers block SIGINT
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        if os.read(start, 1) and (not tracer or tracer.install_filter()):
            work()
    finally:
        os._exit(1)


def _kill(pid: int) -> None:
    with contextlib.suppress(OSError):
        os.kill(pid, signal.SIGKILL)


def _kill_after(wait: Callable[[], object], shell: int) -> None:
    wait()
    _kill(shell)


def _events(tracer: Tracer | None) -> Iterator[tuple[int, int]]:
    with contextlib.suppress(ChildProcessError):
        while True:
            yield os.waitpid(-1, WAIT_FOR_THREADS if tracer else 0)


def run(work: Callable[[], object], tracer: Tracer | None, wait: Callable[[], object]) -> int:
    """Do `work` in a child process, and give its exit status.

    Whatever it leaves running is killed. So is everything once `wait` has returned.
    """
    start, go = os.pipe()
    if not (shell := os.fork()):
        os.close(go)
        _become(work, tracer, start)
    alive = {shell}
    try:
        if tracer:
            tracer.seize(shell)
        os.write(go, b"!")
        threading.Thread(target=_kill_after, args=[wait, shell], daemon=True).start()
        for pid, status in _events(tracer):
            if tracer and os.WIFSTOPPED(status):
                alive.add(pid)
                tracer.on_stop(pid, status)
                continue
            alive.discard(pid)
            if pid == shell:
                if tracer and not tracer.has_run:  # the filter was refused
                    break
                return os.waitstatus_to_exitcode(status)
        raise Untraceable
    finally:
        for pid in (-shell, *alive):
            _kill(pid)
        for pid, status in _events(tracer):
            if os.WIFSTOPPED(status):  # it was just born
                _kill(pid)


def main(command: str, own: str, mode: str, held: str) -> None:
    """Prints nothing if the command must be run again, untraced. `held` is a descriptor to keep."""
    os.set_inheritable(int(held), False)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    tracer = Tracer(own) if mode == "traced" and can_trace() else None
    with contextlib.suppress(Untraceable, BrokenPipeError):
        status = run(executing("/bin/sh", "-c", command), tracer, lambda: os.read(0, 1))
        used, is_complete = (tracer.used, tracer.is_complete) if tracer else ({}, False)
        print(json.dumps([status, used, is_complete]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
