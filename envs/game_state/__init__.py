"""What lies under a `Game` and a `View`: the engine's table, its public facts and its log."""
