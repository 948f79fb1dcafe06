"""Users' names and errors as text that is safe to print on one line."""

import traceback
import unicodedata

_CONTROLS = {"Cc", "Cs", "Zl", "Zp"}
_REORDERING = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
_LONGEST_CAUSE = 500


def printable(text: str) -> str:
    """The text with escapes in place of the characters that a terminal would act on."""
    return "".join(ascii(each)[1:-1] if _acts(each) else each for each in text)


def cause_of(error: Exception) -> str:
    """The message of an error that is the user's to mend, with its file's name."""
    if isinstance(error, OSError) and error.filename:
        return printable(f"{error.filename}: {error.strerror}")
    return printable(str(error))


def error_text(error: BaseException) -> str:
    """The type and message of an error from other people's code, cut short if it is long."""
    # The traceback module copes with an error whose `__str__` raises.
    text = " ".join("".join(traceback.format_exception_only(error)).split())
    return printable(text.removeprefix(f"{type(error).__module__}.")[:_LONGEST_CAUSE])


def error_text_with_place(error: BaseException) -> str:
    """The same, with the file and the line that raised it."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{error_text(error)} ({place.filename}, line {place.lineno})"


def _acts(character: str) -> bool:
    return (
        unicodedata.category(character) in _CONTROLS
        or unicodedata.bidirectional(character) in _REORDERING
    )
