"""`Cluster`: a Ray cluster as the arena's workers. Only parcel.py knows of Ray too.

Ray places the work, and repeats what a lost node held. Agents travel as bytes, so the nodes
need wildsuit installed and no disk in common.
"""

import importlib.util
import logging
import os
import pickle
import socket
import time
import urllib.parse
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, Self

from wildsuit.envs.batches.batch import Entrant
from wildsuit.envs.utils.checks import quoted
from wildsuit.envs.utils.messages import error_text
from wildsuit.envs.utils.version import RELEASE

from .pairing import Pairing, Terms
from .workers import Played, play_stretch

_CONNECT_SECONDS = 5
_RETRIES = 5  # Not without end: an agent may be what kills its worker.


class Cluster:
    """Pass it as `workers`. On a node, `address` is the head's `HOST:PORT` or `auto`, and from
    elsewhere `ray://HOST:PORT`. Without one, it uses the connection of your own `ray.init`.
    """

    stretch_seconds = 0.5

    def __init__(self, address: str | None = None) -> None:
        if importlib.util.find_spec("ray") is None:
            raise ValueError(
                'Ray is not installed: run pip install ".[ray]" in a clone of wildsuit'
            )
        if address is not None:
            # Ray itself tries a wrong address for many minutes.
            os.environ.setdefault("RAY_NUM_REDIS_GET_RETRIES", "1")
            os.environ.setdefault("RAY_py_gcs_connect_timeout_s", str(_CONNECT_SECONDS))
            if address != "auto":
                _require_listener(address)
        import ray

        self._ray: Any = ray
        self._connected_here = address is not None
        if self._connected_here == ray.is_initialized():
            raise ValueError("give Cluster an address, or else call ray.init first, but not both")
        if address is not None:
            try:
                ray.init(address, logging_level=logging.ERROR)
            except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
                raise ValueError(f"cannot join Ray at {address}: {error_text(error)}") from error
        self._task = ray.remote(num_cpus=1, max_retries=_RETRIES)(_run_task)
        self._sent: dict[int, tuple[object, Any]] = {}  # By id, which holding the object reserves.
        self._under_way: set[Any] = set()
        self._cpus, self._counted_at = 0, -1.0

    @property
    def count(self) -> int:
        """Twice the processors, so that none waits for this machine. Nodes may come and go."""
        if time.monotonic() > self._counted_at + 1:
            self._cpus = int(self._ray.cluster_resources().get("CPU", 0))
            self._counted_at = time.monotonic()
        return 2 * max(self._cpus, 1)

    def can_play(self, pairing: Pairing) -> bool:
        for entrant in pairing.entrants:
            self.send(entrant)  # So that one that cannot travel is refused before any game.
        return True

    def start(self, pairing: Pairing, deals: range) -> Future[Played]:
        seated = pairing.challenger, pairing.partner, *pairing.opponents
        return self.call(_play, seated, pairing.terms, deals)

    def call(
        self, function: Callable[..., Any], entrants: Sequence[Entrant | None], *arguments: Any
    ) -> Future[Any]:
        """Have some node call `function(entrants, *arguments)`."""
        parcels = [self.send(entrant) for entrant in entrants]
        task = self._task.remote(RELEASE, function, arguments, *parcels)
        future: Future[Any] = Future()

        def settle(answer: Future[Any]) -> None:
            self._under_way.discard(task)
            if error := answer.exception():
                last_line = str(error).strip().rpartition("\n")[2]
                future.set_exception(ValueError(f"the cluster could not do the work: {last_line}"))
            elif isinstance(outcome := answer.result()[0], Exception):
                future.set_exception(outcome)
            else:
                future.set_result(outcome)

        self._under_way.add(task)
        task.future().add_done_callback(settle)
        return future

    def send(self, entrant: Entrant | None) -> Any:
        """Put the agent in Ray's store, once, from where the nodes fetch it."""
        from .parcel import packed  # Brings Ray with it.

        if id(entrant) not in self._sent:
            self._sent[id(entrant)] = entrant, self._ray.put(packed(entrant))
        return self._sent[id(entrant)][1]

    def abandon(self) -> None:
        for task in self._under_way.copy():
            self._ray.cancel(task)
        self._sent.clear()

    def close(self) -> None:
        """Disconnect, if it was this object that connected. The cluster itself keeps running."""
        if self._connected_here:
            self._ray.shutdown()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _require_listener(address: str) -> None:
    place = str(address).removeprefix("ray://")
    try:
        parts = urllib.parse.urlsplit(f"//{place}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port or parts.netloc != place:
        raise ValueError(
            f"a Ray address is HOST:PORT, ray://HOST:PORT or auto, not {quoted(address)}"
        )
    try:
        socket.create_connection((host, port), _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise ValueError(f"no Ray cluster answers at {quoted(address)}: {error}") from error


def _run_task(version: str, function: Callable[..., Any], arguments: Any, *parcels: bytes) -> Any:
    """On a node. Each task unpacks its own agents, so nothing depends on what ran there before.

    The result or the error comes in a list. Ray would wrap an error that was raised in a class of
    its own, and its client would take one that was returned bare for a failure of the cluster.
    """
    if version != RELEASE:
        return [ValueError(f"a node of the cluster has wildsuit {RELEASE}, and not {version}")]
    try:
        unpacked = {parcel: pickle.loads(parcel) for parcel in set(parcels)}
        return [function([unpacked[parcel] for parcel in parcels], *arguments)]
    except ValueError as error:
        return [error]


def _play(entrants: list[Entrant], terms: Terms, deals: range) -> Played:
    challenger, partner, *opponents = entrants
    return play_stretch(Pairing(challenger, tuple(opponents), terms, partner), deals)
