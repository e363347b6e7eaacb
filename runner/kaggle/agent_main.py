"""One agent's process, for one game. It loads and calls the agent as Kaggle's `agent.py` does.

Its arguments are the environment, and a file or the name of one of the environment's own agents.
It reads the configuration, and then an observation for each turn, and answers in lines of JSON.
It imports no package but the standard library and small modules of ours.
"""

import json
import os
import random
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

from ..programs.processes.fork_server_main import code_of
from . import package
from .messages import SCALARS, read_messages, structified

MODULE = "tiltyard.runner.kaggle.agent_main"
# With `-P`, no file in the agent's folder hides one of the standard library.
COMMAND = (sys.executable, "-P", "-m", MODULE)
_ACTION_TYPES = (dict, list, tuple, *SCALARS)


def _plain(value: Any) -> Any:
    """For a part of an action that JSON does not know, such as one of NumPy's numbers."""
    return value.tolist() if hasattr(value, "tolist") else repr(value)


_encode = json.JSONEncoder(separators=(",", ":"), default=_plain).encode


def last_callable(name: str) -> Callable[..., Any]:
    """As on Kaggle, the file has no `__file__`, and installed packages hide its own modules."""
    names: dict[str, Any] = {}
    sys.path.append(os.path.dirname(os.path.abspath(name)))
    exec(code_of(name), names)
    if not (callables := [value for value in names.values() if callable(value)]):
        sys.exit(f"{name} defines no function. Kaggle takes the last one for the agent.")
    return callables[-1]


def seed_generators() -> None:
    """Forked processes would otherwise all draw the same numbers from NumPy and PyTorch."""
    random.seed(int(os.environ["TILTYARD_SEED"]) << 8 | 1 + int(os.environ["TILTYARD_SEAT"]))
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
    messages, agent = read_messages(prompts), None
    configuration, _ = next(messages)
    if is_file := name.endswith(".py"):
        configuration["__raw_path__"] = os.path.abspath(name)
    seed_generators()
    for observation, overage in messages:
        observation["remainingOverageTime"] = overage
        if agent is None and is_file:
            agent = last_callable(name)
        elif agent is None:
            agent = import_module(package.module_name(environment)).agents[name]
        wanted = agent.__code__.co_argcount if hasattr(agent, "__code__") else 2
        action = agent(*map(structified, (observation, configuration)[:wanted]))
        # Kaggle refuses a column that is one of NumPy's integers.
        action = action if isinstance(action, _ACTION_TYPES) else repr(action)
        answers.write(f"{_encode(action)}\n".encode())
        answers.flush()


if __name__ == "__main__":
    package.import_bare(sys.argv[1])
    play(*sys.argv[1:])
