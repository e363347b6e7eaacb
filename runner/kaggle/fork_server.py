"""A supervisor that has done the slow imports, and forks each agent instead of starting Python.

It never runs an agent's own code, so every game starts from the same state. Its arguments are the
environment, the modules to import, and those of any supervisor.
"""

import contextlib
import gc
import os
import sys
import traceback
import warnings
from importlib import import_module
from typing import NoReturn

from ..files.watcher import Watcher
from ..programs.processes import supervisor_main
from ..programs.processes.fork_server_main import code_of, set_up_fork
from . import agent_main, package

MODULE = "tiltyard.runner.kaggle.fork_server"
_MOST_DESCRIPTORS = 256  # the server has a few of its own, and three for each seat


class ForkedPrograms(supervisor_main.Programs):
    """Any other command, such as one under a cap on memory, starts as it usually does."""

    def watch(self, log: str, scratch: str) -> None:
        """The usual way would leave a module called `files`, and hide an agent's own."""
        self._watcher = Watcher(log, scratch)
        self._watcher.start()

    def _spawn(
        self, arguments: tuple[str, ...], added: dict[str, str], folder: str, streams: list[int]
    ) -> int:
        if arguments[:-2] != agent_main.COMMAND:
            return super()._spawn(arguments, added, folder, streams)
        os.chdir(folder)
        with contextlib.suppress(Exception):  # it is no file, or the agent will say what is wrong
            code_of(arguments[-1])
        if not (pid := os.fork()):
            _become_agent(arguments[-2:], added, streams)
        self._statuses[pid] = None
        return pid


def _become_agent(
    arguments: tuple[str, ...], added: dict[str, str], streams: list[int]
) -> NoReturn:
    status = 1
    try:
        set_up_fork(streams, {os.fsencode(k): os.fsencode(value) for k, value in added.items()})
        os.closerange(len(streams), _MOST_DESCRIPTORS)  # the other seats' pipes among them
        agent_main.play(*arguments)
        status = 0
    except SystemExit as ending:
        if isinstance(ending.code, int | None):
            status = ending.code or 0
        else:
            print(ending.code, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    finally:  # it must never return into the supervisor's code
        with contextlib.suppress(BaseException):
            sys.stderr.flush()
        os._exit(status & 0xFF)


def main(environment: str, modules: str, descriptor: str, scratch: str, log: str) -> None:
    """Imports come first: once files are watched, loading a library would wait for itself."""
    package.import_bare(environment)
    for name in modules.split():
        with contextlib.suppress(Exception):  # the agent will meet that error itself
            import_module(name)
    # The watcher's thread holds no lock that an agent needs.
    warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning)
    gc.freeze()  # or a collection in each agent would copy all of the server's memory
    supervisor_main.main(int(descriptor), scratch, log, ForkedPrograms())


if __name__ == "__main__":
    main(*sys.argv[1:])
