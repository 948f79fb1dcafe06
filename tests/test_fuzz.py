"""Damaged input for each reader of the games: it is understood, or refused in one short message."""

import json
import random

import pytest
from helpers import FORMATS, ROOT, play, play_randomly, stacked

from wildsuit import Game, load_agent, make_rules, position
from wildsuit.agents.experiments.report import sweep_report
from wildsuit.agents.experiments.sweep_file import SweepFile
from wildsuit.agents.experiments.sweep_result import SweepResult
from wildsuit.controller import own_bots, progress, saves, setup
from wildsuit.envs.files.record import Record
from wildsuit.envs.files.rules_file import gather_rules, load_rules
from wildsuit.envs.rules import RULE_NAMES
from wildsuit.envs.rules.explain import explain_rules
from wildsuit.envs.rules.presets import PRESETS

SCRAPS = [
    *"\0\n\r\t \"'[]{}=:,.-+#\\0189♠é²٣\ufeff",
    "uno",
    "draw",
    "wild",
    "red",
    "true",
    "joker",
    "swap",
    "\N{NO-BREAK SPACE}",
    "\N{ZERO WIDTH SPACE}",
    "9" * 40,
]
VALUES = [
    *(None, True, False, -1, 0, 1, 2, 3, 10**30, 10**5000, 1.5, float("nan"), float("inf")),
    *("", "any", "wild", "8S", "red", "uno", "x" * 50_000, "\udc80", b"QS"),
    *("none", "all", "J", "joker", "C D", "7 8 9 10 J", "higher", "caught", "acts", "plain"),
    *({"J": 20}, {"J": -1}, {"J": "9" * 5000}, {"joker": "swap"}, {10**5000: 1}, [10**5000]),
    *([], [[]], [1], [None], ["8S"], [3, 4], (1, 2), {}, {"": None}, {"2": "skip"}, {1: {}}),
]
IN_JSON = [*VALUES[:8], 10**30, 1e308, 0.5, float("nan"), "", "uno", "\udc80", [], [[]], [0, 0], {}]


def damaged(text, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(text) + 1)
        scrap = rng.choice(["", rng.choice(SCRAPS), text[start - 3 : start]])
        text = text[:start] + scrap + text[start + rng.choice([0, 0, 1, 1, 5]) :]
    return text


def with_one_value_replaced(data, rng, values=VALUES):
    if not (data and isinstance(data, dict | list)) or rng.random() < 0.1:
        return rng.choice(values)
    data = data.copy()
    place = rng.choice(list(data)) if isinstance(data, dict) else rng.randrange(len(data))
    data[place] = with_one_value_replaced(data[place], rng, values)
    return data


def fuzz(read, tries):
    """Call `read(rng)` many times, and return what it accepted."""
    rng, accepted = random.Random(0), []
    for _ in range(tries):
        try:
            accepted.append(read(rng))
        except ValueError as error:
            assert "Exceeds the limit" not in str(error)  # Python's words, on a huge number.
            assert len(str(error)) < 600 and str(error).isprintable(), str(error)
    assert 0 < len(accepted) < tries
    return accepted


@pytest.mark.parametrize("name", ["crazy-eights", "uno"])
def test_moves(name):
    start = Game(name, seed=0, hand_size=20)
    legal = start.legal_moves()

    def read(rng):
        typed = damaged(rng.choice(legal), rng) if rng.random() < 0.9 else rng.choice(VALUES)
        return start.copy().play(typed)

    assert {turn.move for turn in fuzz(read, 1500)} <= set(legal)


def test_moves_that_name_a_seat():
    start = play(stacked("uno-party", ["r7 r1 r2", "b1 b2 b3", "g1 g2 g3"], "r5"), "r7")

    def read(rng):
        return start.copy().play(damaged(rng.choice(["swap:1", "swap with seat 2 uno"]), rng))

    assert {turn.move for turn in fuzz(read, 1000)} == {"swap:1", "swap:2"}


def test_positions():
    good = {"hand": ["r5", "wild"], "top": "wild", "suit": "blue", "opponents": [4, 2]}
    good |= {"played": "g1 y+2 draw4", "stock": 20, "players": 3}

    def read(rng):
        name = rng.choice(list(good))
        retyped = isinstance(good[name], str) and rng.random() < 0.7
        change = damaged if retyped else with_one_value_replaced
        return position("uno", **good | {name: change(good[name], rng)})

    agent = load_agent("heuristic", "uno")
    for view in fuzz(read, 1500):
        assert agent.choose(view).removesuffix(" uno") in view.legal_moves()


def test_rules_as_keywords_flags_and_files(tmp_path):
    texts = [path.read_text() for path in (FORMATS / "rules.toml", ROOT / "examples/own_game.toml")]
    flags = ["effects=Q=skip,2=draw2", "hand_size=3", "values=J=20,QS=0", "ranks=[7,8,9,10,J]"]
    flags += ["suits=C D H", "wild=J", "jokers=2", "stacking=higher"]

    def keywords(rng):
        names = rng.sample(RULE_NAMES, rng.randint(1, 2))
        return make_rules(rng.choice(list(PRESETS)), **{name: rng.choice(VALUES) for name in names})

    def flag(rng):
        return gather_rules(None, None, [damaged(rng.choice(flags), rng)], None)

    def file(rng):
        (tmp_path / "rules.toml").write_bytes(damaged(rng.choice(texts), rng).encode())
        return load_rules(tmp_path / "rules.toml")

    for read in (keywords, flag, file):
        for rules in set(fuzz(read, 800)):
            play_randomly(Game(rules, seed=0), random.Random(0), moves=10)
            assert explain_rules(rules)


@pytest.mark.parametrize(("name", "leader"), [("uno", 0), ("uno-party", 1)])
def test_records(tmp_path, name, leader):
    game = play_randomly(Game(name, seed=0, leader=leader), random.Random(0), moves=12)
    record = Record(game, ("a", "b"))
    text = json.dumps(record.to_dict())

    def data(rng):
        return Record.from_dict(with_one_value_replaced(record.to_dict(), rng))

    def file(rng):
        (tmp_path / "game.json").write_bytes(damaged(text, rng).encode())
        return Record.load(tmp_path / "game.json")

    for read in (data, file):
        for loaded in fuzz(read, 500):
            assert loaded.game.hand(0) == record.game.hand(0)


def use_a_save(path):
    seated_match = saves.read_match(path)
    return seated_match.lineup.summary, seated_match.match.tally, seated_match.agent_key(0)


def use_results(_path):
    def refuse(cause):
        raise ValueError(cause)

    return progress.report(refuse)


def use_a_sweep(path):
    result = SweepResult.of(SweepFile.load(path.parent))
    return sweep_report(result), json.dumps(result.as_dict(), allow_nan=False)


@pytest.mark.parametrize(
    ("sample", "place", "use"),
    [
        ("saved-match-v2.json", "saved/a.json", use_a_save),
        ("results-v2.json", "results/a.json", use_results),
        ("review-v1.json", "reviews/a.json", use_results),
        ("setup-v1.json", "setup.json", lambda _: setup.recall().lineup().summary),
        ("own-bot-v1.json", "bots/a.json", own_bots.read_note),
        ("sweep-v2.json", "sweep.json", use_a_sweep),
    ],
)
def test_what_is_kept_between_sittings(data, sample, place, use):
    (path := data / place).parent.mkdir(parents=True)
    text = (FORMATS / sample).read_text()

    def read(rng):
        if rng.random() < 0.3:
            changed = damaged(text, rng)
        else:
            changed = json.dumps(with_one_value_replaced(json.loads(text), rng, IN_JSON))
        path.write_bytes(changed.encode())
        return use(path)

    fuzz(read, 300)
