"""The same games in Tiltyard and under Kaggle's own `env.run`. The benchmarks use this too."""

import contextlib
import copy
import json
import random
from pathlib import Path
from statistics import fmean

from tiltyard.ai.game import Batch
from tiltyard.ai.genes import decode, encode
from tiltyard.ai.protocol import Breach
from tiltyard.runner.catalogue import find_game
from tiltyard.runner.kaggle import package
from tiltyard.runner.kaggle.starts import opening
from tiltyard.runner.programs.bot import ProgramBot
from tiltyard.runner.programs.settings import Limits

SCRIPT = Path(__file__).with_name("scripted_agent.py").read_text()
SEED_KEYS = {"halite": "randomSeed", "kaggriculture": "seed", "orbit_wars": "seed"}


def scripted(folder, game, salt, **orders):
    """Writes a scripted agent, and gives its path."""
    path = folder / f"{game}_{salt}_{orders.get('fault')}.py"
    path.write_text(f"{SCRIPT}\nORDERS = {orders | {'game': game, 'salt': salt}!r}\n")
    return path


@contextlib.contextmanager
def hosted(name, folder, **limits):
    game = find_game(f"kaggle:{name}").under(Limits(**limits))
    game.prepare(folder)
    with contextlib.closing(game):
        yield game


def batch_of(game, players, seeds, **options):
    """A player is the path of a file, or the name of one of the environment's agents."""
    bots = [
        game.bots.get(player) or ProgramBot(player.stem, command=("python3", str(player)))
        for player in players
    ]
    options = decode(game.options, encode(game.options, options))
    return Batch.of([(bot, ()) for bot in bots], seeds, options)


def env_run(name, files, seed, options):
    """Kaggle's `Environment` after a game, with nothing of Tiltyard's but the opening."""
    core, _, module = package.modules(name)
    specification = copy.deepcopy(module.specification)
    specification["observation"]["remainingOverageTime"] = options["overage"]
    core.register(name, package.parts_of(module) | {"specification": specification})
    configuration = {"episodeSteps": options["episodeSteps"]}
    if options["actTimeout"] % 1:  # the defaults are whole, and agents would see 2.0 for 2
        configuration["actTimeout"] = options["actTimeout"]
    env = core.make(name, configuration | ({SEED_KEYS[name]: seed} if name in SEED_KEYS else {}))
    if columns := opening(seed, options):
        env.reset(2)
        for column in columns:
            env.step([column, column])
    random.seed(seed)
    env.run([str(file) for file in files])
    return env


def differences(game, batch, results, at, env):
    """Between a game of the batch and Kaggle's: in rewards, failures, length and observations."""
    rules = game.referee(int(batch.seeds[at]), batch.seats.shape[1], batch.options)
    for side, line in next(t.moves for t in results.transcripts if t.game == at):
        with contextlib.suppress(Breach):
            rules.forfeit(side) if line is None else rules.answer(side, line)
    sides, failed = batch.seats.shape[1], game.environment.failed_score
    rewards = [seat.reward for seat in env.state]
    scores = [failed if reward is None else reward for reward in rewards]
    failures = {
        seat % sides
        for step in env.steps
        for seat, state in enumerate(step)
        if state.status in ("ERROR", "INVALID", "TIMEOUT")
    }
    pairs = {
        "rewards": (rules.episode.rewards(), rewards),
        "scores": (results.scores[at].tolist(), [fmean(scores[s::sides]) for s in range(sides)]),
        "failures": ({fault.seat for fault in results.faults if fault.game == at}, failures),
        "steps": (int(results.turns[at]), len(env.steps) - 1),
        "observations": (_observations(rules.episode.state), _observations(env.state)),
    }
    return {what: pair for what, pair in pairs.items() if pair[0] != pair[1]}


def _observations(state):
    return json.loads(json.dumps([{**s.observation, "remainingOverageTime": 0} for s in state]))
