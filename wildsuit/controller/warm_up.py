"""Getting the search ready while a person looks at the hand, so the first hint comes at once."""

import threading

from wildsuit.envs.view import View

_thread: threading.Thread | None = None


def start(view: View) -> None:
    """Start the warm-up on this mover's view, unless this process has already had one."""
    global _thread
    if _thread is None:
        _thread = threading.Thread(target=_search, args=[view], daemon=True)
        _thread.start()


def is_this_thread() -> bool:
    """Whether the caller is the warm-up. Nobody waits for it, so its compiling needs no notice."""
    return threading.current_thread() is _thread


def _search(view: View) -> None:
    from wildsuit.agents.search.advice import advise

    advise(view, worlds=2)
