"""A student who works from the wording, and rounds at every step, earns full marks."""

import os
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import product
from types import SimpleNamespace

import pytest

from math_ai_agents.exercises import find_assignment, variant
from math_ai_agents.exercises.data import plain
from math_ai_agents.exercises.keys.numeric import Number


def digits(x):
    """Three significant digits, with a half rounded away from 0 as at school."""
    return float(Context(3, ROUND_HALF_UP).create_decimal(f"{x:.10f}"))


def decimals(places):
    return lambda x: float(Decimal(f"{x:.10f}").quantize(Decimal(10) ** -places, ROUND_HALF_UP))


def bayes(prior, hit, false_alarm, chance):
    seen = chance(prior * hit + (1 - prior) * false_alarm)
    return seen, chance(prior * hit / seen), chance(prior * (1 - hit) / (1 - seen))


def used_car(my, chance, value):
    seen, *after = bayes(my.p_good, my.pass_good, my.pass_bad, chance)
    now, passed, failed = (
        value(my.worth - my.price - (1 - good) * my.repairs) for good in (my.p_good, *after)
    )
    gross = value(value(seen * max(passed, 0) + (1 - seen) * max(failed, 0)) - max(now, 0))
    return {
        **{"profit_untested": now, "profit_if_pass": passed, "profit_if_fail": failed},
        **{"p_pass": seen, "good_if_pass": after[0], "good_if_fail": after[1]},
        **{"gross_value": gross, "net_value": value(gross - my.fee)},
        "strategy": "test" if gross > my.fee else "buy" if now > 0 else "don't buy",
    }


def bay_bridge(my, chance, value):
    seen, *after = bayes(my.p_jam, my.hit, my.false_alarm, chance)
    now, jam, clear = (value(p * my.car_jam + (1 - p) * my.car_clear) for p in (my.p_jam, *after))
    informed = value(seen * min(jam, my.train) + (1 - seen) * min(clear, my.train))
    gross = value(min(now, my.train) - informed)
    return {
        **{"car_time": now, "car_if_reports_jam": jam, "car_if_reports_clear": clear},
        **{"jam_if_reports_jam": after[0], "jam_if_reports_clear": after[1]},
        **{"total_time": value(informed + my.wait), "gross_value": gross},
        "net_value": value(gross - my.wait),
    }


def three_state(my, _, value):
    rewards = [my.reward_1, my.reward_2]

    def one_round(policy, discount):
        stay, move = 1 - discount * (1 - my.swap), discount * my.swap
        values = [value(reward / (1 - discount * (1 - my.leave))) for reward in rewards]
        for state in (0, 1):
            if policy == "aa":
                total = stay * rewards[state] + move * rewards[1 - state]
                values[state] = value(total / (stay**2 - move**2))
            elif policy[state] == "a":
                values[state] = value((rewards[state] + move * values[1 - state]) / stay)
        q = [
            [
                value(reward + move * there + (1 - stay) * here),
                value(reward + discount * (1 - my.leave) * here),
            ]
            for reward, here, there in zip(rewards, values, values[::-1], strict=True)
        ]
        return values, q, "".join("a" if a > b else "b" for a, b in q)

    first, first_q, improved = one_round("bb", 1)
    second, second_q, _ = one_round(improved, 1)
    start, _, better = one_round("aa", my.discount)
    best = one_round(better, my.discount)[2]
    return {
        **{"first_values": first, "first_q": first_q, "improved": improved},
        **{"second_values": second, "second_q": second_q, "discounted_first": start},
        **{"discounted_improved": better, "discounted_best": best},
        "discounted_values": one_round(best, my.discount)[0],
    }


def four_square(my, _, value):
    b_to_move = value((1 - my.slip) * my.b_wins)
    a_to_move = value(value((1 - my.slip) * my.a_wins) + value(my.slip * b_to_move))
    return {"slippery_b": b_to_move, "slippery_a": a_to_move}


def tiger(my, _, value):
    p = my.accuracy
    last = {"Li": [my.listen] * 2, "L": [my.tiger, my.treasure], "R": [my.treasure, my.tiger]}
    plans = {
        f"Li {right} {left}": [
            value(my.listen + heard * last[right][side] + (1 - heard) * last[left][side])
            for side, heard in enumerate([1 - p, p])
        ]
        for right, left in product(last, repeat=2)
    }

    def crossing(u, v):
        return value((u[0] - v[0]) / (u[0] - v[0] - u[1] + v[1]))

    def lead(k):
        sure = decimals(4)(p**k / (p**k + (1 - p) ** k))
        cost = value(my.listen * value(k * (2 * sure - 1) / (2 * p - 1)))
        return value(value(sure * my.treasure + (1 - sure) * my.tiger) + cost)

    return {
        "values_at_x": {name: value((1 - my.x) * u[0] + my.x * u[1]) for name, u in last.items()},
        **{"li_li_r": plans["Li Li R"], "li_l_r": plans["Li L R"]},
        "first_crossing": crossing(plans["Li Li R"], plans["Li R R"]),
        "second_crossing": crossing(plans["Li Li R"], plans["Li Li Li"]),
        "open_now_below": min(crossing(last["R"], u) for u in plans.values() if u[1] > my.tiger),
        **{f"lead_{k}": lead(k) for k in (1, 2, 3, 4)},
        "best_lead": max((1, 2, 3, 4), key=lead),
    }


@pytest.mark.parametrize(
    ("working", "students"),
    [(used_car, 150), (bay_bridge, 150), (three_state, 30), (four_square, 30), (tiger, 30)],
)
def test_rounded_working_earns_full_marks(working, students):
    assignment = find_assignment(working.__name__.replace("_", "-"))
    for student in ["", *range(int(os.getenv("MAA_STUDENTS", students)))]:
        drawn = variant(assignment, "course", student)
        for chance, value in product([decimals(2), decimals(3), digits], [decimals(4), digits]):
            for part, answer in working(SimpleNamespace(**drawn.numbers), chance, value).items():
                verdict = drawn.keys[part].judge(plain(answer))
                assert verdict.credit == 1, (drawn.numbers, part, answer)


def test_zero_is_right_where_floating_point_just_misses_it():
    assert Number(0.8 * 35 - (1 - 0.8) * 140).judge(0).credit == 1
    assert Number(1e-9).judge(0).credit == 0
