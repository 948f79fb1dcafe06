"""`Dealer`: hands a batch's tables the arena's games, and keeps each one's result."""

import numba
import numpy as np

from wildsuit.envs.batches.kernel import SETUP, rules_of
from wildsuit.envs.compiler.intrinsics import array_at, copy_record
from wildsuit.envs.compiler.jit import c_function, inline
from wildsuit.envs.engine.deal import shuffle_deck
from wildsuit.envs.engine.episodes import EPISODE, open_episode
from wildsuit.envs.engine.seats import partner_of
from wildsuit.envs.engine.state import MAX_SEATS, NOBODY, SECRETS, Array, Rulebook, Struct, record

RESULT = record(winner="i8", points="i8", moves="i8")  # The points of the challenger's side.
_NOTES = record(
    results="i8",  # Their address.
    games="i8",
    begun="i8",
    first_round="i8",
    mirrored="i8",
    lineups=("i4", (2, MAX_SEATS)),  # Those of the even rounds, and of the odd.
    shuffled_deal="i8",
    shuffled=SECRETS,  # That deal's stock. Mirrored games share one shuffle.
)
_SIGNATURE = numba.int64(numba.from_dtype(SETUP), numba.from_dtype(EPISODE), numba.int64)


class Dealer:
    """Has these rounds played, each a game from each side, and fills `results[round, side]`.

    The games of a `mirrored` round share its deal. Otherwise each game has its own.
    """

    def __init__(self, rounds: range, sides: int, mirrored: bool, lineups: Array) -> None:
        self.results = np.zeros((len(rounds), sides), RESULT)
        self.address = c_function(_next_game, _SIGNATURE).address
        self.notes = notes = np.zeros(1, _NOTES)
        notes["results"], notes["games"] = self.results.ctypes.data, self.results.size
        notes["first_round"], notes["shuffled_deal"] = rounds.start, -1
        notes["mirrored"], notes["lineups"] = mirrored, lineups

    def finished(self) -> int:
        """How many games have their result."""
        return int(np.count_nonzero(self.results["moves"]))


def _next_game(setup: Struct, episode: Struct, address: int) -> int:
    """What the batch calls whenever a table is free: see `dealer` in its SETUP."""
    notes, rules = array_at(address, 1, _NOTES)[0], rules_of(setup, episode)
    if episode.scored:
        _keep_result(rules, episode, notes)
    if notes.begun == notes.games:
        return 0
    rounds, episode.seat = divmod(notes.begun, rules.sides)
    this_round = notes.first_round + rounds
    episode.number = this_round if notes.mirrored else this_round * rules.sides + episode.seat
    notes.begun += 1
    open_episode(episode, setup.target)
    if notes.shuffled_deal != episode.number:
        shuffle_deck(rules, notes.shuffled, episode.deal_key)
        notes.shuffled_deal = episode.number
    copy_record(episode.table.secrets, notes.shuffled)
    episode.number = this_round  # The deal has its keys now, and results go by round.
    for place in range(rules.players):
        setup.lineup[place] = notes.lineups[this_round % 2, place]
    return 1


@inline
def _keep_result(rules: Rulebook, episode: Struct, notes: Struct) -> None:
    place = (episode.number - notes.first_round) * rules.sides + episode.seat
    result, seat = array_at(notes.results, notes.games, RESULT)[place], episode.seat
    result.winner = NOBODY if episode.winner == NOBODY else episode.winner % rules.sides
    result.points = episode.points[seat] + rules.teams * episode.points[partner_of(rules, seat)]
    result.moves = episode.moves
