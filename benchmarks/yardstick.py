"""How near Numba comes to C, on the search in which Risk's `default` spends most of its time.

    python benchmarks/yardstick.py

Both search the same positions from real games, in turns, and must agree to the last bit.
"""

import ctypes
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from command import header, row

from tiltyard.ai.risk import battle, search
from tiltyard.ai.risk.game import Risk
from tiltyard.ai.risk.kernel import choose
from tiltyard.ai.risk.mind import MIND
from tiltyard.ai.risk.search import search_chains
from tiltyard.engine.jit import lean
from tiltyard.engine.risk import board
from tiltyard.engine.risk.board import TERRITORIES
from tiltyard.engine.risk.state import ATTACK, STATE

GAMES, ARMIES, DEPTH, TURNS = 3, 12.0, 4, 400
# Fused multiplication and addition would round otherwise than Numba does.
COMPILER = ["cc", "-O3", "-march=native", "-ffp-contract=off", "-shared", "-fPIC"]
C_TYPES = {"int64": "int64_t", "float64": "double", "uint8": "uint8_t", "int8": "int8_t"}
TABLES = {
    **{n: getattr(board, n) for n in ("ADJACENT", "BONUS", "CONTINENT_OF", "DEGREE", "MEMBERS")},
    "ENDS": battle.ENDS,
    "AROUND": search.AROUND,
    "PLACE": search.PLACE,
}
# The fields of a `View` in C, in order.
OF_STATE = "mover conquered owners hand_sizes"
OF_GENES = (
    "least_odds kill idle_army enemy_reinforcement break_continent compactness card elimination"
)
OF_MIND = "held hostile looked_at worth stakes progress lone_danger"


def search_all(states, genes, minds, armies, depth):
    total = 0.0
    for index in range(len(states)):
        view = states[index], genes, minds[index]
        mine = minds[index].held[states[index].mover]
        for at in range(TERRITORIES):
            if mine >> at & 1:
                value, target = search_chains(view, mine, at, armies, depth)
                total += value + target
    return total


def positions():
    """The states in which `default` has to attack or pass, its genes, and its minds there."""
    risk, states, minds = Risk(), [], []
    batch = risk.batch([("default", {})] * 2, range(GAMES))
    for game in range(GAMES):
        referee, speakers = risk.table(batch, game)
        while referee.waiting():
            seat = referee.waiting()[0]
            state, speaker = referee.state, speakers[seat]
            if state["phase"] == ATTACK:
                choose(state, referee.menu, speaker.genes, speaker.mind)
                states.append(state.copy())
                minds.append(speaker.mind.copy())
            referee.answer(seat, speaker.answer(iter(referee.prompt(seat).splitlines())))
    return np.array(states, STATE), risk.players(batch)[0], np.array(minds, MIND)


def views_for_c(states, genes, minds):
    columns = [states[name] for name in OF_STATE.split()]
    columns += [np.full(len(states), genes[name]) for name in OF_GENES.split()]
    columns += [minds[name] for name in OF_MIND.split()]
    return np.hstack([column.reshape(len(states), -1).view(np.int64) for column in columns])


def build(folder):
    with (folder / "tables.h").open("w") as file:
        for name, table in TABLES.items():
            sizes = "".join(f"[{size}]" for size in table.shape)
            values = str(table.tolist()).replace("[", "{").replace("]", "}")
            print(f"static const {C_TYPES[table.dtype.name]} {name}{sizes} = {values};", file=file)
    source, library = Path(__file__).with_suffix(".c"), folder / "yardstick.so"
    subprocess.run([*COMPILER, "-I", folder, source, "-o", library], check=True)
    function = ctypes.CDLL(library).search_all
    function.argtypes = ctypes.c_void_p, ctypes.c_int64, ctypes.c_double, ctypes.c_int64
    function.restype = ctypes.c_double
    return function


def main(folder):
    states, genes, minds = positions()
    views, in_c = views_for_c(states, genes, minds), build(folder)
    # A cache would not notice an edit to the search, which lies in another folder.
    os.environ["TILTYARD_CACHE"] = str(folder)
    in_numba = lean(search_all)
    contenders = {
        "Numba": lambda: in_numba(states, genes, minds, ARMIES, DEPTH),
        "C": lambda: in_c(views.ctypes.data, len(views), ARMIES, DEPTH),
    }
    assert contenders["Numba"]() == contenders["C"]()
    seconds = dict.fromkeys(contenders, 0.0)
    for _ in range(TURNS):
        for name, contender in contenders.items():
            began = time.process_time()
            contender()
            seconds[name] += time.process_time() - began
    header("Language", "µs for each position", "Share of C's speed")
    for name, took in seconds.items():
        row(name, f"{1e6 * took / TURNS / len(states):.2f}", f"{seconds['C'] / took:.0%}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
