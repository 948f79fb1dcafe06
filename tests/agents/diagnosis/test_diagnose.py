"""`diagnose`: no bias, little variance, fair mistakes, and results that survive a stop."""

import json
import re

import numpy as np
import pytest
from arena_agents import InBatches, Seeded
from diagnosis import PLANTED, Weak
from helpers import stacked

from wildsuit import AgentFailure, Game, Interrupted, diagnose, evaluate, load_agent, position
from wildsuit.agents.diagnosis import diagnose as diagnosing
from wildsuit.agents.diagnosis import findings
from wildsuit.agents.diagnosis.estimates import blended
from wildsuit.agents.diagnosis.judge import Judge
from wildsuit.agents.diagnosis.kinds import kind_of
from wildsuit.agents.diagnosis.playouts import compare
from wildsuit.agents.search import review as reviewing


@pytest.fixture(autouse=True)
def briefly(monkeypatch):
    monkeypatch.setattr(findings, "WORK", 20_000)
    monkeypatch.setattr(findings, "FIRST_PLAYOUTS", 2)
    monkeypatch.setattr(findings, "SUSPECTS", 2)
    monkeypatch.setattr(reviewing, "ROUNDS", (64,))


@pytest.mark.parametrize(
    "played, better, kind",
    [
        ("wild:red", "red-5", "wild"),
        ("wild:red", "draw4:blue", "wild"),
        ("wild:red", "wild:blue", "suit"),
        ("red-5", "red-skip", "card"),
        ("draw", "wild:red", "draw"),
        ("red-7", "red-5", "swap"),
        ("red-5 uno", "red-5", "call"),
    ],
)
def test_a_decision_is_sorted_by_what_differs(played, better, kind):
    table = {"hand": "red-5 red-7 red-skip wild draw4", "top": "red-1", "opponents": 4}
    view = position("uno", **table, draw_freely=True, seven_zero=True, draw4="any")
    assert kind_of(view, played, better) == kind


@pytest.mark.parametrize("kind", PLANTED)
def test_a_planted_weakness_comes_first(kind, monkeypatch):
    monkeypatch.setattr(findings, "SUSPECTS", 0)
    first, *others = diagnose(Weak(kind), PLANTED[kind], games=24, seed=0).losses.items()
    assert first[0] == kind and first[1].cost > 0
    assert first[1].count > 3 * sum(loss.count for _, loss in others)


def test_the_estimate_agrees_with_many_plain_games_and_varies_far_less(monkeypatch):
    monkeypatch.setattr(findings, "WORK", 150_000)
    found = diagnose("heuristic", "uno", games=120, seed=0)
    few, many = (evaluate("heuristic", "trained", "uno", games=n, seed=0) for n in (120, 20_000))
    assert found.plain_win_rate == few.win_rate
    assert found.win_rate_ci[0] < many.win_rate < found.win_rate_ci[1]
    assert np.ptp(found.win_rate_ci) < 0.6 * np.ptp(few.win_rate_ci)


def test_a_move_is_not_charged_for_cards_that_could_not_be_seen():
    """Seat 0 names a suit with the 8 and keeps the 5 or the 9. Which is right depends on a hand
    that it knows nothing of, so the cost must not."""
    costs = []
    for other in ("2H 3H 4H", "2S 3S 4S"):
        game = stacked("crazy-eights", ["8D 5H 9S", other], "KC", "")
        usual = load_agent("trained").choose(game.view(0))
        game.play("8D:S" if usual == "8D:H" else "8D:H")
        costs += [
            [each.cost for each in Judge().verdicts(game, seats, 600, 1)] for seats in ([0], [0, 1])
        ]
    (unseen,), (seen,), (other_unseen,), (other_seen,) = costs
    assert abs(unseen - other_unseen) < 0.08 < 0.2 < abs(seen - other_seen)


@pytest.mark.parametrize("seed", range(4))
def test_each_world_has_the_same_past_in_which_trained_made_the_same_moves(seed):
    trained, agent = load_agent("trained"), load_agent("random", seed=0)
    game = Game("uno", seed=seed, hand_size=12)
    while game.move_count < 16:
        game.play((trained if game.to_move else agent).choose(game.view(game.to_move)))
    judge = Judge()  # A case has the address of its network.
    *_, (view, _, _, case, past) = judge._cases(game, [0])
    cards, hands = game.rules.deck.cards, set()
    for key in range(8):
        compare(view.book, case, past, np.empty_like(game.table.log), key, 8)
        stock = case[0]["root"]["table"]["secrets"]["stock"][: len(game.dealt)]
        world = Game(game.rules, deck=[cards[number].name for number in stock[::-1]])
        for turn in game.history[: view.move_count]:
            assert turn.seat == 0 or trained.choose(world.view(1)) == turn.text
            world.play(turn.text)
        assert world.view(0).information_state() == view.information_state()
        hands.add(tuple(world.hand(1)))
    assert len(hands) > 4


def test_blending_takes_the_steadier_measure_and_adds_no_bias():
    random = np.random.default_rng(0)
    wins = 1.0 * (random.random((4000, 4)) < 0.1)
    noise = random.normal(0.1, 0.3, wins.shape)
    assert np.mean(
        [blended(*each).mean() for each in zip(wins, noise, strict=True)]
    ) == pytest.approx(0.1, abs=0.007)
    wins, noise = wins.ravel(), noise.ravel()
    assert blended(wins, 0.1 + 30 * (noise - 0.1)).var() < 1.1 * wins.var()
    assert blended(wins, 0.1 + (noise - 0.1) / 30).var() < 0.01 * wins.var()


@pytest.mark.parametrize(
    "game, rules",
    [
        ("uno-party", {"players": 3}),
        ("uno-official", {"players": 4, "teams": True, "max_moves": 30}),
        ("crazy-eights-tiny", {}),
    ],
)
def test_trained_loses_nothing_and_any_agent_plays_the_arenas_games(game, rules):
    found = diagnose("trained", game, games=12, seed=0, **rules)
    assert found.win_rate == pytest.approx(1 / found.rules.sides) and not found.worst
    assert not any(loss.count or loss.cost for loss in found.losses.values())
    for agent in (InBatches(), Seeded()):
        found = diagnose(agent, game, games=6, seed=1, **rules)
        plain = evaluate(agent, "trained", game, games=6, seed=1, **rules)
        assert found.plain_win_rate == pytest.approx(plain.win_rate)
        assert all(each.cost > 0 and each.view.to_move == each.view.seat for each in found.worst)


class Stopping(Seeded):
    def __init__(self, error=ZeroDivisionError, games=5):
        super().__init__()
        self.error, self.games, self.last = error, games, 1000

    def choose(self, view):
        self.games -= view.move_count < self.last
        self.last = view.move_count
        if self.games < 0:
            raise self.error
        return super().choose(view)


@pytest.mark.parametrize(
    "error, raised", [(KeyError, AgentFailure), (KeyboardInterrupt, Interrupted)]
)
def test_a_stop_keeps_the_whole_rounds_so_far(error, raised):
    with pytest.raises(raised) as stop:
        diagnose(Stopping(error), games=100, seed=0)
    kept, whole = stop.value.result, diagnose(Seeded(), games=4, seed=0)
    assert (kept.complete, whole.complete, kept.games) == (False, True, 4)
    assert (kept.win_rate, kept.losses, kept.worst) == (whole.win_rate, whole.losses, whole.worst)


def test_an_agent_that_keeps_its_turns_has_the_same_slots_the_next_time():
    class Keeping(InBatches):
        def choose_batch(self, turns):
            self.turns = turns
            return super().choose_batch(turns)

    agent = Keeping()
    for seed in range(2):
        diagnose(agent, games=2, seed=seed)
        assert agent.turns.slot_count == 2 * diagnosing.GAMES_AT_ONCE


def test_progress_never_goes_back_while_an_agent_answers_in_batches(monkeypatch):
    monkeypatch.setattr(diagnosing, "GAMES_AT_ONCE", 3)
    seen = []
    diagnose(InBatches(), games=8, seed=0, on_progress=lambda *now: seen.append(now))
    assert seen == sorted(seen) and seen[-1] == (8, 8) and (1, 8) in seen


def test_the_command_prints_the_losses_and_puts_the_dearest_moves_on_a_page(
    wildsuit, tmp_path, monkeypatch
):
    monkeypatch.setattr(findings, "SUSPECTS", 5)
    command = "diagnose", "random", "--games", 8, "--seed", 0
    status, said, _ = wildsuit(*command)
    assert status == 0 and "suit: which suit to name" in said and "Better" in said
    status, said, _ = wildsuit(*command, "--json", "--html", page := tmp_path / "page.html")
    data = json.loads(re.search(r'id="data">(.*?)</script>', page.read_text("utf-8"))[1])
    for worst, game in zip(json.loads(said)["worst"], [data, *data["others"]], strict=True):
        assert game["highlight"]["cost"] == worst["cost"]
        assert worst["cost"] in [each["cost"] for each in game["reviews"][0]["moments"]]

    status, said, errors = wildsuit("diagnose", f"{__name__}:Stopping", "--json", "--seed", 0)
    assert (status, json.loads(said)["games"]) == (2, 4) and "ZeroDivisionError" in errors
