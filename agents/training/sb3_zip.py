"""Reads the policy in a MaskablePPO zip, without running the pickles beside it."""

import dataclasses
import io
import pickle
import re
import warnings
import zipfile
import zlib
from pathlib import Path
from typing import Any

import torch

from wildsuit.envs.engine import observe
from wildsuit.envs.engine.state import MAX_SEATS, Array
from wildsuit.envs.files import parse_json, reading
from wildsuit.envs.presets import DECKS
from wildsuit.envs.rules import Rules, make_rules, rules_from_dict

from ..bot import FLAT, MAX_BYTES, Bot, layers_in

_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


def read_zip(path: Path, rules: Rules) -> Bot:
    """The zip's policy. A stock one does not store house rules, so it is taken to know `rules`."""
    with reading(path):
        try:
            with zipfile.ZipFile(path) as archive:
                data = parse_json(_member(archive, "data").decode())
                tensors = _tensors(_member(archive, "policy.pth"))
        except _ZIP_FAULTS as error:
            raise ValueError(f"cut short or not a MaskablePPO zip ({error})") from error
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


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    if name not in archive.namelist():
        raise ValueError(f"not a MaskablePPO zip: it has no {name}")
    _require_small(archive)
    return archive.read(name)


def _require_small(archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise ValueError(f"it unpacks to more than the limit of {MAX_BYTES:,} bytes")


def _tensors(saved: bytes) -> dict[str, Array]:
    _require_small(zipfile.ZipFile(io.BytesIO(saved)))  # torch's files are zips too.
    try:
        found = torch.load(io.BytesIO(saved), "cpu", weights_only=True)
    except pickle.UnpicklingError:
        raise ValueError("policy.pth holds more than weights, so it was not loaded") from None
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
    games = [g for g, deck in DECKS.items() if actions in (len(deck.moves), 2 * len(deck.moves))]
    tables = [n for n in range(2, MAX_SEATS + 1) if layers[0][0].shape[1:] == (observe.width(n),)]
    if not games or not tables:
        raise ValueError("it was not trained on a wildsuit environment: its spaces differ")
    assumed = rules if rules.game in games else make_rules(games[0])
    return Bot(dataclasses.replace(assumed, players=tables[0]), layers, FLAT, activation[1].lower())
