"""Stock MaskablePPO on a batch of tables, with an evaluation callback that applies the masks.

This trains for seconds, to show the parts. `python train.py` makes a far better bot.
"""

import tempfile
from pathlib import Path

from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback

import wildsuit

ENV_ID, TABLES, STEPS = "wildsuit/CrazyEights-v1", 256, 40_000

env = wildsuit.make_sb3_vec_env(ENV_ID, TABLES, opponent="simple", skip_forced=True)
eval_env = wildsuit.make_sb3_vec_env(ENV_ID, TABLES, opponent="simple", seed=1)
model = MaskablePPO(
    "MlpPolicy", env, n_steps=16, batch_size=512, n_epochs=2, gamma=1, learning_rate=3e-3, seed=0
)

with tempfile.TemporaryDirectory() as folder:
    # SB3's plain EvalCallback knows no masks, so its games would end in illegal moves.
    callback = MaskableEvalCallback(
        eval_env,
        n_eval_episodes=500,
        eval_freq=STEPS // TABLES // 3,  # It counts steps of the whole batch.
        best_model_save_path=folder,
    )
    model.learn(STEPS, callback=callback)

    # The zip is an agent like any other, in Python and in every command.
    result = wildsuit.evaluate(Path(folder, "best_model.zip"), "random", games=2000, seed=0)

low, high = result.win_rate_ci
print(f"Against random it wins {result.win_rate:.1%} (95% interval: {low:.1%} to {high:.1%}).")
