"""The games: rules, the compiled engine, and environments over it. Knows no agent."""
