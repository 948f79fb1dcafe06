"""The search: its worlds, its endgames and its advice."""

import json
import random
from collections import Counter

import numpy as np
import pytest
from helpers import random_move, random_rules, stacked

from wildsuit import Game, advise, load_agent, position
from wildsuit.agents.search.coach_kernels import OUTCOME, deal_worlds, roll_out_line
from wildsuit.agents.search.expert import Expert
from wildsuit.commands import main
from wildsuit.envs.engine.state import TABLE
from wildsuit.envs.rules.rulebook import cards_in


def worlds_for(view, count):
    """Each as (every seat's hand, the stock, the table)."""
    deck, tables = view.rules.deck, np.zeros(count, TABLE)
    expert = Expert(view.rules)
    deal_worlds(view.book, view.record, 0, 0, expert.settings.ctypes.data, tables)
    for number, table in enumerate(tables):
        hands = [cards_in(deck, hand) for hand in table["hands"][: view.players]]
        stock = [deck.cards[card].name for card in table["secrets"]["stock"][: view.stock_size]]
        yield hands, stock, tables[number : number + 1]


def test_worlds_agree_with_the_view_under_any_rules_and_after_reshuffles():
    rng, after_reshuffles = random.Random(0), 0
    for seed in range(60):
        game = Game(random_rules(rng), seed=seed)
        while not game.over and game.move_count < 120:
            if game.move_count % 7 == 0:
                view = game.view(game.to_move)
                after_reshuffles += bool(game.reshuffles)
                for hands, stock, table in worlds_for(view, 3):
                    seen = Game.from_table(game.rules, game.table._replace(record=table)).view(
                        view.seat
                    )
                    assert (seen.hand, seen.legal_moves()) == (view.hand, view.legal_moves())
                    assert np.array_equal(seen.observation("summary"), view.observation("summary"))
                    assert [len(hand) for hand in hands] == view.hand_sizes
                    everything = Counter(sum(hands, stock + view.discards))
                    assert everything == Counter(game.rules.all_cards())
                    if game.reshuffles:
                        assert Counter(stock) <= Counter(game.reshuffles[-1])
            game.play(random_move(game, rng, miscalls=0.05))
    assert after_reshuffles > 30


def test_worlds_that_share_a_transposition_table_play_out_as_each_does_alone():
    rng = random.Random(1)
    for seed in range(40):
        game = Game(random_rules(rng), seed=seed)
        if game.over:
            continue
        view, expert = game.view(game.to_move), Expert(game.rules)
        worlds = np.concatenate([table for _, _, table in worlds_for(view, 40)])
        task = np.array(view.legal_actions()[:1]), False, expert.settings.ctypes.data, False
        together, alone = np.zeros((2, len(worlds)), OUTCOME)
        roll_out_line(view.book, worlds, *task, together)
        for place in range(len(worlds)):
            roll_out_line(view.book, worlds[place : place + 1], *task, alone[place:])
        assert together["estimate"].tolist() == alone["estimate"].tolist(), game.rules


def test_a_player_who_had_to_draw_holds_at_most_that_one_matching_card():
    game = stacked("crazy-eights", ["5H 6H 7H 9H", "3C 4C 6D 7D"], "KH", "9S")
    game.play("5H"), game.play("draw")
    matching = [
        sum(card.endswith("H") or card[0] in "58" for card in hands[1])
        for hands, _, _ in worlds_for(game.view(0), 300)
    ]
    assert set(matching) == {0, 1}


def test_every_world_has_the_hand_that_a_challenge_showed():
    game = stacked("uno-official", ["draw4 rs r1", "b1 b2 b3"], "r4")
    game.play("draw4:blue"), game.play("challenge")
    assert all({"red-skip", "red-1"} <= {*hands[0]} for hands, _, _ in worlds_for(game.view(1), 20))


def test_a_named_suit_is_likelier_in_its_namers_hand():
    game = stacked("crazy-eights", ["8S 3D 4D", "3C 4S 6H"], "KH")
    game.play("8S:D")
    suits = Counter(card[-1] for hands, _, _ in worlds_for(game.view(1), 300) for card in hands[0])
    assert suits["D"] > 2 * suits["C"] > 4 * suits["H"]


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
