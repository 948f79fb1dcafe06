"""What it costs to be an agent in Python: two players on one core, by process time.

The NumPy agents take the first legal move, and are compared with `simple` in the same seat. The GRU
plays Crazy Eights, and is compared with its own forward pass on the rows that it was asked, 1,024
at a time. Its memory, its masking and the learner's steps all count against wildsuit.
"""

import time
from typing import Any

import gymnasium
import numpy as np

import wildsuit

from .method import Method, Work, one_core, percents, print_table, spread

ENV_ID, TABLES, UNITS = "wildsuit/CrazyEights-v1", 1024, 128


class FirstLegal:
    def choose_batch(self, turns: Any) -> Any:
        return turns.masks.argmax(axis=1)


class FirstTrue:
    """The same moves. NumPy's `argmax` stops at the first true value, but reads every int8."""

    def choose_batch(self, turns: Any) -> Any:
        return turns.masks.view(bool).argmax(axis=1)


class Reader:
    """The same moves, after it has had its observations written."""

    def __init__(self, observation: str) -> None:
        self.observation = observation

    def choose_batch(self, turns: Any) -> Any:
        assert len(turns.observations) == len(turns)
        return turns.masks.argmax(axis=1)


class Recurrent:
    """An untrained GRU. It counts the rows that it is asked, and keeps them in `seen` if set."""

    def __init__(self) -> None:
        import torch

        tables = wildsuit.make_tables()
        torch.manual_seed(0)
        self.cell = torch.nn.GRUCell(tables.observation_space.shape[0], UNITS).requires_grad_(False)
        self.head = torch.nn.Linear(UNITS, len(tables.action_names)).requires_grad_(False)
        self.memory = np.zeros((0, UNITS), np.float32)
        self.rows = 0
        self.seen: list[Any] | None = None

    def forward(self, observations: Any, memory: Any) -> tuple[Any, Any]:
        import torch

        state = self.cell(torch.from_numpy(observations), torch.from_numpy(memory))
        return self.head(state).numpy(), state.numpy()

    def choose_batch(self, turns: Any) -> Any:
        if len(self.memory) != turns.slot_count:
            self.memory = np.zeros((turns.slot_count, UNITS), np.float32)
        self.memory[turns.slots[turns.first]] = 0
        logits, self.memory[turns.slots] = self.forward(
            turns.observations, self.memory[turns.slots]
        )
        self.rows += len(turns)
        if self.seen is not None:
            self.seen.append(turns.observations)
        return np.where(turns.masks, logits, -np.inf).argmax(axis=1)


def evaluated(agent: Any, games: int, game: str = "crazy-eights") -> Work:
    """It counts every seat's moves."""
    return lambda: wildsuit.evaluate(agent, "simple", game, games=games, seed=0).moves


def as_opponent(agent: Any, steps: int) -> Work:
    env = gymnasium.make_vec(ENV_ID, TABLES, opponent=agent, threads=1)

    def work() -> int:
        info = env.reset(seed=0)[1]
        for _ in range(steps):
            info = env.step(info["action_mask"].argmax(axis=1))[-1]
        return steps

    return work


def with_bare_pass(agent: Recurrent, play: Work) -> tuple[Work, Work]:
    """The play, and the network alone on the same rows. Both count those rows."""
    agent.seen = []
    play()
    rows, agent.seen = np.concatenate(agent.seen), None

    def in_games() -> int:
        agent.rows = 0
        play()
        assert agent.rows == len(rows), "the replay left the recorded games"
        return len(rows)

    def bare() -> int:
        memory = np.zeros((TABLES, UNITS), np.float32)
        for start in range(0, len(rows), TABLES):
            batch = rows[start : start + TABLES]
            _, memory = agent.forward(batch, memory[: len(batch)])
        return len(rows)

    return in_games, bare


def run(method: Method) -> None:
    import torch

    torch.set_num_threads(1)
    method, size, rows = Method(method.quick, time.process_time), method.size, []
    with one_core():
        agents = {"masks": FirstLegal(), "masks as bool": FirstTrue(), "summary": Reader("summary")}
        for game, games in (("crazy-eights", size(24_000)), ("uno", size(16_000))):
            works = (evaluated(agent, games, game) for agent in ("simple", *agents.values()))
            simple, *others = method.rates(*works)
            for name, rates in zip(agents, others, strict=True):
                rows.append((f"NumPy reading {name}, {game}, moves/s", rates, "simple", simple))
        gru = Recurrent()
        plays = {"evaluated": evaluated(gru, size(4096)), "as opponent": as_opponent(gru, size(60))}
        for role, play in plays.items():
            ours, bare = method.rates(*with_bare_pass(gru, play))
            rows.append((f"GRU of {UNITS}, {role}, rows/s", ours, "its forward pass", bare))
    print_table(
        ("Agent", "Its rate", "Against", "That rate", "Share"),
        [
            (name, spread(ours), other, spread(theirs), spread(percents(ours, theirs), "%"))
            for name, ours, other, theirs in rows
        ],
    )
