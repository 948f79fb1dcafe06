"""Matches: who leads, what is tallied, and when they end."""

import pickle
import random

import pytest
from helpers import play_randomly

from wildsuit import Game, Match
from wildsuit.envs.games.match import Outcome


def played_out(match, games=None):
    """Each game of the match, or of its first few, once it is over."""
    rng, played = random.Random(0), []
    while True:
        played.append(play_randomly(match.game, rng))
        if match.over or len(played) == games:
            return played
        match.next_game()


def after(*outcomes, leader=0, target=100, **rules):
    """The match that has had these outcomes, at a game with this leader."""
    game = Game("uno", seed=0, leader=leader, **rules)
    return Match.resumed(game, [Outcome(*each) for each in outcomes], target=target, seed=0)


def test_it_goes_on_until_a_tally_of_winnings_reaches_the_target():
    match = Match("mau-mau", target=150, seed=0, players=3)
    games = played_out(match)
    assert match.tally == [sum(max(game.points[seat], 0) for game in games) for seat in range(3)]
    assert max(games[-1].tally) < 150 <= match.tally[match.winner]
    assert match.outcomes == [(game.winner, game.points) for game in games]
    assert len({tuple(game.dealt) for game in games}) == len(games) > 1


def test_reaching_the_target_exactly_is_enough():
    (game,) = played_out(Match("mau-mau", target=1, seed=0), games=1)
    for target, over in ((max(game.points), True), (max(game.points) + 1, False)):
        played_out(match := Match("mau-mau", target=target, seed=0), games=1)
        assert match.over == over


@pytest.mark.parametrize("lead", ["first", "rotate", "winner"])
def test_lead(lead):
    games = played_out(Match("mau-mau", seed=0, players=3, lead=lead), games=6)
    winners = [game.winner for game in games[:-1]]
    due = {"first": [0] * 6, "rotate": [0, 1, 2] * 2, "winner": [0, *winners]}
    assert [game.history[0].seat for game in games] == due[lead]
    assert len(set(map(tuple, due.values()))) == 3


def test_after_a_game_with_no_winner_the_last_winner_leads_again():
    assert after((1, [-5, 5]), (None, [0, 0]), leader=1, lead="winner").game.to_move == 1


def test_a_teams_tally_is_the_sum_of_its_seats():
    match = Match("mau-mau", target=300, seed=0, players=4, teams=True)
    played_out(match)
    first, second = match.winners
    assert second == first + 2
    assert max(match.tally) < 300 <= match.tally[first] + match.tally[second]


@pytest.mark.parametrize(("earlier", "winner"), [([], None), ([(1, [-5, 5])], 1)])
def test_100_games_in_a_row_that_pay_nothing_end_it(earlier, winner):
    worthless = {"ranks": "1 2 3", "values": {1: 0, 2: 0, 3: 0}, "max_moves": 1}
    match = after(*earlier, **worthless)
    assert (len(played_out(match)), match.over, match.winner) == (100, True, winner)


def test_a_seat_sees_the_tally_and_the_target():
    view = after((1, [-30, 30])).game.view(0)
    other = after((1, [-31, 31])).game.view(0)
    assert (view.tally, view.target) == ([0, 30], 100)
    assert view.information_state() != other.information_state()
    assert (view.observation("summary") != other.observation("summary")).sum() == 1


def test_the_first_game_is_the_seeds_own():
    assert Match("uno", target=500, seed=7).game.dealt == Game("uno", seed=7).dealt


@pytest.mark.parametrize("copied", [Match.copy, lambda match: pickle.loads(pickle.dumps(match))])
def test_a_copy_goes_on_alike_and_alone(copied):
    match = Match("mau-mau", target=100, seed=1)
    twin = copied(match)
    played_out(match)
    assert (twin.tally, twin.game.move_count) == ([0, 0], 0)
    played_out(twin)
    assert twin.outcomes == match.outcomes


def test_the_next_game_comes_only_between_games():
    match = Match("mau-mau", target=1, seed=0)
    with pytest.raises(ValueError, match="this game is not over yet"):
        match.next_game()
    played_out(match)
    with pytest.raises(ValueError, match="the match is over"):
        match.next_game()


@pytest.mark.parametrize("target", [0, -5, 1.5, "500", True, 10**7])
def test_a_bad_target_is_refused(target):
    with pytest.raises(ValueError, match="target must be a whole number from 1"):
        Match(target=target)


def test_the_target_cannot_be_set_afterwards():
    with pytest.raises(AttributeError, match="target"):
        Match(target=100).target = 50
