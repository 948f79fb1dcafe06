"""Any of our games as a `pyspiel.Game`. Its states are the nodes of `envs.tree`."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import pyspiel

from ..engine.scoring import POINTS_PER_REWARD
from ..engine.state import CARD_KINDS, MAX_SEATS
from ..files.rules_file import gather_rules
from ..game_state.view import View
from ..games import tree
from ..games.game import Game
from ..rules import Rules
from ..utils.checks import one_of, whole_number
from .openspiel_efg import NativeCopy
from .openspiel_observer import Observer

_CHANCE, _TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)
_DEFAULTS = {"game": "crazy-eights", "players": 2, "rules": "", "reward": "points"}
_TYPE = pyspiel.GameType(
    short_name="wildsuit",
    long_name="Crazy Eights and UNO, by wildsuit",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=MAX_SEATS,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_DEFAULTS,
)


class OpenSpielGame(pyspiel.Game):
    def __init__(self, rules: Rules, reward: str) -> None:
        self.rules, self.root = rules, tree.root(rules)
        self.reward = one_of("reward", reward, ("points", "win"))
        stake = max(rules.deck_value, 1) / POINTS_PER_REWARD
        least, most = (-1 / (rules.sides - 1), 1.0) if self.reward == "win" else (-stake, stake)
        declined = rules.sets + rules.jump_in * rules.players  # Offers, which count as no move.
        info = pyspiel.GameInfo(
            num_distinct_actions=len(rules.deck.moves),
            max_chance_outcomes=CARD_KINDS,
            num_players=rules.players,
            min_utility=least,
            max_utility=most,
            utility_sum=0.0,
            max_game_length=rules.max_moves * (1 + declined),
        )
        super().__init__(_TYPE, info, _parameters(rules, self.reward))

    def new_initial_state(self) -> "OpenSpielState":
        return OpenSpielState(self)

    def state_after(self, actions: Iterable[int]) -> "OpenSpielState":
        state = self.new_initial_state()
        for action in actions:
            state.apply_action(action)
        return state

    def sample_state(self, view: View, seed: int | None = None) -> "OpenSpielState":
        """A state that this seat cannot tell from its view. Player 0 is the game's leader."""
        return self.state_after(tree.path_to(view.sample_game(seed)))

    def native_copy(self) -> NativeCopy:
        """For the solvers that walk the whole tree, if it is small enough."""
        return NativeCopy(self.rules, self.reward == "win")

    def max_chance_nodes_in_history(self) -> int:
        # A card leaves the stock once, and once more for each time that it was covered.
        return len(self.rules.all_cards()) + self.rules.max_moves * self.rules.reshuffle

    def make_py_observer(self, kind: Any = None, params: Any = None) -> Observer:
        if isinstance(kind, dict):  # OpenSpiel's C++ passes these first when it names no kind.
            kind, params = None, kind
        if params:
            raise ValueError(f"wildsuit's observers take no parameters, but were given {params}")
        if kind and not (
            kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        ):
            raise ValueError("wildsuit observes for one seat: its own cards and what is public")
        return Observer(self.rules, recall=bool(kind and kind.perfect_recall))

    def __reduce__(self) -> tuple[Any, ...]:
        return OpenSpielGame, (self.rules, self.reward)


class OpenSpielState(pyspiel.State):
    def __init__(self, game: OpenSpielGame) -> None:
        super().__init__(game)
        self.node: tree.Node = game.root

    def current_player(self) -> int:
        if isinstance(self.node, tree.Chance):
            return _CHANCE
        return _TERMINAL if self.node.seat is None else self.node.seat

    def is_terminal(self) -> bool:
        return not self.node.actions

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return list(self.node.odds.items()) if isinstance(self.node, tree.Chance) else []

    def returns(self) -> list[float]:
        if isinstance(self.node, tree.Chance):
            return [0.0] * self.num_players()
        return self.node.game.rewards(self.get_game().reward == "win")

    @property
    def game(self) -> Game | None:
        """Our own game, to read and not to play. A move or the deal shows once it has its cards."""
        settled = self.node.before if isinstance(self.node, tree.Chance) else self.node
        return settled.game if settled else None

    def view(self, player: int) -> View | None:
        return self.game.view(player) if self.game else None

    def resample_from_infostate(
        self, player: int, sampler: Callable[[], float]
    ) -> "OpenSpielState":
        view, game = self.view(player), self.get_game()
        return game.sample_state(view, int(sampler() * 2**53)) if view else game.new_initial_state()

    def _legal_actions(self, _player: int) -> list[int]:
        return self.node.actions

    def _apply_action(self, action: int) -> None:
        self.node = _child(self.node, action)

    def _action_to_string(self, player: int, action: int) -> str:
        deck = self.get_game().rules.deck
        if player == _CHANCE:
            return deck.cards[whole_number("card", action, 0, len(deck.cards) - 1)].name
        count = len(deck.moves)
        miscalled, move = divmod(whole_number("action", action, 0, 2 * count - 1), count)
        return deck.moves[move].name + " (miscalled)" * miscalled

    def __str__(self) -> str:
        if (game := self.game) is None:
            return f"dealing: {self.history_str()}"
        hands = [f"seat {seat}: {' '.join(game.hand(seat))}" for seat in range(game.players)]
        return "\n".join([*hands, f"top: {game.top}", f"actions: {self.history_str()}"])

    def __deepcopy__(self, _memo: object) -> "OpenSpielState":
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        return OpenSpielGame.state_after, (self.get_game(), self.history())


@functools.lru_cache(maxsize=4096)
def _child(node: tree.Node, action: int) -> tree.Node:
    """Algorithms and sampled states go down the same paths again and again."""
    return node.child(action)


def _parameters(rules: Rules, reward: str) -> dict[str, Any]:
    """OpenSpiel keeps commas and `=` to itself, so rules are `sets:true|effects:2:skip;J:again`."""

    def text(value: Any) -> str:
        if isinstance(value, dict):
            return ";".join(f"{card}:{entry}" for card, entry in value.items()) or "none"
        return str(value)

    values = rules.as_dict()
    changes = "|".join(f"{name}:{text(values[name])}" for name in rules.changes())
    return {"game": rules.game, "players": rules.players, "rules": changes, "reward": reward}


class _Loaded(OpenSpielGame):
    """For `pyspiel.load_game`. OpenSpiel would free a function after Python's end, and crash."""

    def __init__(self, given: dict[str, Any]) -> None:
        changes = [change.replace(":", "=", 1) for change in given["rules"].split("|") if change]
        rules = gather_rules(given["game"], given["players"], changes, None)
        super().__init__(rules, given["reward"])


pyspiel.register_game(_TYPE, _Loaded)
