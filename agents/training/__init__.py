"""Training: `Run` is the way in, `ppo.py` has one update, and `trainer.py` the loop around it."""
