"""The review names real mistakes, and only from what the player could see."""

import random
import re

import pytest
from helpers import play, play_randomly, random_rules, scrambled, stacked
from seating import costing, play_on, seated

from wildsuit import Game, review
from wildsuit.agents.search.review import moves_of
from wildsuit.controller import coach
from wildsuit.controller.controller import Controller
from wildsuit.controller.results import lifetime
from wildsuit.controller.saves import claim_latest
from wildsuit.envs.files.record import Record


def test_the_review_finds_a_win_that_was_thrown_away(wildsuit, tmp_path):
    # The Jack moves again, so playing it first wins on the spot. The 5 first leaves it stranded.
    game = play(stacked("crazy-eights", ["JH 5H", "5S 9S"], "4H", "KD"), "5H", "5S")
    Record(game, ("Ann", "Bo")).save(tmp_path / "game.json")
    _, out, _ = wildsuit("replay", "--review", tmp_path / "game.json")
    assert "Move 1, on 4H with hearts in force. Ann held 5H JH" in out
    assert "Played: 5H" in out
    assert "Better: JH, 100.0% to win" in out


def test_why_explains_the_move_that_mattered_and_not_the_last():
    game = stacked("uno", ["r-skip r5", "b1 b2"], "r1", draw_freely=True)
    text = plain(coach.why_lines(play(game, "r-skip uno", "r5"), [0], ["Ann", "Bo"]))
    assert "Played: red-skip" in text and "Next best: red-5" in text and "Goes out" not in text


def test_why_prefers_a_real_choice_to_laying_the_only_card_that_fits():
    game = stacked("uno", ["r3 r4 g6", "r7 b1 b2"], "r1", draw_freely=True)
    # Laying the red 3 is far ahead of drawing, but it is the first move that took thought.
    text = plain(coach.why_lines(play(game, "r4", "r7", "r3 uno"), [0], ["Ann", "Bo"]))
    assert "Played: red-4" in text


def test_a_review_leads_with_the_dearest_and_folds_the_slight():
    text = plain(coach.review_lines(*costing(0.03, 0.011, 0.2, 0.04, 0.1), ["Ann", "Bo"]))
    order = re.findall(r"[Mm]ove (\d)|(The dearest|The others|1 slight)", text)
    assert " ".join(map("".join, order)) == "The dearest 3 5 4 The others 1 1 slight 2"


def test_the_review_counts_slips_with_the_call():
    game = play(stacked("uno", ["r5 b9", "b1 b2"], "r1"), "r5")
    lines = coach.review_lines(game, review(game), ["Ann", "Bo"])
    assert ["Move 1: a slip with the call cost Ann 2 cards."] in lines
    lines = coach.review_lines(game, review(game), ["You", "Bo"])
    assert ["Move 1: a slip with the call cost you 2 cards."] in lines


def test_the_review_sees_what_the_player_saw_at_the_time():
    controller, then = seated(), []
    while not controller.game.over:
        game = controller.game
        if game.to_move == 0 and len(game.legal_moves()) > 1:
            then.append(scrambled(game, 0, random.Random(0)).view(0))
        play_on(controller, game.move_count + 1)
    views = [view for view, _ in moves_of(controller.game, 0) if len(view.legal_moves()) > 1]
    assert len(then) > 1
    assert [coach.hint(view) for view in views] == [coach.hint(view) for view in then]


def test_the_review_counts_a_missed_call_only_if_it_was_caught():
    for reply, slips in ("catch", ["Move 2: a slip with the call cost Ann 2 cards."]), ("r2", []):
        game = play(stacked("uno", ["r5 b9", "r2 b2"], "r1", uno_call="caught"), "r5", reply)
        assert [line[0] for line in coach.slip_lines(game, 0, ["Ann", "Bo"])] == slips


BOUND = r"(?<!ably )(?:at most (\d+)|nothing|no) (?:in |(?=wild))(wild|\w+)"


def plain(lines):
    return "\n".join("".join(getattr(part, "name", part) for part in line) for line in lines)


def test_what_is_unseen_and_shown_is_true_and_needs_no_hidden_card():
    rng, bounds = random.Random(0), 0
    for seed in range(25):
        game = play_randomly(Game(random_rules(rng), seed=seed), rng, moves=25)
        names, deck = [f"P{seat}" for seat in range(game.players)], game.rules.deck
        text = plain(coach.unseen_lines(game.view(0), names))
        assert text == plain(coach.unseen_lines(scrambled(game, 0, rng).view(0), names))
        assert text.startswith(f"{game.stock_size + sum(game.hand_sizes[1:])} card")
        for seat, facts in re.findall(r"P(\d), with \d+ cards?: (.*)\.", text):
            held = map(deck.card, game.hand(int(seat)))
            kinds = ["wild" if card.wild else deck.suit_names[card.suit] for card in held]
            for most, kind in re.findall(BOUND, facts):
                assert kinds.count(kind) <= int(most or 0)
                bounds += 1
    assert bounds > 20


def test_a_move_taken_back_keeps_that_game_alone_out_of_the_results():
    controller = seated("uno", seed=2)
    with pytest.raises(ValueError, match="no choice yet"):
        controller.take_back()
    play_on(controller, 14)
    history = list(controller.game.history)
    controller.take_back()
    game = controller.game
    assert game.to_move == 0 and len(game.legal_moves()) > 1
    assert game.history == history[: len(game.history)] != history
    controller.leave()

    seated_match, file = claim_latest(pytest.fail)
    play_on(controller := Controller(seated_match, file=file))
    assert lifetime(pytest.fail) == {}
    controller.deal_again()
    play_on(controller)
    assert [score.games for score in lifetime(pytest.fail).values()] == [1]


def test_no_move_is_taken_back_from_another_person():
    controller = seated(people=("Ann", "Bo"))
    play_on(controller, 6)
    with pytest.raises(ValueError, match="alone"):
        controller.take_back()


def test_trying_again_changes_no_file_and_not_the_match(data):
    play_on(controller := seated("uno", seed=2, target=500))
    files = {path: path.read_bytes() for path in data.rglob("*.json")}
    history, tally = list(controller.game.history), controller.match.tally
    number = max(n for n, turn in enumerate(history, 1) if turn.seat == 0)
    retry = Controller.of_retry(controller.analysis_board(), number)
    assert retry.game.history == history[: number - 1] and retry.names == controller.names
    play_on(retry)
    assert retry.leave() == []
    assert (controller.game.history, controller.match.tally) == (history, tally)
    assert {path: path.read_bytes() for path in data.rglob("*.json")} == files
