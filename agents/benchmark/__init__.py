"""An agent's scorecard on the frozen suite, and where it stands among the baselines."""
