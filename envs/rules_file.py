"""House rules from the command line and from TOML files."""

from collections.abc import Sequence

from .rules import Rules, make_rules


def gather_rules(
    game: str | None, players: int | None, assignments: Sequence[str], path: str | None
) -> Rules:
    if assignments or path:
        raise ValueError("house rules cannot be given on the command line yet")
    return make_rules(game or "crazy-eights", **({} if players is None else {"players": players}))
