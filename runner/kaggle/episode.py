"""Kaggle's interpreter, driven as `Environment.step` drives it, but without its copies.

`env.run` copies the whole state several times a step, and checks the schema of actions anew for
each action. Here the state changes in place, and the schema is compiled once.
"""

import contextlib
import copy
import functools
import json
import random
import threading
from collections.abc import Iterator, Mapping, Sequence
from types import FunctionType
from typing import Any

from jsonschema.validators import validator_for

from ...ai.genes import Value
from . import package
from .environments import Environment
from .options import OVERAGE

ACTIVE, INACTIVE, DONE, ERROR, INVALID = "ACTIVE", "INACTIVE", "DONE", "ERROR", "INVALID"
_USUAL = (ACTIVE, INACTIVE, DONE)
_NUMPY_SEEDS = 2**32
_GLOBAL_RANDOM = threading.Lock()


class Template:
    """What all episodes with the same options and seats share, as Kaggle's own code makes it."""

    def __init__(self, name: str, seats: int, options: Mapping[str, Value]) -> None:
        self.modules = core, utils, module = package.modules(name)
        parts = package.parts_of(module) | {"interpreter": lambda state, env: state}
        parts["specification"] = copy.deepcopy(module.specification)
        self.interpreter = _without_copied_boards(module.interpreter)
        self.env = env = core.Environment(**parts)
        specification = env.specification
        for key, value in options.items():
            if env.configuration.get(key, value) != value:
                setattr(env.configuration, key, value)
        self.state = env.reset(seats)
        for seat in self.state:
            seat.observation.remainingOverageTime = options[OVERAGE]
        fields = specification.observation.items()
        self.shared = [key for key, schema in fields if schema.get("shared")]
        self.hidden = [key for key, schema in fields if schema.get("hidden")]
        usual = utils.schemas.state.properties.action
        self._schema = utils.structify({**usual, **specification.action})
        self._validator = validator_for(self._schema)(self._schema)

    def completed(self, action: Any) -> Any:
        """With the schema's defaults filled in. None gives the action of a seat that waits."""
        return self.modules.utils.default_schema(self._schema, action)

    def flaw_of(self, action: Any) -> str | None:
        return next((error.message for error in self._validator.iter_errors(action)), None)


def _without_copied_boards(interpreter: FunctionType) -> FunctionType:
    """Halite's builds a `Board` for each step, which then makes a needless copy of itself."""
    if not (usual := interpreter.__globals__.get("Board")):
        return interpreter
    board = type("Board", (usual,), {"__deepcopy__": lambda self, memo: self})
    return FunctionType(interpreter.__code__, interpreter.__globals__ | {"Board": board})


@functools.lru_cache(maxsize=16)
def _template(name: str, seats: int, options: tuple[tuple[str, Value], ...]) -> Template:
    return Template(name, seats, dict(options))


class Episode:
    """One game. The interpreter takes it for its `env`, and so decides the public names."""

    def __init__(
        self, environment: Environment, seed: int, seats: int, options: Mapping[str, Value]
    ) -> None:
        self.template = template = _template(environment.name, seats, tuple(options.items()))
        utils = template.modules.utils
        self._struct, self._interpreter = utils.Struct, template.interpreter
        self.configuration, self.info = utils.structify(template.env.configuration), {}
        if environment.seed_key:
            setattr(self.configuration, environment.seed_key, seed % _NUMPY_SEEDS)
        self._random_state = random.Random(seed).getstate()
        # What the interpreter has said of each seat whose action it refused.
        self.refusals: dict[int, str] = {}
        self.state: list[Any] = utils.structify(template.state)
        for seat in self.state:
            seat.status = INACTIVE
        self.steps, self.done = [self.state], True  # `steps` all share today's observations
        with self._own_random():
            self._interpret(self.state)
        for seat, first in zip(self.state, template.state, strict=True):
            seat.status = first.status
        self.done, self._draws = False, not (environment.seed_key or environment.needs_opening)

    def active(self) -> list[int]:
        return [at for at, seat in enumerate(self.state) if seat.status == ACTIVE]

    def observation(self, seat: int) -> dict[str, Any]:
        """It shares its values with the state."""
        first, own = self.state[0].observation, dict(self.state[seat].observation)
        for key in self.template.shared:
            own[key] = first[key]
        for key in self.template.hidden:
            own.pop(key, None)
        return own

    def step(self, actions: Mapping[int, Any], failures: Mapping[int, str]) -> None:
        """Each active seat has either a valid action, or the status with which it has failed."""
        state = [self._struct(**seat) for seat in self.state]
        for at, seat in enumerate(state):
            if at in failures:
                seat.action, seat.status = None, failures[at]
            else:
                seat.action = actions[at] if at in actions else self.template.completed(None)
        with self._own_random() if self._draws else contextlib.nullcontext():
            self._interpret(state)
        if len(self.steps) >= self.configuration.episodeSteps - 1:
            for seat in self.state:
                seat.status = DONE if seat.status in _USUAL else seat.status
        self.steps.append(self.state)
        self.done = not self.active()

    def rewards(self) -> list[float | None]:
        return [seat.reward for seat in self.state]

    def snapshot(self) -> Sequence[Any]:
        """A copy of the state, as a step of Kaggle's replays."""
        return json.loads(json.dumps(self.state))

    def debug_print(self, message: str) -> None:
        """`env.run` drops these remarks too, such as why a goose has died."""

    def _interpret(self, state: list[Any]) -> None:
        self.state = self._interpreter(state, self)
        for at, seat in enumerate(self.state):
            seat.observation = self._struct(**seat.observation)  # it may be a plain dict now
            if seat.status not in _USUAL:
                seat.reward = None
                if seat.status not in (ERROR, INVALID):
                    self.refusals[at], seat.status = seat.status, INVALID
        self.state[0].observation.step = 0 if self.done else len(self.steps)

    @contextlib.contextmanager
    def _own_random(self) -> Iterator[None]:
        """Some interpreters draw from the module `random`, which the whole process shares."""
        with _GLOBAL_RANDOM:
            outer = random.getstate()
            random.setstate(self._random_state)
            try:
                yield
            finally:
                self._random_state = random.getstate()
                random.setstate(outer)
