"""Stored JSON, checked by msgspec against a `Schema`, with refusals in plain words.

The text is parsed by `json`, because msgspec would keep the last of two equal keys in silence.
"""

import difflib
import json
import re
from typing import Any, TypeVar

import msgspec
from msgspec import inspect as kinds

from ..utils.checks import quoted
from .disk import FilePath, read_text

MAX_DIGITS = 1_000

_KIND_NAMES: dict[type, str] = {
    kinds.BoolType: "true or false",
    kinds.DictType: "a table",
    kinds.FloatType: "a number",
    kinds.IntType: "a whole number",
    kinds.ListType: "a list",
    kinds.NoneType: "null",
    kinds.StrType: "text",
    kinds.StructType: "a table",
}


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
        raise ValueError(_in_plain_words(str(error), fields, schema)) from None
    except UnicodeEncodeError as error:
        raise ValueError(f"{quoted(error.object)} is not valid text") from None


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
    try:
        return json.loads(text, object_pairs_hook=_without_repeats, parse_int=_bounded_int)
    except json.JSONDecodeError as error:
        raise ValueError(f"cut short or not JSON: {error}") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key {quoted(key)} is given twice")
        table[key] = value
    return table


def _bounded_int(digits: str) -> int:
    if len(digits) > MAX_DIGITS:
        raise ValueError(f"a number has more than {MAX_DIGITS:,} digits")
    return int(digits)


def _in_plain_words(message: str, value: Any, schema: type[Schema]) -> str:
    """Follow the path that ends msgspec's message, such as `$.seats[0].name`, to the fault."""
    kind: Any = kinds.type_info(schema)
    if fault := _wrong_field(kind, value):  # At the top there is no path, only the user's key.
        return fault
    path, places = message.rpartition("`$")[2], []
    for name, index in re.findall(r"\.(\w+)|\[(\d+)\]", path):
        kind = _matching(kind, value)
        if name:
            value, kind = value[name], next(f.type for f in kind.fields if f.name == name)
        else:
            value, kind = value[int(index)], kind.item_type
        places.append(name or f"entry {int(index) + 1}")
    if fault := _wrong_field(_matching(kind, value), value):
        return ": ".join([*places, fault])
    return f"{': '.join(places)} must be {_wanted(kind)}, not {quoted(value)}"


def _matching(kind: Any, value: object) -> Any:
    """Of a union, the member that a table or a list was read as."""
    wanted = kinds.StructType if isinstance(value, dict) else kinds.ListType
    return next((each for each in getattr(kind, "types", ()) if isinstance(each, wanted)), kind)


def _wrong_field(kind: Any, table: object) -> str | None:
    if not (isinstance(kind, kinds.StructType) and isinstance(table, dict)):
        return None
    names = [field.name for field in kind.fields]
    for typed in table:
        if typed not in names:
            close = difflib.get_close_matches(quoted(typed).casefold().strip("'"), names, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(names)}"
            return f"unknown field {quoted(typed)}: {hint}"
    missing = [field.name for field in kind.fields if field.required and field.name not in table]
    return f"the field {missing[0]} is missing" if missing else None


def _wanted(kind: Any) -> str:
    if isinstance(kind, kinds.UnionType):
        return " or ".join(map(_wanted, kind.types))
    if isinstance(kind, kinds.LiteralType):
        return " or ".join(map(str, kind.values))
    limits = {"from": getattr(kind, "ge", None), "to": getattr(kind, "le", None)}
    span = (f" {word} {limit:,.15g}" for word, limit in limits.items() if limit is not None)
    return _KIND_NAMES[type(kind)] + "".join(span)
