"""The search: its endgames and its advice."""

import json
import random

import numpy as np
import pytest
from helpers import random_rules, stacked

from wildsuit import Game, advise, evaluate, load_agent, make_rules, position
from wildsuit.agents.beliefs.beliefs import Beliefs
from wildsuit.agents.search import search
from wildsuit.agents.search.coach_kernels import OUTCOME, roll_out_line
from wildsuit.agents.search.expert import MAX_SIMULATIONS, Expert
from wildsuit.commands import main


def test_worlds_that_share_a_transposition_table_play_out_as_each_does_alone():
    rng = random.Random(1)
    for seed in range(40):
        game = Game(random_rules(rng), seed=seed)
        if game.over:
            continue
        view, expert = game.view(game.to_move), Expert(game.rules)
        worlds = Beliefs(view, seed).worlds(40)
        task = np.array(view.legal_actions()[:1]), False, expert.settings.ctypes.data, False
        together, alone = np.zeros((2, len(worlds)), OUTCOME)
        roll_out_line(view.book, worlds, *task, together)
        for place in range(len(worlds)):
            roll_out_line(view.book, worlds[place : place + 1], *task, alone[place:])
        assert together["estimate"].tolist() == alone["estimate"].tolist(), game.rules


def test_the_expert_plays_the_same_games_on_any_number_of_threads():
    one, two = (
        evaluate("expert:simulations=100", "simple", games=20, seed=0, workers=count).as_dict()
        for count in (1, 2)
    )
    assert one == two


def test_a_long_search_comes_back_to_python_after_every_round(monkeypatch):
    """Only then is Ctrl-C heard."""
    sizes = []

    def race(_book, worlds, *_):
        sizes.append(len(worlds))
        raise KeyboardInterrupt

    monkeypatch.setattr(search, "race", race)
    with pytest.raises(KeyboardInterrupt):
        Expert(make_rules(), simulations=MAX_SIMULATIONS).choose(Game(seed=335).view(0))
    assert sizes == [32]


def value_with_open_cards(game, seat, for_wins):
    if game.over:
        return game.rewards(for_wins)[seat]
    best = max if game.to_move == seat else min
    return best(value_after(game, move, seat, for_wins) for move in game.legal_moves())


def value_after(game, move, seat, for_wins):
    twin = game.copy()
    twin.play(move)
    return value_with_open_cards(twin, seat, for_wins)


@pytest.mark.parametrize("objective", ["win", "points"])
def test_endgames_without_a_stock_are_played_perfectly(objective):
    rng, for_wins, mattered = random.Random(5), objective == "win", 0
    cards = [rank + suit for rank in ("2", "3", "4", "J", "Q") for suit in "CHS"]
    expert = load_agent(f"expert:objective={objective}", seed=0)
    while mattered < 15:
        top, *dealt = rng.sample(cards, 9)
        hands = [" ".join(dealt[:4]), " ".join(dealt[4:])]
        game = stacked("crazy-eights", hands, top, discard_rest=True)
        values = {move: value_after(game, move, 0, for_wins) for move in game.legal_moves()}
        if len(set(values.values())) > 1 and (max(values.values()) > 0 or not for_wins):
            mattered += 1
            assert values[expert.choose(game.view(0))] == max(values.values())


def test_a_run_that_empties_the_hand_is_found_without_playouts():
    view = position("uno", hand="r-skip b-skip g-skip g7 r-reverse", top="r3", opponents=[4])
    assert load_agent("expert:simulations=20", "uno").choose(view) == "red-reverse"


def test_advice_ranks_every_move_and_knows_a_sure_win():
    view = position(hand="JC 4C", top="9C", opponents=1)
    sure, risky = advise(view, worlds=400)
    assert (sure.move, sure.win_chance, sure.win_margin, sure.loss) == ("JC", 1, 0, 0)
    assert risky.move == "4C"
    assert risky.loss > risky.loss_margin > 0
    assert risky.win_chance == pytest.approx(1 - risky.loss)


def test_more_worlds_narrow_the_margins():
    view = position("uno", hand="r5 b5 wild g2", top="y5", opponents=[4, 2])
    few, many = (advise(view, objective="points", worlds=n)[0] for n in (100, 900))
    assert few.points_margin > 2 * many.points_margin


def test_the_advise_command_prints_a_table_or_json(capsys):
    command = ["advise", "--hand", "4d 8 of spades KH", "--top", "4C", "--opponents", "5"]
    assert main([*command, "--worlds", "200", "--json"]) == 0
    moves = [each["move"] for each in json.loads(capsys.readouterr().out)["moves"]]
    assert sorted(moves) == ["4D", "8S:C", "8S:D", "8S:H", "8S:S"]
    assert main([*command, "--worlds", "200"]) == 0
    assert f"Play {moves[0]}." in capsys.readouterr().out


@pytest.mark.parametrize(
    "flags, cause",
    [
        (["--hand", "4C 5D"], "4C is there 2 times"),
        (["--hand", "4X"], "hand"),
        (["--top", "8C"], "suit must say"),
        (["--opponents", "60"], "60 cards"),
        (["--opponents", "few"], "--opponents"),
        (["--players", "3"], "need 2 sizes"),
        (["--stock", "99"], "stock"),
        (["--worlds", "1"], "worlds"),
        (["--objective", "fun"], "objective"),
        (["--seed", "-1"], "seed"),
    ],
)
def test_the_advise_command_refuses_bad_input(flags, cause, capsys):
    assert main(["advise", "--hand", "4D", "--top", "4C", "--opponents", "5", *flags]) == 2
    assert cause in capsys.readouterr().err
