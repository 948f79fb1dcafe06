"""`TextAgent`: whatever answers prompts, such as a language model, as an agent."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set

from ..game_state.view import IllegalMove, View
from ..narration.view_text import rules_text
from ..narration.words import counted
from ..utils.checks import quoted, whole_number
from .agent import SeededAgent, policy_keys, require_turn
from .random_moves import count_move
from .replies import move_in
from .turns import Turns

_REQUEST = "Which of the legal moves do you make? If you explain, name your move last."
_AGAIN = "Your last reply was unusable: {}. Reply with one of the legal moves, and nothing else."
_TRIES = 2
_MAX_BATCH = 1024


class TextAgent(SeededAgent):
    """`ask` takes a list of at most `batch_size` prompts, and returns a reply to each.

    Each prompt stands alone, with the rules and the seat's view. After an unusable reply the
    prompt goes once more with the reason, and after a second a random legal move is played.
    """

    skip_forced = True
    memoryless = False  # If the arena played a deal from both sides, `ask` could be shown both.

    def __init__(
        self,
        ask: Callable[[list[str]], Iterable[str]],
        *,
        name: str = "TextAgent",
        batch_size: int = 32,
    ) -> None:
        if not callable(ask):
            raise ValueError(f"ask must be a function from prompts to replies, not {quoted(ask)}")
        super().__init__(name, None)
        self.ask = ask
        self.batch_size = whole_number("batch_size", batch_size, 1, _MAX_BATCH)
        self.replies = self.unusable = 0  # How many it has given, and how many held no legal move.

    def choose(self, view: View) -> str:
        """A legal move, with the call where it is due."""
        require_turn(view)
        return view.with_call(self._actions([view], [self._next_key()])[0])

    def choose_batch(self, turns: Turns) -> list[int]:
        """An action's number for each row."""
        views = [turns.view(row) for row in range(len(turns))]
        return self._actions(views, policy_keys(turns).tolist())

    def _actions(self, views: Sequence[View], keys: Sequence[int]) -> list[int]:
        legal = [view.legal_actions() for view in views]
        # These stand where the move is forced, or no reply is of use.
        actions = [moves[key % len(moves)] for moves, key in zip(legal, keys, strict=True)]
        endings = {row: _REQUEST for row, moves in enumerate(legal) if len(moves) > 1}
        tables = {row: _rules_and_table(views[row]) for row in endings}
        for _ in range(_TRIES):
            prompts = [f"{tables[row]}\n\n{ending}" for row, ending in endings.items()]
            for row, reply in zip(list(endings), self._replies_to(prompts), strict=True):
                self.replies += 1
                try:
                    actions[row], _called = move_in(views[row], reply)
                    del endings[row]
                except IllegalMove as error:
                    self.unusable += 1
                    endings[row] = _AGAIN.format(error)
        for row in tables:
            count_move(self, random=row in endings)
        return actions

    def _replies_to(self, prompts: list[str]) -> Iterable[str]:
        for start in range(0, len(prompts), self.batch_size):
            batch = prompts[start : start + self.batch_size]
            yield from _checked_replies(self.ask(batch.copy()), len(batch))


def _rules_and_table(view: View) -> str:
    return f"{rules_text(view.rules, bool(view.target))}\n\n{view.to_text()}"


def _checked_replies(given: object, count: int) -> list[str]:
    wanted = "ask must return a list with one string for each prompt, but"
    if not isinstance(given, Iterable) or isinstance(given, str | bytes | Mapping | Set):
        raise ValueError(f"{wanted} it returned the {type(given).__name__} {quoted(given)}")
    replies = list(given)
    if len(replies) != count:
        raise ValueError(f"{wanted} it returned {len(replies)} for {counted(count, 'prompt')}")
    for reply in replies:
        if not isinstance(reply, str):
            raise ValueError(f"{wanted} one reply is the {type(reply).__name__} {quoted(reply)}")
    return replies
