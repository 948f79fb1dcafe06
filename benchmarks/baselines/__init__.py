"""The benchmark's baselines: train and score them, and publish the scoreboard."""
