"""The answer to each solvable word problem, computed without the package.

Run `python benchmarks/skills/answers.py` to print them.
"""

from functools import cache
from itertools import product
from math import exp, log

import numpy as np
from brute_force import (
    best_total,
    blind_value,
    hidden_total,
    informed_value,
    normalized,
    path_chance,
    tally_value,
)

STAY, END, NO_SIGNAL = np.eye(2), np.zeros((2, 2)), [[1, 1]]
RENEW = [[1, 0], [1, 0]]


def sniffer_dog():
    return 100 * normalized([1 * 0.92, 199 * 0.04])[0]


def unlabelled_crate():
    dud = np.array([0.01, 0.03, 0.05])
    return 100 * normalized([0.5, 0.3, 0.2] * dud**2 * (1 - dud))[2]


def two_cattle_tests():
    return 100 * normalized([0.04 * 0.9 * 0.02, 0.96 * 0.15 * 0.95])[0]


def second_hand_print():
    return 100 * normalized([4 * 0.3**2 * 0.7, 1 * 0.9**2 * 0.1])[0]


def burrito_stall():
    sizes = (40, 80, 120)
    profits = [[7 * min(made, want) - 2 * made - 90 for want in sizes] for made in sizes]
    return blind_value([0.25, 0.45, 0.3], profits)


def boat_insurance():
    return 20000 - exp(0.05 * log(8000) + 0.15 * log(17000) + 0.8 * log(20000))


def gritting():
    weather = [0.55, 0.3, 0.15]
    rewards = -1000 * np.array([[0, 20, 90], [6, 10, 41], [15, 15, 20]])
    return informed_value(weather, np.eye(3), rewards) - blind_value(weather, rewards)


def settle_or_sue():
    win, lose = 24000 * 0.75 - 2500, -4000 - 2500
    return 100 * (7000 - lose) / (win - lose)


def phone_networks():
    year = [[0.8, 0.15, 0.05], [0.1, 0.7, 0.2], [0.05, 0.1, 0.85]]
    return ([50, 30, 20] @ np.linalg.matrix_power(year, 4))[2]


def planning_permit():
    undecided = [[0.2, 0.7, 0], [0, 0.4, 0.25], [0.5, 0, 0.5]]
    return np.linalg.solve(np.eye(3) - undecided, np.ones(3))[0]


def hire_bikes():
    day = [[0.6, 0.3, 0.1], [0.4, 0.4, 0.2], [0.1, 0.1, 0.8]]
    return ([200, 200, 200] @ np.linalg.matrix_power(day, 1000))[2]


def break_point():
    from_deuce = 0.62**2 / (0.62**2 + 0.38**2)
    return 100 * 0.62**2 * from_deuce


def selling_a_piano():
    value = 500
    for _ in range(4):
        value = np.dot([0.3, 0.5, 0.2], np.maximum([400, 700, 1100], value))
    return value


def delivery_van():
    keep = {
        "good": [(0.6, 1000, "good"), (0.4, 1000, "fair")],
        "fair": [(0.5, 2200, "fair"), (0.5, 2200, "poor")],
        "poor": [(1, 4500, "poor")],
    }
    overhaul = [(0.6, 4500, "good"), (0.4, 4500, "fair")]
    sale = {"good": -5000, "fair": -3000, "poor": -500}
    return best_total(lambda van: [keep[van], overhaul], keep, 5, final=sale, best=min)["fair"]


def balloon_seats():
    def prices(seats):
        return [
            [(sells, 0.9 * price, seats - 1), (1 - sells, 0, seats)]
            for price, sells in ((250, 0.25), (160, 0.6))
        ]

    return best_total(prices, [1, 2, 3], 5)[3]


def fairground_tokens():
    def stakes(held):
        return [
            [(0.45, held + stake >= 8, held + stake), (0.55, 0, held - stake)]
            for stake in range(held + 1)
        ]

    return 100 * best_total(stakes, range(8), 4)[3]


def oyster_bed():
    beds = {
        0: [[(1, 2, 0)], [(0.6, -1, 1), (0.4, -1, 0)]],
        1: [[(0.7, 9, 0), (0.3, 9, 1)], [(0.6, -1, 2), (0.4, -1, 1)]],
        2: [[(0.8, 16, 1), (0.2, 16, 2)], [(1, -1, 2)]],
    }
    return best_total(beds.get, beds, discount=0.9)[1]


def getting_to_work():
    places = {
        "home": [[(1, 6, "stop")], [(1, 14, "bridge")]],
        "stop": [[(0.35, 4, "tram"), (0.65, 4, "stop")], [(1, 38, "office")]],
        "tram": [[(0.2, 17, "bridge"), (0.8, 17, "office")]],
        "bridge": [[(1, 25, "office")], [(0.4, 9, "bridge"), (0.6, 17, "office")]],
    }
    return best_total(places.get, places, best=min)["home"]


def museum_donors():
    def packs(supporter):
        chances, stays = ((0.9, 0.7), 1) if supporter == "active" else ((0.4, 0.1), 0.8)
        return [
            [
                (active, 120 / 1.05 - cost, "active"),
                (stays - active, -cost, "lapsed"),
                (1 - stays, -cost, "gone"),
            ]
            for active, cost in zip(chances, (30, 0), strict=True)
        ]

    return best_total(packs, ["active", "lapsed"], discount=1 / 1.05)["lapsed"]


def espresso_habit():
    month = np.array([[0.7, 0.3, 0], [0, 0.6, 0.4], [1, 0, 0]])
    return np.linalg.solve(np.eye(3) - 0.95 * month, [900, 600, -1200])[0]


def wheat_or_clover():
    def crops(soil):
        wheat = (15, 60, 100)[soil]
        return [
            [(0.5, wheat, soil), (0.5, wheat, max(soil - 1, 0))],
            [(0.2, 10, soil), (0.8, 10, min(soil + 1, 2))],
        ]

    habit = best_total(lambda soil: crops(soil)[:1], range(3), discount=0.85)
    return best_total(crops, range(3), discount=0.85)[1] - habit[1]


def help_desk_rule():
    still_open = [[0.15, 0.5, 0], [0, 0.25, 0.15], [0, 0.1, 0]]
    return np.linalg.solve(np.eye(3) - still_open, [1, 12, 80])[0] + 2


@cache
def matchsticks(left=17):
    return max((-matchsticks(left - take) for take in (1, 3, 4) if take <= left), default=5)


def race_to_the_flag():
    @cache
    def wins(mine, theirs, turns):
        if theirs <= 0 or turns == 0:
            return 0
        stuck = wins(theirs, mine, turns - 1)
        return 1 - min(
            fails * stuck + (1 - fails) * wins(theirs, mine - squares, turns - 1)
            for squares, fails in ((1, 0.2), (2, 0.55))
        )

    return 100 * wins(3, 2, 60)


def row_of_envelopes():
    def lead(row):
        return max(row[0] - lead(row[1:]), row[-1] - lead(row[:-1])) if row else 0

    return -lead([8, 15, 3, 7, 20, 4])


def well_survey():
    ground, rewards = [1 / 3, 2 / 3], [[16000, -9000], [0, 0]]
    surveyed = informed_value(ground, [[0.85, 0.15], [0.25, 0.75]], rewards)
    return surveyed - blind_value(ground, rewards)


def moisture_probe():
    slab, rewards = [0.2, 0.8], [[-2000, 0], [-450, -450]]
    tested = informed_value(slab, [[0.7, 0.3], [0.1, 0.9]], rewards)
    return tested - 260 - blind_value(slab, rewards)


def ski_trip():
    snow = np.dot([0.7, 0.3], [[0.8, 0.2], [0.3, 0.7]])
    return informed_value(snow, [[0.9, 0.1], [0.25, 0.75]], [[1500, -2000], [-200, -200]]) - 60


def pilot_episode():
    show, rewards = [0.2, 0.5, 0.3], [[12, 1, -8], [5, 1, -2], [0, 0, 0]]
    audience = [[0.7, 0.2, 0.1], [0.3, 0.5, 0.2], [0.1, 0.3, 0.6]]
    return informed_value(show, audience, rewards) - 0.3 - blind_value(show, rewards)


def pass_or_tunnel():
    return 4 - informed_value([0.3, 0.7], [[0.8, 0.2], [0.1, 0.9]], [[-140, -50], [-80, -80]])


def mums_kettle():
    night, used, skipped = [[0.9, 0.1], [0.4, 0.6]], [0.95, 0.45], [0.05, 0.55]
    days = [(night, seen) for seen in (used, skipped, skipped, used)]
    return 100 * path_chance([1, 0], days, time=4, state=1)


def bottling_line():
    night, fine, under = [[0.85, 0.15], [0, 1]], [0.9, 0.4], [0.1, 0.6]
    days = [(night, seen) for seen in (fine, under, [1, 1], under, under)]
    return 100 * path_chance([1, 0], days, time=2, state=1)


def robot_vacuum():
    east = np.array([[0.25, 0.75, 0], [0, 0.25, 0.75], [0, 0, 1]])
    carpet = np.array([0.1, 0.4, 0.85])
    moves = [(east, 1 - carpet), (east, carpet), (np.flip(east), 1 - carpet)]
    return 100 * path_chance([1, 1, 1], moves, time=3, state=1)


def truffle_lot():
    sniff = ([-15, -15], STAY, [[0.8, 0.3], [0.2, 0.7]])
    return hidden_total([0.5, 0.5], [sniff, ([300, -400], END, []), ([0, 0], END, [])], 4)


def pond_filter():
    run = ([500, 100], [[0.75, 0.25], [0, 1]], [[0.2, 0.7], [0.8, 0.3]])
    return hidden_total([0.8, 0.2], [run, ([-50, -50], RENEW, NO_SIGNAL)], 5)


def two_tunnels():
    return tally_value([0.6, 0.4], [[1, 0]], 0.75, [[-2, -2]], [[40, -90], [-90, 40]], 0.95, 20)


def short_sighted_ads():
    ads = [
        (pays * clicks, STAY, [clicks, 1 - clicks])
        for pays, clicks in ((1, np.array([0.5, 0.3])), (2, np.array([0.05, 0.4])))
    ]
    return hidden_total([0.6, 0.4], ads, 4, lookahead=1)


def two_votes_ahead():
    # Votes come in pairs: a pair that agrees ends the asking, and a split pair starts it afresh.
    agree = 0.7**2 + 0.3**2
    return (200 * 0.7**2 - 300 * 0.3**2 - 2 * 5) / agree


def pump_controller():
    run = ([100, 20], [[0.8, 0.2], [0, 1]], [[0.1, 0.75], [0.9, 0.25]])
    return hidden_total([0.7, 0.3], [run, ([-10, -10], RENEW, NO_SIGNAL)], 6, lookahead=2)


def lost_drone():
    # Swapping two searches shows that the likeliest find should always come first.
    there = np.array([26, 22, 18, 14, 12, 8]) / 100
    overlook = np.array([60, 30, 50, 20, 70, 40]) / 100
    finds = np.concatenate([there * overlook**misses * (1 - overlook) for misses in range(60)])
    return 1000 * np.sort(finds)[::-1] @ 0.85 ** np.arange(len(finds))


def four_fishing_spots():
    good = np.transpose(list(product([0, 1], repeat=4)))
    return tally_value(np.ones(16), good, 0.8, 10 + 30 * good, [np.zeros(16)], 0.85, reach=8)


def five_leaky_pipes():
    leak = np.eye(5)
    checks, digs = np.full((5, 5), -20), 1500 * leak - 500
    return tally_value([30, 25, 20, 15, 10], leak, 0.8, checks, digs, 0.95, reach=5)


ANSWERS = {
    "d01": lost_drone,
    "d02": well_survey,
    "d03": matchsticks,
    "d05": burrito_stall,
    "d06": short_sighted_ads,
    "d08": selling_a_piano,
    "d09": phone_networks,
    "d10": oyster_bed,
    "d11": sniffer_dog,
    "d12": truffle_lot,
    "d13": mums_kettle,
    "d14": espresso_habit,
    "h02": pond_filter,
    "h03": row_of_envelopes,
    "h04": pass_or_tunnel,
    "h05": two_votes_ahead,
    "h08": delivery_van,
    "h09": two_tunnels,
    "h10": help_desk_rule,
    "h11": settle_or_sue,
    "h14": pump_controller,
    "h16": race_to_the_flag,
    "h18": hire_bikes,
    "h19": four_fishing_spots,
    "h20": boat_insurance,
    "h21": wheat_or_clover,
    "h22": museum_donors,
    "h24": gritting,
    "h25": planning_permit,
    "h26": moisture_probe,
    "h27": pilot_episode,
    "h28": getting_to_work,
    "h29": unlabelled_crate,
    "h30": ski_trip,
    "h31": fairground_tokens,
    "h32": second_hand_print,
    "h33": balloon_seats,
    "h34": bottling_line,
    "h35": break_point,
    "h36": five_leaky_pipes,
    "h37": robot_vacuum,
    "h39": two_cattle_tests,
}

if __name__ == "__main__":
    for identifier, answer in ANSWERS.items():
        print(f"{identifier}  {answer():.6g}")
