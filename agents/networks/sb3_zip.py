"""Reads the policy in a MaskablePPO zip, without running the pickles beside it."""

import dataclasses
import io
import pickle
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from wildsuit.envs.checks import quoted
from wildsuit.envs.engine.state import MAX_SEATS, Array
from wildsuit.envs.files.disk import read_bytes, reading
from wildsuit.envs.files.schema import parse_json
from wildsuit.envs.observations import v0
from wildsuit.envs.rules import Rules, make_rules, rules_from_dict
from wildsuit.envs.rules.presets import PRESETS, whole_deck

from .bot import FLAT, MAX_BYTES, Bot, layers_in


def read_zip(path: Path, rules: Rules) -> Bot:
    """The zip's policy. A stock one does not store house rules, so it is taken to know `rules`."""
    with reading(path):
        with _unpacking():
            archive = _small_zip(read_bytes(path, MAX_BYTES))
            text, weights = _member(archive, "data"), _member(archive, "policy.pth")
        data, tensors = parse_json(text.decode()), _tensors(weights)
        options = data.get("policy_kwargs") if isinstance(data, dict) else None
        if not isinstance(options, dict):
            raise ValueError("not a MaskablePPO zip: it has no policy_kwargs")
        if "rules" in options:
            return Bot(rules_from_dict(options["rules"]), layers_in(tensors))
        bot = _stock_policy(tensors, options, rules)
    if data.get("_last_original_obs") is not None:
        warnings.warn(
            f"{path} was trained behind VecNormalize, whose statistics are not in the zip: "
            "unless that had norm_obs=False, it will play badly",
            stacklevel=2,
        )
    return bot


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
        raise ValueError(f"cut short or not a MaskablePPO zip: {quoted(str(error))}") from error


def _small_zip(data: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise ValueError(f"it unpacks to more than the limit of {MAX_BYTES:,} bytes")
    return archive


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    if name not in archive.namelist():
        raise ValueError(f"not a MaskablePPO zip: it has no {name}")
    return archive.open(name).read(MAX_BYTES)


def _tensors(saved: bytes) -> dict[str, Array]:
    with _unpacking():
        _small_zip(saved)  # torch's files are zips too.
        found = torch.load(io.BytesIO(saved), "cpu", weights_only=True)
        if not isinstance(found, dict) or not all(map(torch.is_tensor, found.values())):
            raise ValueError("policy.pth is not a table of tensors")
        if sum(tensor.numel() for tensor in found.values()) > MAX_BYTES // 4:
            raise ValueError(f"its tensors exceed the limit of {MAX_BYTES:,} bytes")
        return {str(name): tensor.detach().float().numpy() for name, tensor in found.items()}


def _stock_policy(tensors: dict[str, Array], options: dict[str, Any], rules: Rules) -> Bot:
    """SB3's MlpPolicy. Its zip tells the deck and the table size, but not the other rules."""
    extractor = str(options.get("features_extractor_class", "FlattenExtractor'>"))
    if not extractor.endswith("FlattenExtractor'>") or "action_net.bias" not in tensors:
        raise ValueError("only MlpPolicy with its usual features extractor can be loaded")
    activation = re.search(r"(\w+)'>$", str(options.get("activation_fn", "Tanh'>")))
    if not activation or activation[1] not in ("Tanh", "ReLU"):
        raise ValueError(f"only Tanh and ReLU can be loaded, not {options['activation_fn']}")
    names = [name.removesuffix(".bias") for name in tensors if name.endswith(".bias")]
    names = [name for name in names if name.startswith("mlp_extractor.policy_net.")]
    numbered = {
        f"layers.{number}.{part}": tensors[f"{name}.{part}"]
        for number, name in enumerate([*names, "action_net"])
        for part in ("weight", "bias")
        if f"{name}.{part}" in tensors
    }
    layers = layers_in(numbered)
    actions = layers[-1][1].size
    games = [g for g in PRESETS if actions / len(whole_deck(g).v0_moves) in (1, 2)]
    tables = [n for n in range(2, MAX_SEATS + 1) if layers[0][0].shape[1:] == (v0.width(n),)]
    if not games or not tables:
        raise ValueError("it was not trained on a wildsuit environment: its spaces differ")
    assumed = rules if rules.game in games else make_rules(games[0])
    return Bot(dataclasses.replace(assumed, players=tables[0]), layers, FLAT, activation[1].lower())
