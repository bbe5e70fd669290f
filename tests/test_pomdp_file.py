"""The .pomdp reader, against full tables that are filled in the obvious way."""

import json
import os
import re
import tracemalloc
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from oracles import tree_value

from math_ai_agents.inputs import pomdp_rules
from math_ai_agents.inputs.errors import InputError
from math_ai_agents.inputs.pomdp_file import parse_pomdp, read_pomdp
from math_ai_agents.models.arrays import dense

TIGER = """# The Tiger
discount: 0.95
values: reward
states: left right
actions: listen open-left open-right
observations: roar-left roar-right
start: 0.95 0.05
T: * uniform
T: listen identity
O: * uniform
O: listen
0.85 0.15
0.15 0.85
R: * : * : * : * 10
R: listen : * : * : * -1
R: open-left : left : * : * -100
R: open-right : right : * : * -100
"""


def tables(file):
    pomdp = file.pomdp()
    transition, observation = (
        np.array([dense(matrix) for matrix in table])
        for table in (pomdp.transition, pomdp.observation)
    )
    return transition, observation, file.reward, file.belief


def test_the_tiger():
    transition, observation, reward, belief = tables(parse_pomdp(TIGER))
    even = [[0.5, 0.5], [0.5, 0.5]]
    assert transition.tolist() == [[[1, 0], [0, 1]], even, even]
    assert observation.tolist() == [[[0.85, 0.15], [0.15, 0.85]], even, even]
    assert reward.tolist() == [[-1, -1], [-100, 10], [10, -100]]
    assert belief.tolist() == [0.95, 0.05]


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.partition("\n")[2].replace("\n", " "),
        lambda text: text.replace(": ", ":").replace(" :", ":"),
        lambda text: text.replace(":", "\n\t:\n"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace("\n", " # T: 1 : *\n\n"),
        lambda text: text.replace("0.85", ".85").replace("0.15", "15e-2").replace("-1", "- 1"),
        lambda text: text.replace("reward", "rewards").replace(" 10", " +10."),
        lambda text: text.replace("* -1", "* : -1"),
        lambda text: text.replace("open-left : left", "1 : 0"),
        lambda text: text.replace("open-left", "R").replace("listen", "start"),
        lambda text: text.replace("listen", "poslouchej-řev").replace("left", "左"),
        lambda text: text.replace("discount: 0.95\n", "") + "discount: 0.95",
        str.upper,
        str.lower,
    ],
)
def test_other_ways_of_typing_a_file_read_the_same(retype, tmp_path):
    (path := tmp_path / "tiger.pomdp").write_bytes(retype(TIGER).encode())
    np.testing.assert_equal(tables(read_pomdp(path)), tables(parse_pomdp(TIGER)))


@pytest.mark.parametrize(
    ("start", "belief"),
    [
        ("", [1, 1, 1]),
        ("start: uniform", [1, 1, 1]),
        ("start: b", [0, 1, 0]),
        ("start: 2", [0, 0, 1]),
        ("start: 0 1 0", [0, 1, 0]),
        ("start: .25 .25 .5", [1, 1, 2]),
        ("start: a c", [1, 0, 1]),
        ("start include: 0 b", [1, 1, 0]),
        ("start exclude : a", [0, 1, 1]),
    ],
)
@pytest.mark.parametrize("reset", ["T: 0 : * reset", "T: 0 reset"])
def test_each_form_of_start_and_the_reset_to_it(start, belief, reset):
    file = parse_pomdp(f"discount: 1 values: cost actions: 1 states: a b c {start} {reset}")
    expected = np.divide(belief, sum(belief))
    assert file.belief == pytest.approx(expected)
    assert file.mdp().transition.toarray() == pytest.approx(np.tile(expected, (3, 1)))


def test_names_that_look_like_indices_are_names():
    text = "discount: 1 values: reward actions: 1 states: 2 1 start: 1 T: 0 identity R: 0:2:* 5"
    file = parse_pomdp(text)
    assert file.reward.tolist() == [[5, 0]]
    assert file.belief.tolist() == [0, 1]


def test_an_mdp_file_with_costs():
    file = parse_pomdp(
        """discount: 0.5 values: cost states: 2 actions: 3
        T: * 0.25 0.75 1 0
        R: 0 4 8 2 9   R: 1 : 0 0 4   R: 2 : * : 0 12   R: 2 : 1 : * : * 7"""
    )
    assert file.reward.tolist() == [[7, 2], [3, 0], [3, 7]]
    assert file.mdp().reward.tolist() == [-7, -3, -3, -2, 0, -7]
    with pytest.raises(InputError, match="MDP"):
        file.pomdp()


def test_a_sure_reward_is_exact_whatever_the_chances():
    rows = "0.1 0.2 0.7 0.3 0.3 0.4 0.333333 0.333333 0.333333"
    head = "discount: 1 values: reward states: 3 actions: 1"
    assert (parse_pomdp(f"{head} T: 0 {rows} R: 0 : * 0.7 0.7 0.7").reward == 0.7).all()


@pytest.mark.parametrize("seed", range(60))
def test_later_statements_replace_earlier_ones(seed, monkeypatch):
    monkeypatch.setattr(pomdp_rules, "_BATCH", 7)
    rng = np.random.default_rng(seed)
    full = {"T": np.zeros((2, 3, 3)), "O": np.zeros((2, 3, 4)), "R": np.zeros((2, 3, 3, 4))}
    lines = ["discount: 0.9 values: reward states: 3 actions: 2 observations: 4"]

    def state(letter, address, values, word=None):
        full[letter][tuple(slice(None) if i == "*" else i for i in address)] = values
        body = word or " ".join(map(repr, np.ravel(values).tolist()))
        lines.append(f"{letter}: {' : '.join(map(str, address))} {body}")

    for letter in rng.choice(list(full), 30):
        shape = full[letter].shape
        depth = rng.integers(len(shape) - 2, len(shape) + 1)
        address = ["*" if rng.random() < 0.5 else rng.integers(size) for size in shape[:depth]]
        if letter != "R" and depth < 3 and rng.random() < 0.3:
            state(letter, address, 1 / shape[-1], "uniform")
        elif letter == "T" and depth == 1 and rng.random() < 0.5:
            state(letter, address, np.eye(3), "identity")
        else:
            state(letter, address, rng.integers(3, size=shape[depth:]) / 8)
    for letter in "TO":
        for row in np.ndindex(2, 3):
            state(letter, (*row, 0), 1 - full[letter][row][1:].sum())
    transition, observation, reward, _ = tables(parse_pomdp("\n".join(lines)))
    assert transition == pytest.approx(full["T"])
    assert observation == pytest.approx(full["O"])
    assert reward == pytest.approx(np.einsum("ast,ato,asto->as", *full.values()))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.15 0.85", "0.25 0.85", 'line 11: the row of O for action "listen" and state "right"'),
        ("0.15 0.85", "0.15", "line 11: 3 numbers follow. This statement takes 2 rows of 2"),
        ("0.15 0.85", "0,15 0.85", 'line 13: "0,15" is not a finite number. Write decimals'),
        ("0.15 0.85", "-0.15 1.15", "line 13: -0.15 is not a probability"),
        ("* -1\n", "* nan\n", 'line 15: "nan" is not a finite number'),
        ("* -1\n", "* 1_0\n", 'line 15: "1_0" is not a finite number'),
        ("* -1\n", "*\n", "line 15: 0 numbers follow"),
        ("T: listen", "T: lisen", 'line 9: there is no action "lisen". Did you mean "listen"?'),
        ("T: listen", "T: 3", 'line 9: there is no action "3". The actions are numbered from 0'),
        ("T: listen", "T: listen : left", "line 9: `identity` does not fit here"),
        ("T: * uniform", "", 'T for action "open-left" and state "left" is missing'),
        ("discount: 0.95", "discont: 0.95", 'line 2: "discont" does not begin a statement'),
        ("discount: 0.95", "discount: 1.5", "line 2: the discount is"),
        ("discount: 0.95", "", "`discount:` is missing"),
        ("values: reward", "values: reward\nvalues: cost", "line 4: `values` is given again"),
        ("left right\n", "left left\n", 'line 4: the state "left" is named twice'),
        ("left right\n", "left, right\n", 'line 4: "left," cannot be a name'),
        ("left right\n", "1000000000\n", "line 4: there are 1,000,000,000 states"),
        ("left right\n", "1e9\n", 'line 4: "1e9" is not a count'),
        ("0.95 0.05", "0.95 0.5", "line 7: the start sums to 1.45"),
        ("start: 0.95 0.05", "start exclude: *", "line 7: every state is excluded"),
        ("observations: roar-left roar-right", "", "line 10: O has no observations"),
        ("# The Tiger", "The Tiger", 'line 1: "The Tiger" does not begin a statement'),
        ("R: * : * : * : * 10", "R: * 1 2 3 4", "line 14: R names only an action"),
        (TIGER, " # nothing\n", "holds no statements"),
    ],
)
def test_a_fault_gives_its_line(old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_pomdp(TIGER.replace(old, new))


def test_long_runs_of_entries_are_read_and_faulted_like_single_ones():
    lines = ["discount: 1 values: reward states: 40 actions: a"]
    lines += [f"T: * : {state} : {(state + 1) % 40} 1" for state in range(40)]
    lines += [f"R: a : {state % 20} : * {state}" for state in range(40)]
    file = parse_pomdp(text := "\n".join(lines))
    assert file.mdp().transition.indices.tolist() == [*range(1, 40), 0]
    assert file.reward.tolist() == [[*range(20, 40)] + [0] * 20]
    for wrong in ("7 : 8 0.5", "7 : 8 1.5", "7 : 80 1", "7 : 8", "7 : 8 1 1", "7 : 8 inf"):
        with pytest.raises(InputError, match="line 9:"):
            parse_pomdp(text.replace("7 : 8 1", wrong))


def test_every_faulty_statement_is_listed():
    with pytest.raises(InputError) as caught:
        parse_pomdp(TIGER.replace("-100", "much"), "t.pomdp")
    assert [fault.path for fault in caught.value.faults] == ["t.pomdp, line 16", "t.pomdp, line 17"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_files_as_notepad_and_powershell_save_them(tmp_path, encoding, mark):
    path = tmp_path / "tiger.pomdp"
    path.write_text(mark + TIGER.replace("listen", "slyš听"), encoding=encoding, newline="\r\n")
    file = read_pomdp(path)
    assert file.preamble.actions.names[0] == "slyš听"
    assert file.reward.tolist() == [[-1, -1], [-100, 10], [10, -100]]


def test_a_minus_sign_pasted_from_a_paper():
    file = parse_pomdp(TIGER.replace("-100", "\N{MINUS SIGN}100"))
    assert file.reward.tolist() == [[-1, -1], [-100, 10], [10, -100]]


@pytest.mark.parametrize("names", ["left,right", "left;right"])
def test_names_joined_by_commas_are_not_one_name(names):
    with pytest.raises(InputError, match="Separate names with spaces"):
        parse_pomdp(f"discount: 0.9 values: reward states: {names} actions: 1 T: * identity")


def test_other_encodings_matter_only_outside_comments(tmp_path):
    path = tmp_path / "tiger.pomdp"
    path.write_text("# Léon\n" + TIGER, encoding="latin-1")
    assert read_pomdp(path).preamble.discount == 0.95
    for content in (TIGER.replace("listen", "écouter").encode("latin-1"), b"PK\3\4\0\0"):
        path.write_bytes(content)
        with pytest.raises(InputError, match="UTF-8"):
            read_pomdp(path)
    with pytest.raises(InputError, match="cannot be read"):
        read_pomdp(tmp_path / "absent.pomdp")


def test_wildcards_cost_no_memory():
    head = "discount: 0.9 values: reward states: 50000 actions: 2 observations: 50000\n"
    body = "T: * uniform T: * identity O: *:*:* 0 O: *:*:7 1 R: *:*:*:* 2 R: 1:*:*:7 3"
    tracemalloc.start()
    file = parse_pomdp(head + body)
    with pytest.raises(InputError, match="5,000,000,000 nonzero entries"):
        parse_pomdp(head + body + " T: * uniform")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 50e6
    assert file.reward[:, -1].tolist() == [2, 3]
    assert file.model()["transition"][1][9] == {"s9": 1}


def test_a_mutated_file_is_read_or_refused():
    rng = np.random.default_rng(0)
    words = re.findall(r"[^\s:]+|:|\n", TIGER)
    strays = [*words, "reset", "include", "exclude", "1e999", "9" * 5000, "²", "-", "", "0", "1"]
    n_read = 0
    for _ in range(2000):
        mutated = list(words)
        for _ in range(rng.integers(1, 4)):
            place = rng.integers(len(mutated))
            mutated[place : place + rng.integers(3)] = [strays[rng.integers(len(strays))]]
        with suppress(InputError):
            file = parse_pomdp(" ".join(mutated))
            assert np.allclose(file.mdp().transition.sum(axis=1), 1)
            assert np.isfinite(file.reward).all()
            n_read += 1
    assert n_read > 20


@pytest.mark.skipif("MAA_MODELS" not in os.environ, reason="MAA_MODELS names no folder of models")
def test_the_public_files_give_their_reference_values():
    folder = Path(os.environ["MAA_MODELS"])
    references = json.loads((folder / "reference.json").read_text())["models"]
    for name, reference in references.items():
        if name != "ejs7":
            file = read_pomdp(folder / f"{name}.pomdp")
            for horizon, value in reference["value_by_horizon"].items():
                allowed = 3 * int(horizon) * reference["largest_row_error"] + 1e-9
                found = file.sign * tree_value(file.pomdp(), file.belief, int(horizon))
                assert found == pytest.approx(value, rel=allowed, abs=1e-9), name
    with pytest.raises(InputError, match=r"action 1 and state 1 sums to 1\.1"):
        read_pomdp(folder / "ejs7.pomdp")
