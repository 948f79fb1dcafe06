"""How the engine and the agents become machine code. Nothing here knows of cards."""
