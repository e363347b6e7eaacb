"""One agent's process, for one game. It loads and calls the agent as Kaggle's `agent.py` does.

Its arguments are the environment, and a file or the name of one of the environment's own agents.
It reads the configuration, and then for each turn the overage that is left and an observation.
It imports only the standard library.
"""

import json
import os
import random
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from . import package

MODULE = "tiltyard.runner.kaggle.agent_main"
# With `-P`, no file in the agent's folder hides one of the standard library.
COMMAND = (sys.executable, "-P", "-m", MODULE)
_ACTION_TYPES = (dict, list, tuple, str, int, float, type(None))


class Struct(dict[str, Any]):
    """Kaggle hands agents dicts whose keys are attributes too."""

    def __setattr__(self, name: str, value: Any) -> None:
        self.__dict__[name] = self[name] = value


def _struct(entries: dict[str, Any]) -> Struct:
    struct = Struct(entries)
    struct.__dict__.update(entries)
    return struct


def _plain(value: Any) -> Any:
    """For a part of an action that JSON does not know, such as one of NumPy's numbers."""
    return value.tolist() if hasattr(value, "tolist") else repr(value)


_decode = json.JSONDecoder(object_hook=_struct).decode
_encode = json.JSONEncoder(separators=(",", ":"), default=_plain).encode


def last_callable(path: Path) -> Callable[..., Any]:
    """As on Kaggle, the file has no `__file__`, and installed packages hide its own modules."""
    names: dict[str, Any] = {}
    sys.path.append(str(path.parent))
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), names)
    if not (callables := [value for value in names.values() if callable(value)]):
        sys.exit(f"{path.name} defines no function. Kaggle takes the last one for the agent.")
    return callables[-1]


def seed_generators() -> None:
    """Forked processes would otherwise all draw the same numbers from NumPy and PyTorch."""
    random.seed(f"{os.environ['TILTYARD_SEED']} {os.environ['TILTYARD_SEAT']}")
    number = random.getrandbits(32)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(number)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(number)


def play(environment: str, name: str) -> None:
    # Whatever the agent prints or reads, even from C, stays clear of the protocol.
    prompts, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout, sys.argv = sys.stderr, [name]
    configuration, agent, path = json.loads(prompts.readline()), None, Path(name).absolute()
    if is_file := name.endswith(".py"):
        configuration["__raw_path__"] = str(path)
    seed_generators()
    for line in prompts:
        overage, _, text = line.decode().partition(" ")
        observation = _decode(text)
        observation.remainingOverageTime = float(overage)
        if agent is None and is_file:
            agent = last_callable(path)
        elif agent is None:
            agent = import_module(package.module_name(environment)).agents[name]
        wanted = agent.__code__.co_argcount if hasattr(agent, "__code__") else 2
        action = agent(*[observation, _struct(configuration)][:wanted])
        # Kaggle refuses a column that is one of NumPy's integers.
        action = action if isinstance(action, _ACTION_TYPES) else repr(action)
        answers.write(f"{_encode(action)}\n".encode())
        answers.flush()


if __name__ == "__main__":
    package.import_bare(sys.argv[1])
    play(*sys.argv[1:])
