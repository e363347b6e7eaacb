"""Pentago-Swap: a stone on any free cell."""

import random
import sys

input()
for board in sys.stdin:
    cell = random.choice([at for at, stone in enumerate(board) if stone == "."])
    print(cell // 6, cell % 6, "TL", "BR")
