"""A light, deterministic submission for any of the five games, which misbehaves on order.

Its user adds a line that sets `ORDERS`: a `game`, a `salt`, and perhaps a `fault` and the `turn` on
which that happens. With `echo`, every action depends on all that the agent has been shown.
"""

import json
import random
import time
import zlib

ORDERS = {}
MOVES = ["NORTH", "EAST", "SOUTH", "WEST"]
ILLEGAL = {
    "connectx": 99,
    "halite": {"0-1": "UP"},
    "hungry_geese": "UP",
    # In these two, Kaggle ignores an illegal action.
    "kaggriculture": {"farmer": ["FLY"], "market": [["SELL", "GOLD", -1]]},
    "orbit_wars": [[0, 0.0, -5], [999, 0.0, 1], [1]],
}
memory = {"turns": 0, "heading": 0, "rng": random.Random(0)}


def connectx(seen, config, rng):
    return rng.choice([c for c in range(config.columns) if not seen.board[c]])


def halite(seen, config, rng):
    money, yards, ships = seen.players[seen.player]
    actions = {ship: rng.choice(MOVES) for ship in ships if rng.random() < 0.5}
    if ships and not yards:
        return actions | {next(iter(ships)): "CONVERT"}
    return actions | {yard: "SPAWN" for yard in yards if len(ships) < 3 and money >= 1000}


def hungry_geese(seen, config, rng):
    rows, columns = config.rows, config.columns
    row, column = divmod(seen.geese[seen.index][0], columns)
    taken = {cell for goose in seen.geese for cell in goose}

    def cost(heading):
        y, x = (row + (-1, 0, 1, 0)[heading]) % rows, (column + (0, 1, 0, -1)[heading]) % columns
        food = min(abs(y - cell // columns) + abs(x - cell % columns) for cell in seen.food)
        return 100 * (y * columns + x in taken) + food + 4 * rng.random()

    memory["heading"] = min(((memory["heading"] + turn) % 4 for turn in (-1, 0, 1)), key=cost)
    return MOVES[memory["heading"]]


def kaggriculture(seen, config, rng):
    farm, market = seen.farms[seen.player], []
    tile = farm.tiles[farm.farmer[1]][farm.farmer[0]]
    if not seen.private.seeds.get("CARROT"):
        market.append(["BUY_SEED", "CARROT", 1])
    if carrots := seen.private.shed.get("CARROT"):
        market.append(["SELL", "CARROT", carrots])
    work = ["PLANT", "CARROT"] if tile is None else [rng.choice(["WATER", "WATER", "HARVEST"])]
    return {"farmer": [rng.choice(MOVES)] if rng.random() < 0.1 else work, "market": market}


def orbit_wars(seen, config, rng):
    own = (planet for planet in seen.planets if planet[1] == seen.player and planet[5] >= 20)
    return [[planet[0], 6.283 * rng.random(), planet[5] // 2] for planet in own]


def agent(observation, configuration):
    game, rng = ORDERS["game"], memory["rng"]
    if ORDERS.get("echo"):
        shown = {**observation, "remainingOverageTime": 0}, {**configuration, "__raw_path__": ""}
        rng.seed(zlib.crc32(json.dumps([ORDERS["salt"], shown], sort_keys=True).encode()))
    elif not memory["turns"]:
        rng.seed(ORDERS["salt"])
    memory["turns"] += 1
    fault = ORDERS.get("fault") if memory["turns"] == ORDERS.get("turn") else None
    if fault == "crash":
        raise ValueError("as ordered")
    if fault == "illegal":
        return ILLEGAL[game]
    if fault == "time-out":
        time.sleep(configuration.actTimeout + observation.remainingOverageTime + 0.3)
    return globals()[game](observation, configuration, rng)
