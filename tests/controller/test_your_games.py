"""Finished games are kept, their mistakes come back, and the results claim only what is known."""

import shutil
import threading

import numpy as np
import pytest
from helpers import ROOT
from seating import a_win_thrown_away, cards_named, play_on, seated

from wildsuit import make_rules, review
from wildsuit.controller import progress, reviews, saves, your_games
from wildsuit.controller.analysis_board import AnalysisBoard
from wildsuit.controller.stored import StoredSeat
from wildsuit.envs.files.record import Record


def test_the_newest_games_are_kept_with_the_tally_that_they_began_with(monkeypatch):
    monkeypatch.setattr(saves, "MOST_KEPT", 2)
    controller, games = seated(target=5000), []
    for _ in range(3):
        play_on(controller)
        games.insert(0, controller.game)
        controller.deal_again()
    unfinished, *kept = your_games.listed(pytest.fail)
    assert not unfinished.finished
    assert [(each.board.game.history, each.board.game.tally) for each in kept] == [
        (game.history, game.tally) for game in games[:2]
    ]


def test_any_game_of_the_list_is_continued_reviewed_exported_or_discarded(
    wildsuit, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    seated(game := a_win_thrown_away()).leave()
    for moves in 2, 4, 6:
        play_on(elsewhere := seated("uno"), moves)
        if moves < 6:
            elsewhere.leave()
    typed = "1 / discard 1 / review 2 / export 2 / continue 4 / 5 / 4 / export 4 / discard 2 / 3"
    status, out, err = wildsuit("play", "--games", typed=typed.replace(" / ", "\n"))
    assert (status, err) == (0, "")
    assert out.count("in another window") == out.count("would show its hidden cards") == 2
    assert "Cannot continue it: it is finished" in out and "'5' names no game" in out
    assert "Better: JH" in out and "after move 2" in out
    (record,) = tmp_path.glob("*.json")
    assert Record.load(record).game.history == game.history
    assert "blunder" in record.with_suffix(".html").read_text()
    assert len(saves.unfinished()) == 2 and your_games.unreviewed() == []


def test_a_save_is_not_discarded_for_a_shortened_word(wildsuit):
    play_on(table := seated("uno"), 2)
    table.leave()
    assert wildsuit("play", "--games", typed="d 1\ndis1")[1].count("discard in full") == 2
    assert len(saves.unfinished()) == 1


def test_a_mistake_returns_until_it_is_solved_whatever_the_hidden_cards(wildsuit, data):
    sittings = []
    for other_hand in "5S 9S", "5S 3S":
        shutil.rmtree(data, ignore_errors=True)
        seated(a_win_thrown_away(other_hand), ["Ann"]).leave()  # Before any review.
        assert "no puzzles" in wildsuit("play", "--practice", "--human", "Bo")[1]
        answers = "skip", "hint\nlog\nKD\n5 of hearts", "jh", ""
        outs = [wildsuit("play", "--practice", typed=typed)[1] for typed in answers]
        sittings.append([out.partition("Find the best")[2] for out in outs])
    assert sittings[0] == sittings[1]
    skipped, missed, solved, none = outs
    assert cards_named(skipped + missed, make_rules().deck) == {"4H", "5H", "JH", "KD"}
    assert "Puzzle 1 of 1 for Ann" in skipped and "Still to solve: 1 puzzle." in skipped
    assert "Not solved" in missed and "Better: JH" in missed and "No move made" in missed
    assert "again" in solved and "Solved 1 of 1 tried. None is left." in solved
    next(your_games.listed(pytest.fail)).review()  # Another review does not open it again.
    assert "no puzzles" in none and "no puzzles" in wildsuit("play", "--practice")[1]


def test_a_review_that_does_not_fit_its_game_is_named_and_skipped(wildsuit, data):
    seated(a_win_thrown_away()).start_review().result()
    (path,) = data.glob("reviews/*")
    path.write_text(path.read_text().replace('"turn": 0', '"turn": 99'))
    status, _, err = wildsuit("play", "--practice")
    assert status == 0 and f"{path}: turn 99" in err


def test_the_next_game_does_not_wait_for_the_review(wildsuit, monkeypatch):
    allowed, advance = threading.Event(), AnalysisBoard.advance
    monkeypatch.setattr(AnalysisBoard, "advance", lambda *args: allowed.wait() and advance(*args))
    controller = seated(game := a_win_thrown_away())
    started = controller.start_review()
    controller.deal_again()
    assert "Not reviewed yet: 1 game." in wildsuit("play", "--results")[1]
    allowed.set()
    started.result()
    out, lost = wildsuit("play", "--results")[1], -review(game).skill
    assert f"mistakes cost {lost:.1%} of a win a game, in 1 reviewed" in out
    assert "so far: which other card to lay, but too few" in out and "Not reviewed" not in out


def test_a_game_with_a_move_taken_back_gives_puzzles_but_no_figures(wildsuit):
    controller = seated(a_win_thrown_away())
    controller.seated_match.taken_back.add(1)
    controller.start_review().result()
    assert "Puzzle 1 of 1" in wildsuit("play", "--practice")[1]
    assert "mistake" not in wildsuit("play", "--results")[1]


def test_a_stored_review_adds_to_older_results(wildsuit, data):
    for folder, name in ("results", "results-v1.json"), ("reviews", "review-v1.json"):
        (data / folder).mkdir(parents=True)
        shutil.copy(ROOT / "tests/formats" / name, data / folder)
    out = wildsuit("play", "--results")[1]
    assert "mistakes cost 12.0% of a win" in out and "1 mistake  10.5%" in out


def told_of(monkeypatch, **costs):
    """The results of a person whose games had these costs, by kind."""
    seats = [StoredSeat("You", False), StoredSeat("simple", True)]
    games = [
        [reviews.Mistake(0, 0, kind, cost, None) for kind, cost in zip(costs, game, strict=True)]
        for game in zip(*costs.values(), strict=True)
    ]
    found = [reviews.GameReview("uno", seats, False, True, mistakes) for mistakes in games]
    monkeypatch.setattr(reviews, "counted_games", lambda _: found)
    return "\n".join(progress.report(pytest.fail))


def test_a_clear_weakness_and_its_trend_are_told_but_not_from_few_games(monkeypatch):
    falling = [0.3] * 10 + [0.1] * 10
    told = told_of(monkeypatch, card=[0.05] * 20, wild=falling)
    assert "What costs most: whether to spend a wild" in told and "That is improving" in told
    assert "getting worse" in told_of(monkeypatch, wild=falling[::-1])
    told = told_of(monkeypatch, card=[0.05] * 8, wild=falling[6:14])
    assert "too few games to be sure" in told and "Too few games to tell" in told


def test_noise_is_seldom_taken_for_a_weakness_or_a_trend(monkeypatch):
    rng = np.random.default_rng(0)
    costs = rng.exponential(0.2, (100, 2, 30)) * (rng.random((100, 2, 30)) < 0.5)
    told = [told_of(monkeypatch, card=card, suit=suit) for card, suit in costs]
    assert sum("What costs most" in each for each in told) <= 10
    assert sum("That is" in each for each in told) <= 10
