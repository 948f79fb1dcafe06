"""An agent as bytes, for a machine that has our libraries and none of the user's own files."""

import functools
import importlib.metadata
import io
import sys
import sysconfig
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from ray import cloudpickle

from wildsuit.envs.batches.batch import Entrant
from wildsuit.envs.utils.messages import error_text

# What a Stable-Baselines3 model holds only for learning. A buffer is large, and a log is open.
_FOR_LEARNING = ("env", "replay_buffer", "rollout_buffer", "_logger")


def packed(entrant: Entrant | None) -> bytes:
    pickler = _Pickler(file := io.BytesIO())
    try:
        pickler.dump(entrant)
    except Exception as error:
        name = entrant and entrant.name
        raise ValueError(f"{name} cannot be sent to a cluster: {error_text(error)}") from error
    finally:
        for module in pickler.registered:
            cloudpickle.unregister_pickle_by_value(module)
    return file.getvalue()


class _Pickler(cloudpickle.CloudPickler):
    """Code is pickled as its name, which only serves if the nodes can import it. So the user's own
    goes by value, wherever in the agent it turns up."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.registered: list[ModuleType] = []

    def reducer_override(self, obj: Any) -> Any:
        sb3 = sys.modules.get("stable_baselines3")
        if sb3 and isinstance(obj, sb3.common.base_class.BaseAlgorithm):
            return object.__new__, (type(obj),), vars(obj) | dict.fromkeys(_FOR_LEARNING)
        home = sys.modules.get(obj.__module__) if isinstance(obj, type | FunctionType) else obj
        if isinstance(home, ModuleType) and _needs_registering(home):
            cloudpickle.register_pickle_by_value(home)
            self.registered.append(home)
        return super().reducer_override(obj)


def _needs_registering(module: ModuleType) -> bool:
    name, file = module.__name__, getattr(module, "__file__", None) or ""
    if name.partition(".")[0] == "wildsuit" or not file.endswith(".py") or name not in sys.modules:
        return False
    if name in cloudpickle.cloudpickle.list_registry_pickle_by_value():
        return False
    return _installed_folders().isdisjoint(Path(file).parents)


@functools.cache
def _installed_folders() -> set[Path]:
    """Python's own, and any other into which a wheel has been put."""
    wheels = (each for each in importlib.metadata.distributions() if each.read_text("WHEEL"))
    usual = {Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")}
    return usual | {Path(str(each.locate_file(""))) for each in wheels}
