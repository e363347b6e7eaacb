/* ai/risk/search.py in C, line for line, as a yardstick for Numba. yardstick.py runs it. */

#include <stdint.h>

enum { TERRITORIES = 42, CONTINENTS = 6, SEATS = 6, NONE = -1 };
enum { MAX_ATTACKERS = 96, MAX_DEFENDERS = 48, OVERWHELMING = 97 };
enum { WON, ATTACKERS_LEFT, DEFENDERS_LEFT };

/* The tables of the map and of the battles, which yardstick.py writes out as constants. */
#include "tables.h"

/* What the search reads of a position, of the genes and of the mind. */
typedef struct {
    int64_t mover, conquered, owners[TERRITORIES], hand_sizes[SEATS];
    double least_odds, kill, idle_army, enemy_reinforcement;
    double break_continent, compactness, card, elimination;
    int64_t held[SEATS], hostile[TERRITORIES], looked_at;
    double worth[TERRITORIES], stakes[TERRITORIES][2], progress[CONTINENTS][12];
    double lone_danger[OVERWHELMING + 1];
} View;

typedef struct { double chance, losses, kills; } Battle;
typedef struct { double value; int64_t target; } Chain;

static double between(int64_t defenders, int64_t row, double up, int column) {
    double low = ENDS[defenders][row][column];
    return low + up * (ENDS[defenders][row + 1][column] - low);
}

static inline Battle battle(double attackers, int64_t defenders) {
    double scale = 1;
    if (defenders > MAX_DEFENDERS) {
        scale = (double)defenders / MAX_DEFENDERS;
        attackers /= scale;
        defenders = MAX_DEFENDERS;
    }
    if (attackers > MAX_ATTACKERS) attackers = MAX_ATTACKERS;
    int64_t row = (int64_t)attackers;
    double up = attackers - row;
    return (Battle){between(defenders, row, up, WON),
                    scale * (attackers - between(defenders, row, up, ATTACKERS_LEFT)),
                    scale * (defenders - between(defenders, row, up, DEFENDERS_LEFT))};
}

static int covers(int64_t territories, int64_t continent) {
    return (territories & MEMBERS[continent]) == MEMBERS[continent];
}

static int64_t strongest_enemy(const View *view, int64_t at) {
    int64_t strongest = 0;
    for (int border = 0; border < 6; border++) {
        int64_t armies = view->hostile[AROUND[at][border]];
        strongest = armies > strongest ? armies : strongest;
    }
    return strongest;
}

static double stake(const View *view, int64_t mine, int64_t at) {
    return view->stakes[at][covers(mine, CONTINENT_OF[at])];
}

static inline double standing(const View *view, int64_t mine, int64_t at, double armies) {
    if (!(ADJACENT[at] & ~mine)) return -view->idle_army * (armies - 1);
    double attackers = strongest_enemy(view, at) - 1 + view->enemy_reinforcement;
    return -battle(attackers, (int64_t)(armies + 0.5)).chance * stake(view, mine, at);
}

static inline double abandoned(const View *view, int64_t mine, int64_t at) {
    int64_t strongest = strongest_enemy(view, at);
    if (strongest > OVERWHELMING) strongest = OVERWHELMING;
    return -view->lone_danger[strongest] * stake(view, mine, at);
}

static double conquest(const View *view, int64_t mine, int64_t target) {
    int64_t continent = CONTINENT_OF[target], loser = view->owners[target];
    double per_bonus = view->progress[continent][__builtin_popcountll(mine & MEMBERS[continent])];
    if (covers(view->held[loser] & ~mine, continent)) per_bonus += view->break_continent;
    double gain = view->worth[target] + per_bonus * BONUS[continent];
    gain += view->compactness * (2 * __builtin_popcountll(ADJACENT[target] & mine) - DEGREE[target]);
    if (!view->conquered && mine == view->held[view->mover]) gain += view->card;
    if ((view->held[loser] & ~mine) == INT64_C(1) << target)
        gain += view->elimination + view->card * view->hand_sizes[loser];
    return gain;
}

static Chain search_chains(View *view, int64_t mine, int64_t at, double armies, int64_t depth) {
    Chain best = {standing(view, mine, at, armies), NONE};
    int64_t targets = ADJACENT[at] & ~mine;
    if (armies <= 1 || !targets) return best;
    double beaten = abandoned(view, mine, at);
    for (; targets; targets &= targets - 1) {
        int64_t target = __builtin_ctzll(targets), defenders = view->hostile[target];
        Battle odds = battle(armies - 1, defenders);
        if (odds.chance < view->least_odds) continue;
        int64_t grown = mine | INT64_C(1) << target;
        double survivors = (armies - 1 - odds.losses) / odds.chance;
        view->hostile[target] = 0;
        double won = conquest(view, mine, target) + abandoned(view, grown, at);
        won += depth == 1 ? standing(view, grown, target, survivors)
                          : search_chains(view, grown, target, survivors, depth - 1).value;
        view->hostile[target] = defenders;
        view->looked_at |= ADJACENT[target];
        double value =
            odds.chance * won + (1 - odds.chance) * beaten + view->kill * odds.kills - odds.losses;
        if (value == best.value && best.target != NONE && PLACE[at][target] < PLACE[at][best.target])
            best.target = target;
        if (value > best.value) best = (Chain){value, target};
    }
    return best;
}

/* The sum of the values and targets of a stack in each of the mover's territories. */
double search_all(View *views, int64_t count, double armies, int64_t depth) {
    double total = 0;
    for (View *view = views; view < views + count; view++) {
        int64_t mine = view->held[view->mover];
        for (int64_t at = 0; at < TERRITORIES; at++) {
            if (mine >> at & 1) {
                Chain chain = search_chains(view, mine, at, armies, depth);
                total += chain.value + chain.target;
            }
        }
    }
    return total;
}
