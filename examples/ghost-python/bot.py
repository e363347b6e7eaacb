"""A small Ghost in the Cell bot. Each factory sends its spare cyborgs to the best target."""

import argparse
import sys
from typing import NamedTuple

MINE = 1


class Factory(NamedTuple):
    owner: int
    cyborgs: int
    production: int


def read_distances():
    input()  # the number of factories
    links, distances = int(input()), {}
    print(f"[TDATA] links = {links}", file=sys.stderr)  # a row of the `notes` view
    for _ in range(links):
        one, other, turns = map(int, input().split())
        distances[one, other] = distances[other, one] = turns
    return distances


def read_factories(entity_count):
    rows = [input().split() for _ in range(entity_count)]
    return {int(row[0]): Factory(*map(int, row[2:5])) for row in rows if row[1] == "FACTORY"}


def orders(factories, distances, genes):
    def value(source, target):
        factory, turns = factories[target], distances[source, target]
        return (factory.production + 0.1) / (factory.cyborgs + 5) / turns**genes.distance_exponent

    yield "WAIT"
    targets = [target for target, factory in factories.items() if factory.owner != MINE]
    for source, factory in factories.items():
        if factory.owner == MINE and factory.cyborgs > genes.reserve and targets:
            target = max(targets, key=lambda target: value(source, target))
            yield f"MOVE {source} {target} {factory.cyborgs - genes.reserve}"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--reserve", type=int, default=10)
    parser.add_argument("--distance_exponent", type=float, default=0.5)
    genes = parser.parse_args()
    distances = read_distances()
    for entity_count in sys.stdin:
        print(";".join(orders(read_factories(int(entity_count)), distances, genes)), flush=True)


if __name__ == "__main__":
    main()
