"""`SavedModel`: what a Stable-Baselines3 zip holds, read without running its pickles."""

import base64
import io
import math
import pickle
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from wildsuit.agents.networks.tensor_file import MAX_BYTES
from wildsuit.envs.engine.state import Array
from wildsuit.envs.files.disk import read_bytes
from wildsuit.envs.files.schema import parse_json
from wildsuit.envs.utils.checks import quoted, whole_number

from .raw import Traces
from .spaces import MASK, Part, Parts

_MAX_TEXT = 100_000  # Characters in the description of a space.
# How Gymnasium prints a Dict's entries: the name, then the bounds, the shape and the type.
_NAME, _SHAPE_AND_TYPE = r"'(\w{1,99})'[:,] ", r"\((\d[\d, ]{0,99})\), (\w{1,99})\)"
_FIRST_NUMBER = r"\[\s*(-?(?:inf|\d+\.?\d*(?:e[+-]\d+)?))"  # Of a printed array.


@dataclass(frozen=True, eq=False)
class SavedModel:
    """`data` has the model's attributes. Beside the pickle of each that JSON cannot hold, SB3
    writes that object's own attributes, as JSON or as text, and those are what is read here."""

    data: dict[str, Any]
    tensors: dict[str, Array]

    @classmethod
    def read(cls, path: Path) -> Self:
        with _unpacking():
            archive = _small_zip(read_bytes(path, MAX_BYTES))
            text, weights = _member(archive, "data"), _member(archive, "policy.pth")
        data, tensors = parse_json(text.decode()), _tensors(weights)
        if not (isinstance(data, dict) and isinstance(data.get("policy_kwargs"), dict)):
            raise ValueError("not a Stable-Baselines3 zip: it has no policy_kwargs")
        return cls(data, tensors)

    @property
    def options(self) -> dict[str, Any]:
        """The policy's keywords."""
        stored = self.data["policy_kwargs"]
        return {name: value for name, value in stored.items() if not name.startswith(":")}

    @property
    def policy_module(self) -> str:
        """Where the policy's class was defined. A subclass of a stock one has its own module."""
        return str(self._entry("policy_class").get("__module__", "no module"))

    @property
    def traces(self) -> Traces:
        space, last = self._entry("observation_space"), self._entry("_last_obs")
        firsts = [re.match(_FIRST_NUMBER, str(space.get(end))[:99]) for end in ("low", "high")]
        pickled = base64.b64decode(str(last.get(":serialized:", "")))
        rows = whole_number("n_envs", self.data.get("n_envs", 1), 1, MAX_BYTES)
        arrays = {n: _arrays_in(pickled, rows, part) for n, part in self.parts.items() if n != MASK}
        return Traces(
            arrays if last else None,
            tuple(float(first[1]) for first in firsts if first) or None,
            # Off-policy algorithms keep this attribute in any case.
            self.data.get("_last_original_obs") is not None and "buffer_size" not in self.data,
        )

    @property
    def skip_forced(self) -> object:
        """A recurrent policy skips forced moves if its environment did, and any other always."""
        recurrent = "lstm_actor.weight_ih_l0" in self.tensors
        usual = not recurrent or self._entry("action_space").get("skip_forced", False)
        return self.data.get("skip_forced", usual)

    @property
    def action_count(self) -> int:
        count = str(self._entry("action_space").get("n", ""))
        if not re.fullmatch(r"\d{1,9}", count):
            raise ValueError(
                "it was not trained on a wildsuit environment: it has no Discrete actions"
            )
        return int(count)

    @property
    def parts(self) -> Parts:
        space = self._entry("observation_space")
        if "spaces" not in space:
            return {"": Part(_numbers(space.get("_shape")), str(space.get("dtype"))[:20])}
        text = str(space["spaces"])[:_MAX_TEXT]
        boxes = zip(re.findall(_NAME, text), re.findall(_SHAPE_AND_TYPE, text), strict=False)
        return {name: Part(_numbers(shape), dtype) for name, (shape, dtype) in boxes}

    def _entry(self, name: str) -> dict[str, Any]:
        entry = self.data.get(name)
        return entry if isinstance(entry, dict) else {}


def class_name(printed: object) -> str:
    """`a.B` from `<class 'a.B'>`."""
    return str(printed).removeprefix("<class '").removesuffix("'>")


def _arrays_in(pickled: bytes, rows: int, part: Part) -> Iterator[Array]:
    """What may be such an array. Its bytes lie in a pickle as they are, after their number."""
    size = rows * math.prod(part.shape) * np.dtype(part.dtype).itemsize
    for number in islice(re.finditer(re.escape(size.to_bytes(8, "little")[:4]), pickled), 100):
        for start in (number.start() + 4, number.start() + 8):  # The number has either width.
            if start + size <= len(pickled):
                yield np.frombuffer(pickled[start : start + size], part.dtype).reshape(
                    rows, *part.shape
                )


def _numbers(shape: object) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\b\d+", str(shape)[:100])))


@contextmanager
def _unpacking() -> Iterator[None]:
    """Given damaged bytes, zipfile and torch's unpickler raise errors of almost any kind."""
    try:
        yield
    except (ValueError, OSError):
        raise
    except pickle.UnpicklingError:
        raise ValueError("policy.pth is damaged, or holds more than weights") from None
    except Exception as error:
        raise ValueError(
            f"cut short or not a Stable-Baselines3 zip: {quoted(str(error))}"
        ) from error


def _small_zip(data: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise ValueError(f"it unpacks to more than the limit of {MAX_BYTES:,} bytes")
    return archive


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    if name not in archive.namelist():
        raise ValueError(f"not a Stable-Baselines3 zip: it has no {name}")
    return archive.open(name).read(MAX_BYTES)


def _tensors(saved: bytes) -> dict[str, Array]:
    with _unpacking():
        _small_zip(saved)  # torch's files are zips too.
        found = torch.load(io.BytesIO(saved), "cpu", weights_only=True)
        if not isinstance(found, dict) or not all(map(torch.is_tensor, found.values())):
            raise ValueError("policy.pth is not a table of tensors")
        if sum(tensor.numel() for tensor in found.values()) > MAX_BYTES // 4:
            raise ValueError(f"its tensors exceed the limit of {MAX_BYTES:,} bytes")
        # torch.compile puts `_orig_mod` into the names.
        names = [str(name).replace("_orig_mod.", "") for name in found]
        return {n: t.detach().float().numpy() for n, t in zip(names, found.values(), strict=True)}
