"""The peers' work, each in its fastest ordinary way, with two players and recorded actions."""

import random
from collections.abc import Callable
from functools import partial
from typing import Any

from .method import Work

_CHANCE, _TERMINAL = -1, -4  # OpenSpiel's numbers for who is to move.


def open_spiel_whole_games(games: int) -> Work:
    """Random bots and the game loop, all in C++."""

    def work() -> int:
        for _ in _open_spiel_games(games):
            pass
        return moves

    moves = sum(s.player >= 0 for state in _open_spiel_games(games) for s in state.full_history())
    return work


def open_spiel_steps(games: int, as_list: bool = False) -> Work:
    """Stepped from Python, which also has to deal the cards.

    `as_list` takes observations from `observation_tensor()`, as its `rl_environment` does.
    Otherwise they come from an observer's NumPy buffer, which is several times as fast.
    """
    from open_spiel.python.observation import make_observation

    game, rng, script = _crazy_eights(), random.Random(1), []
    observer = make_observation(game)

    def play(choose: Callable[[Any], int]) -> None:
        luck = random.Random(0).random
        for _ in range(games):
            state = game.new_initial_state()
            while (player := state.current_player()) != _TERMINAL:
                if player == _CHANCE:
                    cards = state.legal_actions()  # They are equally likely.
                    state.apply_action(cards[int(luck() * len(cards))])
                    continue
                if as_list:
                    state.observation_tensor(player)
                else:
                    observer.set_from(state, player)
                    observer.tensor.copy()
                state.legal_actions_mask()
                state.apply_action(choose(state))
            state.returns()

    def record(state: Any) -> int:
        script.append(rng.choice(state.legal_actions()))
        return script[-1]

    def work() -> int:
        play(partial(next, iter(script)))
        return len(script)

    play(record)
    return work


def rlcard_steps(steps: int) -> Work:
    """Each step returns the observation and the legal actions."""
    import rlcard

    env, rng, script = rlcard.make("uno", {"seed": 0}), random.Random(0), []
    state, _ = env.reset()
    for _ in range(steps):
        script.append(rng.choice(list(state["legal_actions"])))
        state, _ = env.step(script[-1])
        last_seen = state["obs"]
        if env.is_over():
            state, _ = env.reset()

    def work() -> int:
        env.seed(0)
        env.reset()
        for action in script:
            state, _ = env.step(action)
            if env.is_over():
                env.reset()
        assert (state["obs"] == last_seen).all(), "the replay left the recorded games"
        return steps

    return work


def _crazy_eights() -> Any:
    import pyspiel

    return pyspiel.load_game("crazy_eights", {"players": 2})


def _open_spiel_games(count: int) -> Any:
    """The final states of the same random games, every time."""
    import pyspiel

    game = _crazy_eights()
    bots = [pyspiel.make_uniform_random_bot(player, player) for player in range(2)]
    for seed in range(count):
        state = game.new_initial_state()
        pyspiel.evaluate_bots(state, bots, seed)
        yield state
