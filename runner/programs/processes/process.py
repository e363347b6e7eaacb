"""A running program's three pipes. Nothing here blocks for longer than it is allowed to."""

import array
import contextlib
import fcntl
import os
import select
import sys
import termios
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence

from ...loop.failures import Failure, Void, describe_exit, quote
from ..commands.launch import Launch
from .stderr import Stderr
from .stopwatch import GLANCE, LONGEST_INTERVAL, Stopwatch
from .supervisor import Supervisor
from .waits import Waits

MAX_LINE = 1 << 20
# Input that a program has not read is kept for it up to this size, and dropped after that.
MAX_BACKLOG = 1 << 26
# A program is starved if it has not had its time after this many times as long, and this extra.
STARVED_FACTOR = 20
STARVED_SECONDS = 30.0

_CHUNK = 1 << 16
_GLANCE_MS = round(GLANCE * 1000)
# Reading this much between two readings of the stopwatch suggests that a pipe was full.
_BULK = 1 << 14
# No pipe holds more chunks than this, unless its writer is still alive.
_LAST_CHUNKS = 16


class Process:
    """One running program, with its input, output and stderr."""

    def __init__(
        self, supervisor: Supervisor, launch: Launch, seat: int, pid: int, pipes: Sequence[int]
    ) -> None:
        """`seat` is negative for a referee. Others may use the `pipes` while it `is_idle`."""
        self.pid, self.pipes = pid, pipes
        self._stdin, self._stdout, self._stderr = pipes
        self.stderr = Stderr()
        self.waits = Waits(None if seat < 0 else seat)
        self.lines: deque[bytes] = deque()  # read, but not yet asked for
        self.charged = 0.0  # by all stopwatches so far
        self._supervisor, self._memory = supervisor, launch.memory
        self._unfinished, self._backlog = b"", bytearray()
        self._sent = self._received = 0
        self._ended = self._glanced = False
        self._whole: bytearray | None = None  # all output, if it is not taken line by line
        self._began = time.monotonic()
        self._poller = select.poll()
        self._poller.register(self._stdout, select.POLLIN)
        self._poller.register(self._stderr, select.POLLIN)
        self._only_output = [(self._stdout, select.POLLIN)]

    @property
    def is_idle(self) -> bool:
        return not (self.lines or self._unfinished or self._backlog or self._ended)

    @property
    def is_new(self) -> bool:
        return time.monotonic() - self._began < GLANCE

    @property
    def is_running(self) -> bool:
        return self._supervisor.status(self.pid) is None

    def take_back(self, sent: int, stderr: bytes) -> None:
        self._sent += sent
        if stderr:
            self.stderr.feed(stderr)

    def take_over(self, output: bytes) -> None:
        """Go on with a turn for which someone else has waited a glance, and got this much."""
        self._glanced = True
        self._take(output)

    def send(self, data: bytes) -> None:
        """Write what fits. The rest follows while the program is being waited for."""
        if not self._backlog:
            written = self._write(data)
            if written == len(data):
                return
            data = data[written:]
            self._poller.register(self._stdin, select.POLLOUT)
        if len(self._backlog) < MAX_BACKLOG:
            self._backlog += data

    def read_line(self, allowance: float, start_up: float = 0, timed: bool = False) -> bytes:
        """The next line, without its ending. With `timed`, even a quick one is `charged`."""
        lines, glanced, self._glanced = self.lines, self._glanced, False
        if not lines:
            first_reading = 0.0
            if not (timed or glanced or self._ended):  # the usual turn: one poll and one read
                events = self._poller.poll(_GLANCE_MS)
                if events == self._only_output:
                    self._read_output()
                first_reading = GLANCE if events else 0.0
            if not lines:
                watch = Stopwatch(self.pid, first_reading, self.waits.see)
                self._wait(lambda: bool(lines) or self._ended, watch, allowance, start_up, timed)
                if not lines:
                    raise self.crash()
        return lines.popleft().removesuffix(b"\r")

    def collect(self) -> bytearray:
        """From now on, output is added to this and not to `lines`."""
        self._whole = bytearray()
        return self._whole

    def read_until(
        self, done: Callable[[], bool], allowance: float, unwatched: float, word: bytes = b""
    ) -> None:
        """The first `unwatched` seconds cost no reading of /proc, and are charged in full.

        It cannot be `done` before it has written `word`.
        """
        deadline = time.monotonic() + unwatched
        self._collect_until(word, deadline)
        if done():
            return
        left = max(0.0, deadline - time.monotonic())
        watch = Stopwatch(self.pid, left)
        self._wait(lambda: done() or self._ended, watch, allowance - (unwatched - left))
        if not done():
            raise self.crash()

    def read_to_end(self, allowance: float, most: int) -> tuple[bytes, int]:
        """All output, of at most `most` bytes, and the exit status."""
        output = self.collect()

        def over() -> bool:
            if len(output) > most:
                raise Failure(f"bad output: wrote over {most >> 20} MiB")
            return self._ended and self._supervisor.status(self.pid, GLANCE) is not None

        self._wait(over, Stopwatch(self.pid, LONGEST_INTERVAL, self.waits.see), allowance)
        return bytes(output), self._supervisor.status(self.pid) or 0

    def end_input(self) -> None:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123 - keeps the descriptor ours to close
            os.dup2(nowhere.fileno(), self._stdin, inheritable=False)

    def is_ahead(self) -> bool:
        """Whether it has written something that nobody has asked for."""
        ready = not self._ended and self._stdout in dict(self._poller.poll(0))
        return bool(self.lines or (ready and os.read(self._stdout, 1)))

    def unfinished_line(self) -> bytes:
        return self._unfinished

    def crash(self) -> Failure:
        """The failure of a program whose output has ended."""
        # Its pipes close a moment before it can be reaped, and on a busy machine that is long.
        watch = Stopwatch(self.pid, 0)
        while (status := self._supervisor.status(self.pid, GLANCE)) is None:
            watch.read(LONGEST_INTERVAL)
            if watch.charged > LONGEST_INTERVAL:
                break
        self._drain(self._stderr, self.stderr.feed)
        how = "closed its output" if status is None else describe_exit(status)
        cap = f", with its memory capped at {self._memory >> 20} MB" if self._memory else ""
        return Failure(f"crashed: {how}{cap}{self.stderr.quoted_tail()}")

    def close(self) -> None:
        """Call after the supervisor's sweep, so that no program sees its pipes break."""
        self._drain(self._stderr, self.stderr.feed)
        self.stderr.finish()
        for descriptor in self.pipes:
            os.close(descriptor)

    def _collect_until(self, word: bytes, deadline: float) -> None:
        """Or until anything unusual happens. It does little, as it wakes with cold caches."""
        whole, poll, usual, now = self._whole, self._poller.poll, self._only_output, time.monotonic
        assert whole is not None
        while (left := deadline - now()) > 0 and not self._ended and poll(1000 * left) == usual:
            whole += (chunk := os.read(self._stdout, _CHUNK))
            if word in chunk or not chunk.endswith(b"\n") or len(whole) > _CHUNK:
                return

    def _wait(
        self,
        done: Callable[[], bool],
        watch: Stopwatch,
        allowance: float,
        start_up: float = 0,
        timed: bool = False,
    ) -> None:
        excused, received = 0.0, self._received
        starting = start_up > 0
        if timed:
            watch.read(allowance)
        while not done():
            self._exchange(0 if self._ended else watch.until_reading())
            if watch.until_reading() > 0 or done():
                continue
            watch.read(allowance + excused, held_up=self._received - received > _BULK)
            received = self._received
            if starting:
                excused, starting = min(watch.charged, start_up), self._has_read_nothing()
            if watch.elapsed > GLANCE and self._supervisor.status(self.pid) is not None:
                self._drain(self._stdout, self._take)  # a child of its may hold the pipe open
                self._ended = True
            elif watch.charged - excused > allowance:
                self._exchange(0)
                if not done():
                    raise TimeoutError(self._silence())
            elif watch.elapsed > STARVED_FACTOR * (allowance + start_up) + STARVED_SECONDS:
                raise Void(
                    f"the machine is too busy: a program got {watch.charged:.3f} s to think"
                    f" in {watch.elapsed:.0f} s. Use fewer workers."
                )
        if timed:
            watch.stop()
        self.charged += watch.charged - excused

    def _exchange(self, seconds: float) -> None:
        """Wait until a pipe is ready, and serve each that is."""
        for descriptor, _ in self._poller.poll(seconds * 1000):
            if descriptor == self._stdout:
                self._read_output()
            elif descriptor == self._stderr:
                self._read_stderr()
            else:
                del self._backlog[: self._write(self._backlog[:_CHUNK])]
                if not self._backlog:
                    self._poller.unregister(self._stdin)

    def _write(self, data: bytes | bytearray) -> int:
        try:
            written = os.write(self._stdin, data)
        except BlockingIOError:
            return 0
        except BrokenPipeError:  # it reads no more, but may have answered already
            return len(data)
        self._sent += written
        return written

    def _read_output(self) -> None:
        if chunk := os.read(self._stdout, _CHUNK):
            self._received += len(chunk)
            self._take(chunk)
        else:
            self._ended = True
            self._poller.unregister(self._stdout)

    def _take(self, chunk: bytes) -> None:
        if self._whole is not None:
            self._whole += chunk
            return
        lines = (self._unfinished + chunk).split(b"\n")
        if len(lines[0]) > MAX_LINE:
            raise Failure(f"bad output: a line of over {MAX_LINE >> 20} MiB")
        self._unfinished = lines.pop()
        self.lines.extend(lines)

    def _read_stderr(self) -> None:
        if chunk := os.read(self._stderr, _CHUNK):
            self._received += len(chunk)
            self.stderr.feed(chunk)
        else:
            self._poller.unregister(self._stderr)

    def _drain(self, descriptor: int, take: Callable[[bytes], None]) -> None:
        with contextlib.suppress(BlockingIOError):
            for _ in range(_LAST_CHUNKS):
                if not (chunk := os.read(descriptor, _CHUNK)):
                    return
                take(chunk)

    def _has_read_nothing(self) -> bool:
        if sys.platform == "darwin":  # there FIONREAD gives 0 for the end that writes
            return os.fstat(self._stdin).st_size == self._sent
        unread = array.array("i", [0])
        fcntl.ioctl(self._stdin, termios.FIONREAD, unread)
        return unread[0] == self._sent

    def _silence(self) -> str:
        """What can be said about a program that did not answer."""
        if self._unfinished:
            return f"; it wrote '{quote(self._unfinished)}' without a newline"
        return "; it has not read its input" if self._sent and self._has_read_nothing() else ""


def start(supervisor: Supervisor, launches: Mapping[int, Launch]) -> dict[int, Process]:
    """By seat. They are started by one request, since each wakes the supervisor and the worker."""
    ours: list[int] = []
    theirs: list[int] = []
    try:
        for reads in (True, False, False) * len(launches):
            read_end, write_end = os.pipe()
            theirs.append(read_end if reads else write_end)
            ours.append(write_end if reads else read_end)
            os.set_blocking(ours[-1], False)
        pids = supervisor.start(launches.values(), theirs)
    except BaseException:
        theirs += ours
        raise
    finally:
        for end in theirs:
            os.close(end)
    return {
        seat: Process(supervisor, launch, seat, pids[at], ours[3 * at : 3 * at + 3])
        for at, (seat, launch) in enumerate(launches.items())
    }
