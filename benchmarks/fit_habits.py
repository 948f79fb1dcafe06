"""Teach the beliefs how each style of player chooses, from games under the mix of rules.

python -m benchmarks.fit_habits
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from wildsuit import load_agent, make_rules
from wildsuit.agents.beliefs import habits
from wildsuit.agents.beliefs.beliefs import evidence_in
from wildsuit.agents.beliefs.choices import CONTEXT
from wildsuit.agents.beliefs.habits import STYLES, TRAITS, WEIGHTS, options_with, situation, traits
from wildsuit.agents.networks.objective import Objective
from wildsuit.agents.networks.tensor_file import write_tensors
from wildsuit.agents.training.mix import Task, generalist_tasks
from wildsuit.envs.batches.batch import Batch, Entrant
from wildsuit.envs.batches.kernel import DEAL
from wildsuit.envs.compiler.intrinsics import scratch
from wildsuit.envs.compiler.jit import kernel
from wildsuit.envs.engine.log import Event, unpacked
from wildsuit.envs.engine.options import list_moves
from wildsuit.envs.engine.state import MAX_LEGAL_MOVES, NOBODY, PILE, Array
from wildsuit.envs.game_state.engine_table import Seen
from wildsuit.envs.rules.presets import PRESETS

GAMES = {"trained": 41_000, "simple": 8_200, "random": 2_000}
CHOICES_A_GAME, SHORT_MATCH = 30, 150
MOVES = 12  # The rare choice among more is left out.
EPOCHS, BATCH, WIDTH = 4, 1024, 64
# People slip, and try things. So much of each style's play is taken to be at random.
NOISE = 0.02
SEED = 8_128


@kernel
def describe(
    book: Array, slots: Array, demands: Array, choices: Array, places: Array, counts: Array
) -> None:
    """For each choice, the number of its moves and their traits. The one that was made is first."""
    rules, hand, moves = book[0], scratch(1, PILE)[0], scratch(MAX_LEGAL_MOVES, np.int64)
    for row in range(len(choices)):
        choice = choices[row]
        drawn = situation(rules, choice, slots, demands, hand)
        counts[row] = list_moves(rules, options_with(rules, choice, hand, drawn), moves)
        for place in range(counts[row]):
            if moves[place] == choice.move:
                moves[0], moves[place] = moves[place], moves[0]
        for place in range(min(counts[row], MOVES)):
            for column, trait in enumerate(traits(rules, choice, hand, moves[place])):
                places[row, place, column] = trait


def choices_in(task: Task, agent: str, rng: np.random.Generator) -> Iterator[tuple[Array, ...]]:
    """The contexts, traits and numbers of moves of some choices in each of the task's games."""
    batch = Batch(task.rules, task.tables, task.target and SHORT_MATCH)
    options = ":objective=points" * (agent == "trained" and task.objective == Objective.POINTS)
    batch.seat_agents([Entrant(agent, load_agent(agent + options))] * batch.players)
    batch.keep_logs()
    for stream in "deal_stream", "agent_stream":
        batch.episodes[stream] = rng.integers(1 << 62, size=batch.size)
    batch.run(np.full(batch.size, DEAL))
    for game in map(batch.game, range(batch.size)):
        record = game.view(0).record
        record["seat"] = NOBODY  # An onlooker, who sees each card leave the stock.
        events = game.table.events
        events = events[~np.isin(unpacked(events)[0], (Event.RECEIVED, Event.SHOWN))]
        _, slots, demands, choices = evidence_in(game.table.book, Seen(record, events, None), 0)
        places, counts = (
            np.zeros((len(choices), MOVES, TRAITS), np.int16),
            np.zeros(len(choices), int),
        )
        describe(game.table.book, slots, demands, choices, places, counts)
        kept = rng.permutation(np.flatnonzero((counts > 1) & (counts <= MOVES)))[:CHOICES_A_GAME]
        yield choices["context"][kept], places[kept], counts[kept]


def examples(seed: int, share: float) -> list[Tensor]:
    """Contexts, the places of each move's weights among all styles', and the numbers of moves."""
    rng, found = np.random.default_rng(seed), []
    for style, agent in enumerate(STYLES):
        games = int(share * GAMES[agent])
        # The presets once more, as people play them most and some have networks of their own.
        usual = [Task([make_rules(name)], Objective.GAME, None, games // 24) for name in PRESETS]
        for task in generalist_tasks(min(games, 4096), seed) + usual:
            repeats = 1 if task in usual else max(games // 4096, 1)
            for contexts, places, counts in choices_in(
                task._replace(tables=task.tables * repeats), agent, rng
            ):
                found.append((contexts, places + style * WEIGHTS, counts))
    return [torch.from_numpy(np.concatenate(column)) for column in zip(*found, strict=True)]


def surprise(network: nn.Module, contexts: Tensor, places: Tensor, counts: Tensor) -> Tensor:
    """The negative log-likelihood of each move that was made, and the mean of each choice's."""
    weights = network(contexts).gather(1, places.flatten(1).long())
    legal = torch.arange(MOVES) < counts[:, None]
    logits = weights.view(places.shape).sum(2).masked_fill(~legal, -1e4).log_softmax(1)
    return -torch.stack([logits[:, 0], (logits * legal).sum(1) / counts])


def main() -> None:
    torch.manual_seed(SEED)
    torch.set_num_threads(1)
    sizes = CONTEXT, WIDTH, WIDTH, len(STYLES) * WEIGHTS
    layers = nn.ModuleList([nn.Linear(*pair) for pair in pairwise(sizes)])
    network = nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2])
    data = examples(SEED, 1)
    batches = [rows for _ in range(EPOCHS) for rows in torch.randperm(len(data[0])).split(BATCH)]
    optimiser = torch.optim.AdamW(network.parameters(), 0.006)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
    for rows in batches:
        made, any_move = surprise(network, *(column[rows] for column in data)).mean(1)
        optimiser.zero_grad()
        ((1 - NOISE) * made + NOISE * any_move).backward()
        optimiser.step()
        schedule.step()
    tensors = {f"layers.{name}": each.numpy() for name, each in layers.state_dict().items()}
    write_tensors(habits.FILE, tensors, {"format": habits.FORMAT, "version": habits.VERSION})

    contexts, places, counts = examples(SEED + 1, 0.02)
    with torch.no_grad():
        made = surprise(network, contexts, places, counts)[0]
    print(f"From {len(data[0]):,} choices. Nats of surprise at a move under other rules:")
    for style, agent in enumerate(STYLES):
        own = places[:, 0, 0] // WEIGHTS == style
        print(
            f"  {agent}: {made[own].mean():.3f}, against {counts[own].log().mean():.3f} by chance"
        )


if __name__ == "__main__":
    main()
