"""One seat's game as the coach sees it: its mistakes, and its win chance as luck and skill.

Each move is judged on the seat's view at the time, so never on a hidden card.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from wildsuit.envs.engine.episodes import MISCALL
from wildsuit.envs.game_state.view import View
from wildsuit.envs.games.game import Game
from wildsuit.envs.utils.checks import whole_number

from .analysis import Analysis
from .reasons import reason, seat_names

# What each grade costs at least, in win chance. Anything smaller is not worth a player's thought.
GRADES = {"blunder": 0.15, "mistake": 0.05, "inaccuracy": 0.01}
LEAST_COST = min(GRADES.values())
DEAREST = 3  # A review leads with so many mistakes,
SLIGHT_COST = 0.02  # and folds away those that cost less than this.
ROUNDS = (64, 128, 256, 512, 1024)  # The worlds after which the race is looked at.
LEAST_WORLDS = 256  # For the move that was played, whose chance goes into the graph.
PRECISION = 0.25  # A race ends early when the margin is this share of the cost.
POSITIONS = 100_000  # The solver's budget for one move, which is still more than the expert's.


@dataclass(frozen=True)
class Rated:
    """A move and its win chance."""

    move: str
    win_chance: float
    proved: bool
    reason: str

    def __str__(self) -> str:
        return self.move


@dataclass(frozen=True)
class Moment:
    """One of the seat's moves."""

    view: View = field(compare=False, repr=False)  # All that it could see.
    number: int  # Of the move in the game, from 1. A declined offer shares the next one's.
    had_choice: bool
    played: Rated
    better: Rated | None = None  # If a move was better by more than chance can explain.
    cost_margin: float = 0.0
    luck: float = 0.0  # What the cards and the other players did to the chance since its last move.
    runner_up: Rated | None = None  # The best of the other moves, if none was better.

    @property
    def before(self) -> float:
        """The win chance with the best move."""
        return (self.better or self.played).win_chance

    @property
    def cost(self) -> float:
        return self.before - self.played.win_chance

    @property
    def grade(self) -> str | None:
        return next((grade for grade, least in GRADES.items() if self.cost >= least), None)

    def to_dict(self) -> dict[str, Any]:
        facts = ("number", "had_choice", "before", "luck", "cost", "cost_margin", "grade")
        moves = {"played": asdict(self.played), "better": self.better and asdict(self.better)}
        return {name: getattr(self, name) for name in facts} | {"phase": self.view.phase} | moves


@dataclass(frozen=True)
class Review:
    """`start + luck + skill` is `end`."""

    seat: int
    start: float  # An even share of wins, before the deal.
    moments: tuple[Moment, ...]
    end: float  # 1 for a win and 0 for a loss. An unfinished game ends at the last chance.

    @classmethod
    def of(cls, game: Game, seat: int, judged: Iterable[Moment]) -> Self:
        """From what `judge` made of each of the seat's moves."""
        chance = start = 1 / game.rules.sides
        moments = []
        for moment in judged:
            moments.append(replace(moment, luck=moment.before - chance))
            chance = moment.played.win_chance
        if game.over:
            chance = float(seat in game.winners) if game.winners else start
        return cls(seat, start, tuple(moments), chance)

    @property
    def mistakes(self) -> list[Moment]:
        """In the order in which they were made."""
        return [moment for moment in self.moments if moment.better]

    @property
    def dearest(self) -> list[Moment]:
        """The mistakes to lead with, dearest first. With `lesser` and `slight`, that is all."""
        weighty = (each for each in self.mistakes if each.cost >= SLIGHT_COST)
        return sorted(weighty, key=lambda each: -each.cost)[:DEAREST]

    @property
    def lesser(self) -> list[Moment]:
        """The other mistakes that are worth showing, in the order of play."""
        apart = self.dearest + self.slight
        return [each for each in self.mistakes if each not in apart]

    @property
    def slight(self) -> list[Moment]:
        """The mistakes to fold away, in the order of play."""
        return [each for each in self.mistakes if each.cost < SLIGHT_COST]

    @property
    def choices(self) -> int:
        return sum(moment.had_choice for moment in self.moments)

    @property
    def skill(self) -> float:
        """What the mistakes did to the win chance. Play without any scores 0."""
        return 0.0 - sum(moment.cost for moment in self.moments)

    @property
    def luck(self) -> float:
        return self.end - self.start - self.skill

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as JSON can hold it. Each group of mistakes lists places in `moments`."""
        sums = ("seat", "start", "luck", "skill", "end", "choices")
        data = {name: getattr(self, name) for name in sums} | {"slight_cost": SLIGHT_COST}
        for group in "dearest", "lesser", "slight":
            data[group] = [self.moments.index(each) for each in getattr(self, group)]
        return data | {"moments": [moment.to_dict() for moment in self.moments]}


def review(game: Game, seat: int = 0, *, names: Sequence[str] | None = None) -> Review:
    """Judge each of the seat's moves. Reasons call seats by `names`."""
    return Review.of(game, seat, (judge(*each, names) for each in moves_of(game, seat)))


def moves_of(game: Game, seat: int) -> Iterator[tuple[View, str]]:
    """Each of the seat's moves, after the view in which it was made."""
    seat = whole_number("seat", seat, 0, game.players - 1)
    for turn, position in zip(game.history, game.replay(), strict=False):
        if turn.seat == seat:
            yield position.view(seat), turn.text


def judge(view: View, move: str, names: Sequence[str] | None = None) -> Moment:
    """The move beside the best that a race of the others finds."""
    analysis = Analysis(view, to_the_end=False, positions=POSITIONS)
    names = seat_names(view.players, names)
    action, called = view.read_move(move)
    slipped = called != view.call_is_due(action)
    played = analysis.first_like[action] + MISCALL * slipped
    best = _race(analysis, played)
    cost = analysis.lead(best, played)
    is_mistake = cost.mean >= max(cost.margin, LEAST_COST)
    if is_mistake and view.target and not slipped:
        is_mistake = not _serves_the_match(view, played, best)
    others = (each for each in analysis.moves if each != played)
    rival = best if is_mistake else max(others, key=analysis.merit, default=None)
    gap = analysis.lead(played, played if rival is None else rival)
    is_clear = is_mistake or gap.mean >= max(gap.margin, LEAST_COST)

    def rated(text: str, tried: int, why: str) -> Rated:
        return Rated(text, analysis.win_chance(tried).mean, analysis.proved(tried), why)

    why = "Gets the call wrong." if slipped else reason(analysis, action, rival, names, is_clear)
    moment = Moment(view, view.move_count + 1, rival is not None, rated(move, played, why))
    if rival is None:
        return moment
    why = "Gets the call right." if slipped else reason(analysis, rival, played, names, is_clear)
    other = rated(view.with_call(rival), rival, why)
    if is_mistake:
        return replace(moment, better=other, cost_margin=cost.margin)
    return replace(moment, runner_up=other)


def _serves_the_match(view: View, played: int, best: int) -> bool:
    """Whether the move gives up some of this game for the match, as a hint may advise."""
    analysis = Analysis(view, positions=POSITIONS, for_match=True)
    analysis.try_moves([played, best], ROUNDS[-1])
    return analysis.lead(played, best).mean >= 0


def _race(analysis: Analysis, played: int) -> int:
    """The best move. A rival drops out once it is behind another, or cannot show up the played."""
    rivals = [move for move in analysis.moves if move != played]
    for worlds in ROUNDS:
        analysis.try_moves([played, *rivals], worlds)
        best = max([played, *rivals], key=lambda move: analysis.win_chance(move).mean)
        rivals = [
            move
            for move in rivals
            if sum(analysis.lead(move, played)) >= LEAST_COST
            and sum(analysis.lead(move, best)) >= 0
        ]
        best = best if best in rivals else played
        cost = analysis.lead(best, played)
        settled = not rivals or (rivals == [best] and cost.margin <= PRECISION * cost.mean)
        if settled and worlds >= LEAST_WORLDS:
            break
    return best
