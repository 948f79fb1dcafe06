"""Where an agent loses against `trained`, and its win rate from few games."""
