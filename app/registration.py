"""Registers our ids with Gymnasium, without being the one to import it.

Importing Gymnasium takes several times as long as all of `--help`, and `play` has no use for it.
"""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

ENVIRONMENTS = {
    f"wildsuit/{name}-v{version}": (game, version)
    for version in (0, 1)
    for name, game in (("CrazyEights", "crazy-eights"), ("Uno", "uno"))
}


def register_with_gymnasium() -> None:
    """Register now if Gymnasium is loaded, and otherwise as soon as it is."""
    if "gymnasium" in sys.modules:
        _register(sys.modules["gymnasium"])
    else:
        sys.meta_path.insert(0, _AfterGymnasium())


def _register(gymnasium: ModuleType) -> None:
    for env_id, (game, version) in ENVIRONMENTS.items():
        suffix = f"V{version}" if version else ""
        if env_id not in gymnasium.registry:
            gymnasium.register(
                env_id,
                entry_point=f"wildsuit.environments:SingleEnv{suffix}",
                vector_entry_point=f"wildsuit.environments:VectorEnv{suffix}",
                kwargs={"game": game},
                order_enforce=False,  # Ours check this themselves, and each wrapper costs time.
                disable_env_checker=True,
            )


class _AfterGymnasium:
    """An import hook that lets the usual machinery load Gymnasium, and then registers."""

    def __init__(self) -> None:
        self._searching = False

    def find_spec(self, name: str, _path: Any = None, _target: Any = None) -> ModuleSpec | None:
        if name != "gymnasium" or self._searching:
            return None
        self._searching = True
        try:
            spec = find_spec(name)
        finally:
            self._searching = False
        if spec is not None and spec.loader is not None:
            load = spec.loader.exec_module

            def load_and_register(module: ModuleType) -> None:
                load(module)
                if module.__name__ == name:
                    _register(module)

            spec.loader.exec_module = load_and_register  # type: ignore[method-assign]
        return spec
