"""The one rule for a file that a user names as an output.

A file that is there already is replaced only if it is empty or of the kind that we write there.
`require_outputs` says so before the work starts, and `Output.write` holds to it when it is done.
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from .disk import MEGABYTE, FilePath, reading, require_writable, write_atomically

PICTURE_MARK = "wildsuit picture"  # In the metadata of each one.
_READ = 4 * MEGABYTE  # Of either end of a file. That is all of any record.


class Output(NamedTuple):
    """A kind of file that we write, and how to know one by its bytes."""

    title: str
    recognises: Callable[[bytes], object]

    def write(self, path: FilePath, data: bytes | str) -> None:
        self.present(path)
        write_atomically(path, data)

    def present(self, path: FilePath) -> bytes:
        """What the file holds now, if anything. `ValueError` refuses one of another kind."""
        with reading(path):
            if not Path(path).is_file():
                return b""
            with Path(path).open("rb") as file:
                data = file.read(_READ)
                file.seek(max(len(data), Path(path).stat().st_size - _READ))
                data += file.read()
        if data and not self.recognises(data):
            raise ValueError(
                f"{os.fspath(path)} is not {self.title}, so it will not be replaced: "
                "name another file, or delete it first"
            )
        return data


def require_outputs(
    outputs: Mapping[str, tuple[FilePath, Output]], inputs: Iterable[FilePath] = ()
) -> None:
    """Refuse now what could not be written when the work is done. Each goes by its flag."""
    needed, flags = set(map(_identity, inputs)), dict[str, str]()
    for flag, (path, kind) in outputs.items():
        require_writable(path)
        if _identity(path) in needed:
            raise ValueError(f"{flag} names {os.fspath(path)}, which the command itself needs")
        if (earlier := flags.setdefault(_identity(path), flag)) != flag:
            raise ValueError(f"{earlier} and {flag} name the same file")
        if kind is PICTURE:
            picture_format(path)
        kind.present(path)


def picture_format(path: FilePath) -> str:
    """The format that the file's name asks for."""
    ending = Path(path).suffix.casefold().removeprefix(".")
    if ending not in ("png", "svg", "pdf"):
        raise ValueError(f"{path}: a picture's name must end in .png, .svg or .pdf")
    return ending


def write_record(path: FilePath, text: str, taken_back: bool = False) -> Path | None:
    """A game cannot be played again, so another one's record is first copied to the name returned.

    That name comes from its contents: a program that is run again and again adds no more copies.
    """
    old, kept = RECORD.present(path), None
    if old and not goes_on_from(old, json.loads(text), taken_back):
        require_writable(path)
        named = Path(path)
        kept = named.with_stem(f"{named.stem}-kept-{hashlib.sha256(old).hexdigest()[:8]}")
        if not kept.exists():
            write_atomically(kept, old)
            shutil.copystat(path, kept)
        elif kept.read_bytes() != old:
            raise ValueError(f"{named} holds another game, and {kept} is in the way of keeping it")
    write_atomically(path, text)
    return kept


def goes_on_from(old: bytes, record: dict[str, Any], taken_back: bool = False) -> bool:
    """Whether the record has the old one's deal and, but for any taken back, all of its moves."""
    stored = _parsed(old)
    steps = () if taken_back else ("moves", "reshuffles")
    return all(stored.get(name) == record[name] for name in ("rules", "leader", "dealt")) and all(
        isinstance(made := stored.get(name), list) and made == record[name][: len(made)]
        for name in steps
    )


def table(title: str, header: str) -> Output:
    """A CSV, known by a pattern for its whole header: a column of the user's makes it theirs."""
    return Output(
        f"{title} by wildsuit", re.compile(rf"(\xef\xbb\xbf)?{header}\r?\n".encode()).match
    )


def _identity(path: FilePath) -> str:
    return os.path.normcase(os.path.realpath(path))


def _parsed(data: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(data), dict):
            return parsed
    return {}


def _is_our_picture(data: bytes) -> bool:
    return data.startswith((b"\x89PNG", b"%PDF", b"<?xml")) and PICTURE_MARK.encode() in data


_PAGE = (
    rb'<!doctype html>\s<html lang="en">\s<head>\s<meta charset="utf-8">\s'
    rb'<meta http-equiv="Content-Security-Policy"\s+'
    rb"content=\"default-src 'none'; img-src data:; style-src 'sha256-"
)
_MEASURES = "(win_rate|points)(_low|_high)?"

RECORD = Output("a record", lambda data: _parsed(data).get("format") == "wildsuit-record")
PAGE = Output("a page by wildsuit", re.compile(_PAGE).match)
PICTURE = Output("a picture by wildsuit", _is_our_picture)
RATINGS_CSV = table(
    "a table of ratings",
    rf'rank,agent,elo,elo_low,elo_high,games(,{_MEASURES} v [^,\n]*|,"{_MEASURES} v ([^"]|"")*")*',
)
GAMES_CSV = table(
    "a table of games",
    "(agent,opponent,)?deal,seat,winner,win,points,moves(,adjusted_win,adjusted_points)?",
)
RUNS_CSV = table("a table of runs", rf"(\w+,)*setting,seed,steps,seconds(,{_MEASURES})+")
CURVES_CSV = table("a table of curves", rf"(\w+,)*setting,steps,seconds(,games|,{_MEASURES})+")
