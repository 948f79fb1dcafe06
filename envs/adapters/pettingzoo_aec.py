"""Every seat under the user's control, as a PettingZoo AEC environment."""

from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Dict, Discrete
from pettingzoo import AECEnv

from .. import seeds
from ..checks import flag
from ..engine import single
from ..engine.state import PASS, Array
from ..game import Game
from ..observations.spaces import action_names, action_space, checked_action, observation_space
from ..rules import Rules, make_rules, split_keywords
from ..terms import Terms
from ..view import IllegalMove
from .render import METADATA, checked_render_mode, render

_KEYWORDS = ("reward", "skip_forced", "illegal", "call", "render_mode")


def pettingzoo_env(game: str | Rules = "crazy-eights", **keywords: Any) -> "SeatsEnv":
    """An AEC environment. Its keywords are those of the others, but for `opponent` and `seat`."""
    options, house_rules = split_keywords(keywords, _KEYWORDS)
    return SeatsEnv(make_rules(game, **house_rules), **options)


class SeatsEnv(AECEnv[str, dict[str, Array], Any]):
    """The agent `player_N` has seat N. docs/environments.md describes the rest."""

    metadata = METADATA | {"name": "wildsuit_v0", "is_parallelizable": False}

    def __init__(
        self,
        rules: Rules,
        *,
        reward: str = "points",
        skip_forced: bool = False,
        illegal: str = "forfeit",
        call: str = "auto",
        render_mode: str | None = None,
    ) -> None:
        super().__init__()
        self.rules = rules
        self.render_mode = checked_render_mode(render_mode)
        self._terms = Terms(rules, reward, illegal, call)
        self._must_call = self._terms.manual_call and rules.uno_call  # Then every move is a choice.
        self._skips_forced = flag("skip_forced", skip_forced) and not self._must_call
        self.action_names = action_names(rules, self._terms.manual_call)
        self.possible_agents = [f"player_{seat}" for seat in range(rules.players)]
        self.agents: list[str] = []
        # A space for each agent, as each space has a random generator of its own.
        self.action_spaces = {
            agent: action_space(rules, self._terms.manual_call) for agent in self.possible_agents
        }
        self.observation_spaces = {
            agent: Dict(
                observation=observation_space(rules),
                action_mask=Box(0, 1, (len(self.action_names),), np.int8),
            )
            for agent in self.possible_agents
        }
        self._game: Game | None = None
        self._deal_key, self._deals = seeds.key(None, "environment deals"), 0
        self._over = False

    @property
    def game(self) -> Game:
        """The game in play, with every hand. It is for records and debugging, not for agents."""
        if self._game is None:
            raise ResetNeeded("no episode is in play: call reset() first")
        return self._game

    def observation_space(self, agent: str) -> Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Discrete:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._deal_key, self._deals = seeds.key(seed, "environment deals"), 0
        self._deals += 1
        self._game = Game.from_key(self.rules, single.random_at(self._deal_key, self._deals))
        # A game with no choice in it is not dropped: its first move is asked for.
        if self._skips_forced and not (ahead := _after_forced_moves(self._game.copy())).over:
            self._game = ahead
        self._over = False
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[self._game.to_move or 0]
        self._skip_agent_selection = None
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._render_for_human()

    def observe(self, agent: str) -> dict[str, Array]:
        view = self.game.view(self.possible_agents.index(agent))
        mask = np.zeros(len(self.action_names), np.int8)
        if self._over:
            mask[PASS] = 1  # Samplers cannot take an empty mask.
        else:
            calls = 2 if self._must_call else 1
            mask.reshape(-1, len(self.rules.deck.moves))[:calls, view.legal_actions()] = 1
        return {"observation": view.observation(), "action_mask": mask}

    def step(self, action: Any) -> None:
        if not self.agents:
            raise ResetNeeded("no episode is in play: call reset() first")
        if self._over:
            self._was_dead_step(action)
            return
        game, move = self.game, self.action_names[checked_action(action, len(self.action_names))]
        seat = self.possible_agents.index(self.agent_selection)
        try:
            game.play(move if self._terms.manual_call else game.view(seat).with_call(move))
        except IllegalMove:
            if self._terms.raises:
                raise
            self._forfeit(seat)
        else:
            if self._skips_forced:
                _after_forced_moves(game)
            if game.to_move is None:
                self._finish(game.points, game.rewards(self._terms.for_wins), forfeiter=None)
            else:
                self.agent_selection = self.possible_agents[game.to_move]
        self._render_for_human()

    def render(self) -> Any:
        """The table as the selected agent sees it."""
        seat = self.possible_agents.index(self.agent_selection) if self._game else 0
        return render(self.game.view(seat), self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def _forfeit(self, forfeiter: int) -> None:
        """The others get nothing, so that no agent learns to count on a rival's blunder."""
        points, rewards = [0] * self.rules.players, [0.0] * self.rules.players
        points[forfeiter] = self._terms.forfeit_points
        rewards[forfeiter] = self._terms.forfeit_reward
        self._finish(points, rewards, forfeiter)

    def _finish(self, points: list[int], rewards: list[float], forfeiter: int | None) -> None:
        self._over = True
        truncated = self.game.phase == "out-of-moves"
        for seat, agent in enumerate(self.agents):
            self.rewards[agent] = rewards[seat]
            self.terminations[agent], self.truncations[agent] = not truncated, truncated
            self.infos[agent] = {
                "points": points[seat],
                "won": seat == self.game.winner,
                "illegal": seat == forfeiter,
            }
        self._accumulate_rewards()

    def _render_for_human(self) -> None:
        if self.render_mode == "human":
            self.render()


def _after_forced_moves(game: Game) -> Game:
    while game.to_move is not None and len(moves := game.legal_moves()) == 1:
        game.play(game.view(game.to_move).with_call(moves[0]))
    return game
