"""How well plain Stable-Baselines3 learns Crazy Eights with `sb3_policy`, on one core.

python -m benchmarks.plain_sb3 PPO A2C DQN --minutes 5
"""

import argparse
import time
from typing import Any

import torch
from sb3_contrib import RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO

import wildsuit

# All else is SB3's default. Those assume one environment, so batches are sized for 256.
SETTINGS: dict[str, tuple[Any, dict[str, Any]]] = {
    "PPO": (PPO, {"n_steps": 32, "batch_size": 512}),
    "A2C": (A2C, {}),
    "DQN": (DQN, {"buffer_size": 100_000, "batch_size": 512, "train_freq": 1}),
    "RecurrentPPO": (RecurrentPPO, {"n_steps": 32, "batch_size": 512}),
}
_PLANNED_STEPS = 2_000_000  # DQN explores for a tenth of them. The clock ends each run.


def train(name: str, minutes: float, seed: int) -> Any:
    """The model after so many minutes of processor time."""
    algorithm, settings = SETTINGS[name]
    env = wildsuit.make_sb3_vec_env(
        "wildsuit/CrazyEights-v1", 256, reward="win", illegal="random", skip_forced=True
    )
    model = algorithm(wildsuit.sb3_policy(algorithm), env, seed=seed, device="cpu", **settings)
    model.predict(env.reset(), deterministic=True)  # Compiling is not counted.
    deadline = time.process_time() + 60 * minutes

    def in_time(*_: Any) -> bool:
        return time.process_time() < deadline

    while in_time():
        model.learn(_PLANNED_STEPS, callback=in_time, reset_num_timesteps=False)
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("algorithms", nargs="+", choices=SETTINGS)
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    torch.set_num_threads(1)
    for name in args.algorithms:
        model = train(name, args.minutes, args.seed)
        for opponent in ("random", "simple", "heuristic"):
            result = wildsuit.evaluate(model, opponent, games=20_000, seed=args.seed)
            low, high = result.win_rate_ci
            won = f"{result.win_rate:.1%} ({low:.1%} to {high:.1%})"
            print(f"{name} after {model.num_timesteps:,} steps, v {opponent}: {won}", flush=True)


if __name__ == "__main__":
    main()
