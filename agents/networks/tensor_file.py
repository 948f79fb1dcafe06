"""Our safetensors files: float32 tensors, facts as JSON, and a checksum of both."""

import hashlib
import json
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from wildsuit.envs.engine.state import Array
from wildsuit.envs.files import schema
from wildsuit.envs.files.disk import MEGABYTE, FilePath, read_bytes, write_atomically

MAX_BYTES = 256 * MEGABYTE
MAX_HEADER_BYTES = MEGABYTE
_FIRST_WITH_CHECKSUM = 3  # The version, of bots and of checkpoints alike.


def write_tensors(path: FilePath, tensors: dict[str, Array], facts: dict[str, Any]) -> None:
    text = json.dumps(facts | {"checksum": _checksum(tensors, facts)})
    write_atomically(path, safetensors.numpy.save(tensors, {"wildsuit": text}))


def read_tensors(
    path: FilePath, kind: str, version: int
) -> tuple[dict[str, Array], dict[str, Any]]:
    """The tensors and the facts, or `ValueError`."""
    data = read_bytes(path, MAX_BYTES)
    header_size = int.from_bytes(data[:8], "little")
    if header_size > MAX_HEADER_BYTES:
        raise ValueError(f"not a {kind} file")
    try:
        stored = safetensors.deserialize(data)
    except safetensors.SafetensorError as error:
        raise ValueError(f"cut short or not a safetensors file ({error})") from error
    metadata = json.loads(data[8 : 8 + header_size]).get("__metadata__") or {}
    facts = schema.checked_version(schema.parse_json(metadata.get("wildsuit", "{}")), kind, version)
    if any(tensor["dtype"] != "F32" for _, tensor in stored):
        raise ValueError("its tensors must be float32")
    tensors = {n: np.frombuffer(t["data"], np.float32).reshape(t["shape"]) for n, t in stored}
    is_checked = "checksum" in facts or facts["version"] >= _FIRST_WITH_CHECKSUM
    if is_checked and facts.pop("checksum", None) != _checksum(tensors, facts):
        raise ValueError("it is damaged: its checksum does not match what it holds")
    return tensors, facts


def _checksum(tensors: dict[str, Array], facts: dict[str, Any]) -> str:
    digest = hashlib.sha256(json.dumps(facts).encode())
    for name in sorted(tensors):
        digest.update(json.dumps([name, tensors[name].shape]).encode())
        digest.update(tensors[name].tobytes())
    return digest.hexdigest()
