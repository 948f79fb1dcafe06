"""Every seat under the user's control, as a PettingZoo AEC environment."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Dict
from pettingzoo import AECEnv

from ..agent_api.actions import checked_action
from ..batches.learner import KEYWORDS, Step
from ..batches.render import METADATA, render
from ..engine.state import CARD_KINDS, Array
from ..games.game import Game
from ..rules import Rules
from ..utils.checks import quoted
from .base import BaseEnv, Games


def pettingzoo_env(game: Games = "crazy-eights", **keywords: Any) -> "PettingZooEnv":
    """An AEC environment. Its keywords are those of the others, but for `opponent` and `seat`."""
    return PettingZooEnv(game, keywords)


class PettingZooEnv(BaseEnv, AECEnv[str, dict[str, Any], Any]):
    """The agent `player_N` has seat N. docs/environments.md describes the rest."""

    metadata = METADATA | {"name": "wildsuit_v0", "is_parallelizable": False}
    _keywords = ("render_mode", *(name for name in KEYWORDS if name not in ("copy", "threads")))

    def __init__(self, game: Games, keywords: Mapping[str, Any]) -> None:
        super().__init__(game, 1, keywords)
        batch = self.batch
        batch.keep_logs()
        self.possible_agents = [f"player_{seat}" for seat in range(batch.players)]
        self.agents: list[str] = []
        # A space for each agent, as each space has a random generator of its own.
        self.action_spaces, self.observation_spaces = {}, {}
        for agent in self.possible_agents:
            seen, self.action_spaces[agent] = self._spaces()
            mask = Box(0, 1, (len(batch.action_names),), np.int8)
            self.observation_spaces[agent] = Dict(observation=seen, action_mask=mask)
        self.state_space = Box(0, 8, (batch.players * CARD_KINDS,), np.float32)
        self._over = False
        self._game: Game | None = None  # Once it has been asked for.

    @property
    def game(self) -> Game:
        """The game in play, with every hand. It is for records and debugging, not for agents.

        It follows each step until the next reset.
        """
        if self._game is None:
            self._game = self._copy_of_game()
        return self._game

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self.batch.exclusively(self.batch.seed, seed)
        step = self.batch.exclusively(self.batch.reset, options)
        self._over, self._game = False, None
        self.agents = self.possible_agents[: self._rules_in_play.players]
        self._skip_agent_selection = None
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._go_on(step)

    def observe(self, agent: str) -> dict[str, Any]:
        view = self._copy_of_game().view(self._seat_of(agent))
        asked = self._over or agent == self.agent_selection
        mask = self._mask.copy() if asked else np.zeros_like(self._mask)
        kind = self.batch.kind
        seen = view.observation(kind.name)
        if missing := kind.width(self.batch.players) - kind.width(view.players):
            if kind.has_history:
                seen["summary"] = np.pad(seen["summary"], (0, missing))
            else:
                seen = np.pad(seen, (0, missing))
        return {"observation": seen, "action_mask": mask}

    def state(self) -> Array:
        """Every hand, for a critic, in the order of play from the selected agent's."""
        self.batch.require_deal()
        return self.batch.exclusively(self.batch.state, np.array([self._seat]))[0]

    def step(self, action: Any) -> None:
        if not self.agents:
            raise ResetNeeded("no episode is in play: call reset() first")
        if self._over:
            self._was_dead_step(action)
            return
        batch, mover = self.batch, self.agent_selection
        if self._game and len(self._game.table.events) != batch.episodes[0]["table"]["log"]["size"]:
            self._game = None
            raise RuntimeError("a move was made on env.game, where it does not count: use step")
        actions = [checked_action(action, len(batch.action_names))]
        step = batch.exclusively(lambda: batch.advance(batch.orders_for(actions)))
        if self._game:
            self._game.move_to(batch.game(0))
        if batch.illegal == "random":
            self.infos[mover] = {"illegal": bool(step.outcomes[0]["illegal"])}
        self._go_on(step)

    def render(self) -> Any:
        """The table as the selected agent sees it."""
        return render(self._copy_of_game().view(self._seat), self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    @property
    def _rules_in_play(self) -> Rules:
        return self.batch.mix[self.batch.episodes[0]["book"]]

    @property
    def _seat(self) -> int:
        return self._seat_of(self.agent_selection)

    def _seat_of(self, agent: str) -> int:
        if agent not in self.possible_agents:
            raise ValueError(
                f"the agents are {', '.join(self.possible_agents)}, not {quoted(agent)}"
            )
        return self.possible_agents.index(agent)

    def _copy_of_game(self) -> Game:
        self.batch.require_deal()
        return self.batch.exclusively(self.batch.game, 0)

    def _go_on(self, step: Step) -> None:
        self._mask = step.masks[0]
        if step.outcomes[0]["done"]:
            self._finish(step.outcomes[0])
        else:
            self.agent_selection = self.possible_agents[self.batch.seats()[0]]
        if self.render_mode == "human":
            self.render()

    def _finish(self, outcome: Any) -> None:
        self._over = True
        points, winner = self.batch.episodes[0]["points"].tolist(), int(outcome["winner"])
        if outcome["illegal"] and self.batch.illegal == "forfeit":
            points = [int(outcome["points"]) * (seat == self._seat) for seat in range(len(points))]
        for seat, agent in enumerate(self.agents):
            self.rewards[agent] = float(self.batch.rewards[0, seat])
            self.terminations[agent], self.truncations[agent] = True, bool(outcome["out_of_moves"])
            self.infos[agent] = {
                "points": points[seat],
                "won": winner >= 0 and seat in self._rules_in_play.side_of(winner),
                "winner": winner,
                "illegal": bool(outcome["illegal"]) and seat == self._seat,
            }
        self._accumulate_rewards()
