"""A goose for Kaggle's Hungry Geese. It is a submission as it stands."""

FOOD = 0.2  # tune: 0..5 - for each step nearer to food
RISK = 0.5  # tune: 0..20 - against a cell that another head can reach
ROOM = 0.0  # tune: 0..5 - for each free neighbour of a cell

STEPS = {"NORTH": (-1, 0), "EAST": (0, 1), "SOUTH": (1, 0), "WEST": (0, -1)}
last_head = None


def neighbours(cell, config):
    row, column = divmod(cell, config.columns)
    return {
        move: (row + down) % config.rows * config.columns + (column + right) % config.columns
        for move, (down, right) in STEPS.items()
    }


def distance(a, b, config):
    down = abs(a // config.columns - b // config.columns)
    right = abs(a % config.columns - b % config.columns)
    return min(down, config.rows - down) + min(right, config.columns - right)


def agent(observation, config):
    global last_head
    head = observation.geese[observation.index][0]
    taken = {cell for goose in observation.geese for cell in goose} | {last_head}
    rivals = [goose[0] for goose in observation.geese if goose and goose[0] != head]

    def value(cell):
        food = min((distance(cell, other, config) for other in observation.food), default=0)
        risk = sum(distance(cell, rival, config) == 1 for rival in rivals)
        room = sum(other not in taken for other in neighbours(cell, config).values())
        return -1000 * (cell in taken) - FOOD * food - RISK * risk + ROOM * room

    last_head, moves = head, neighbours(head, config)
    return max(moves, key=lambda move: value(moves[move]))
