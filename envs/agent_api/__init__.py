"""What an agent is, and the one way in which the games ask it for a move."""
