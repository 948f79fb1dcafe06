"""Stored JSON with a format and a version, checked by msgspec against a `Schema`."""

import json
from typing import Any, TypeVar

import msgspec

from ..utils.checks import quoted
from .disk import FilePath, read_text


class Schema(msgspec.Struct, forbid_unknown_fields=True):
    """The fields of a stored table. `Annotated[int, msgspec.Meta(ge=0, le=9)]` sets a range."""


Stored = TypeVar("Stored", bound=Schema)


def dump(stored: Schema, kind: str, version: int) -> dict[str, Any]:
    """Plain data for `json.dumps`, headed by its format and version."""
    return {"format": kind, "version": version} | msgspec.to_builtins(stored)


def load(data: object, schema: type[Stored], kind: str, version: int) -> Stored:
    """Parsed JSON of this format, at this version or an earlier one, or `ValueError`."""
    fields = dict(checked_version(data, kind, version))
    del fields["format"], fields["version"]
    try:
        return msgspec.convert(fields, schema)
    except msgspec.ValidationError as error:
        raise ValueError(repr(str(error))[1:-1][:300]) from None  # It quotes the file as it is.


def read(path: FilePath, limit: int, schema: type[Stored], kind: str, version: int) -> Stored:
    """The same from a file of at most `limit` bytes. Call it within `reading(path)`."""
    return load(parse_json(read_text(path, limit)), schema, kind, version)


def checked_version(data: object, kind: str, version: int) -> dict[str, Any]:
    """The data, if it is of this format, at this version or an earlier one."""
    if not isinstance(data, dict) or data.get("format") != kind:
        raise ValueError(f"not a {kind} file")
    found = data.get("version")
    if type(found) is not int or found < 1:
        raise ValueError(f"version must be a whole number from 1, not {quoted(found)}")
    if found > version:
        raise ValueError(f"format version {quoted(found)} needs a newer wildsuit")
    return data


def parse_json(text: str) -> Any:
    """By `json`, as msgspec refuses the escapes that stand for a name's undecodable bytes."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"cut short or not JSON: {error}") from error
