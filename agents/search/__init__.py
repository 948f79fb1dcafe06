"""The expert and its advice: determinisation, rollouts and the endgame solver."""
