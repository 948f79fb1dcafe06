"""An episode, which is one game or one match, and the one loop that plays it.

Each seat has a policy, compiled or external. The loop plays on until an external one must move.
"""

from enum import IntEnum

from ..compiler.intrinsics import array_at, call_at, clear_record
from ..compiler.jit import compiled, inline
from .deal import deal, shuffle_deck
from .hands import known_to
from .options import alternatives, first_move, is_over, options
from .policy import EXTERNAL, POLICY, decision_key
from .rng import keyed
from .scoring import add_game, points, points_reward, win_reward
from .seats import partner_of
from .state import DRAW, MAX_SEATS, MAY_DRAW, NOBODY, TABLE, Rulebook, Struct, record
from .step import inline_step


class Status(IntEnum):
    LEARNER = 0  # Whoever steps the batch is to move.
    AGENT = 1  # An agent in Python is to move.
    PAUSED = 2  # So that Ctrl-C is heard, or the log can grow.
    OVER = 3


LEARNER = 0  # Its place among the policies.
NO_MOVE = -1
MISCALL = 1 << 12  # Added to a move.
_NANOSECONDS_A_MOVE = 200
BUDGET = record(nanoseconds="i8")  # What is left until the kernel returns to Python.

EPISODE = record(
    deal_stream="i8",
    agent_stream="i8",  # It tells nothing about the deals.
    number="i8",  # With the streams, it gives the two keys.
    deal_key="i8",
    listener="i8",  # A C function `(rules, episode, notes)` to call as each game ends, or 0,
    notes="i8",  # and the address of its own data.
    games="i4",  # Those of a match that have ended,
    moves="i4",  # their moves,
    points=("i4", MAX_SEATS),  # and what each seat has won and paid in them.
    padding="i8",  # So that the clues start on a cache line.
    # Every step reads the rest, so it lies together.
    agent_key="i8",  # Of the game in play.
    options="i8",  # The mover's, while it is external.
    book="i4",
    policies=("i4", MAX_SEATS),
    opponent="i2",
    asked="i2",  # The seats that have answered in this game, as a set.
    seat="i1",  # The learner's, or the challenger's in the arena.
    winner="i1",
    decided="?",  # The learner has had a move.
    asks_forced="?",  # Until it has, not even a forced move is played for it.
    scored="?",
    table=TABLE,
)


@inline
def open_episode(episode: Struct, target: int) -> None:
    """All but the deal of the first game."""
    score = episode.table.public.score
    clear_record(score)
    score.target, score.winner = target, NOBODY
    episode.deal_key = keyed(episode.deal_stream, episode.number)
    episode.agent_key = keyed(episode.agent_stream, episode.number)
    episode.games = episode.moves = episode.asked = 0
    episode.decided = episode.asks_forced = episode.scored = False
    for seat in range(MAX_SEATS):
        episode.points[seat] = 0


@compiled
def play_on(
    rules: Rulebook, policies: Struct, episode: Struct, move: int, budget: Struct
) -> Status:
    """Play this move, if it is one, and on until an external seat must move."""
    table, public, log = episode.table, episode.table.public, episode.table.log
    while True:
        if move != NO_MOVE:
            inline_step(rules, table, move & MISCALL - 1, move >= MISCALL)
        if is_over(public) and not _deal_next_game(rules, episode):
            return Status.OVER
        if log.events and log.size + rules.log_margin > log.capacity:
            return Status.PAUSED
        seat, legal = public.to_move, options(rules, table)
        policy = array_at(policies.address, policies.size, POLICY)[episode.policies[seat]]
        choice, always = alternatives(rules, legal), episode.asks_forced | (not policy.skips_forced)
        if policy.address == EXTERNAL and choice | always:
            episode.options = legal
            return Status.LEARNER if episode.policies[seat] == LEARNER else Status.AGENT
        if legal == MAY_DRAW:  # The commonest forced move. The processor can start on it at once.
            move = DRAW
        elif not choice:
            move = first_move(rules, legal)
        elif budget.nanoseconds < 0:
            return Status.PAUSED
        else:
            budget.nanoseconds -= 1000 * policy.cost + _NANOSECONDS_A_MOVE
            hand, known = table.hands[seat], known_to(rules, table, seat)
            key = decision_key(episode.agent_key, public)
            move = call_at(
                policy.address, (rules, public, hand, known, legal, key, policy.settings)
            )


@compiled
def _deal_next_game(rules: Rulebook, episode: Struct) -> bool:
    """Score the game that has ended, and go on if it was not the last of a match."""
    if episode.scored:
        return False
    if episode.listener:
        call_at(episode.listener, (rules, episode, episode.notes))
    table, public, score = episode.table, episode.table.public, episode.table.public.score
    winnings = 0
    for seat in range(rules.players):
        paid = points(rules, table, seat) if seat != public.winner else 0
        episode.points[seat] += paid
        winnings -= paid
    if public.winner != NOBODY:
        episode.points[public.winner] += winnings
    episode.games, episode.moves = episode.games + 1, episode.moves + public.moves
    if score.target:
        add_game(rules, score, public.winner, winnings)
    if score.over or not score.target:
        episode.scored, episode.winner = True, score.winner if score.target else public.winner
        return False
    # Shuffles and moves use the places from 0 up.
    episode.deal_key, episode.agent_key = keyed(episode.deal_key, -9), keyed(episode.agent_key, -9)
    episode.asked = 0
    shuffle_deck(rules, table.secrets, episode.deal_key)
    deal(rules, table)
    return True


@inline
def episode_reward(rules: Rulebook, episode: Struct, seat: int, for_wins: bool) -> float:
    if for_wins:
        return win_reward(rules, episode.winner, seat)
    return points_reward(episode.points[seat], episode.points[partner_of(rules, seat)])
