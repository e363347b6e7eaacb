"""Ray's autoscaler, which says why it failed only in its logs, and obeys only its file."""

import copy
import json
import re
from pathlib import Path

import yaml

from ..machines.file import Config
from ..machines.preparation import plain, steps_in

FILE = "ray_bootstrap_config.yaml"  # in the head's home folder. It is read again every few seconds
LOGS = ("monitor.log", "monitor.out")
_REFUSAL = re.compile(r"Failed to launch \d+ nodes of type (\S+): (?:Node Launch Exception )?(.+)")
_UNLIMITED = "tiltyard_unlimited"  # a limited file has the user's under this key of `metadata`
MAX_WORDS = 1500


class Autoscaler:
    """`config` is its file as `up` has left it."""

    def __init__(self, home: Path, logs: Path) -> None:
        self._file, self._read = home / FILE, dict.fromkeys((logs / name for name in LOGS), 0)
        config: Config = yaml.safe_load(self._file.read_bytes())
        self.config: Config = (config.get("metadata") or {}).get(_UNLIMITED, config)

    def new_problem(self) -> str | None:
        """The last one since the previous call."""
        news = "".join(map(self._news, list(self._read)))
        problems = [
            f"The cloud refuses a machine of the type `{kind}`: {words.strip()[:MAX_WORDS]}"
            for kind, words in _REFUSAL.findall(plain(news))
        ]
        problems += [f"On a new machine, {s}" for s in steps_in(news) if s.output is not None]
        return problems[-1] if problems else None

    def limit(self, workers: int | None) -> None:
        """To so many worker machines. None gives it the user's own limit again."""
        config = copy.deepcopy(self.config)
        if workers is not None:
            config["max_workers"] = workers
            config["metadata"] = (config.get("metadata") or {}) | {_UNLIMITED: self.config}
            for kind in config["available_node_types"].values():
                kind["min_workers"] = 0
        partial = self._file.with_name(f".{FILE}")
        partial.touch(mode=0o600)
        partial.write_text(json.dumps(config))
        partial.replace(self._file)

    def _news(self, log: Path) -> str:
        """Whole lines only."""
        if not log.exists():
            return ""
        if log.stat().st_size < self._read[log]:  # Ray has begun it anew
            self._read[log] = 0
        with log.open("rb") as file:
            file.seek(self._read[log])
            lines = b"".join(file.read().rpartition(b"\n")[:2])
        self._read[log] += len(lines)
        return lines.decode(errors="replace")
