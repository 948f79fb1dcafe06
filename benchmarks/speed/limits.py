"""What the core can do at best: write a step's bytes, and multiply matrices."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from gymnasium.spaces import Dict

from .method import Work


def writing(observations: Any, actions: Any, tables: int, steps: int) -> Work:
    """Fill as many bytes as the rows and masks of these spaces have, and count the rows."""
    parts = observations.values() if isinstance(observations, Dict) else [observations]
    room = np.empty(tables * (sum(part.low.nbytes for part in parts) + int(actions.n)), np.uint8)

    def work() -> int:
        for _ in range(steps):
            room.fill(1)
        return tables * steps

    return work


def multiplying(products: int) -> list[Work]:
    """Large float32 products in torch and in NumPy, counting each multiplication and addition.

    Their libraries differ, and either can be far below what some processor does.
    """
    import torch
    from threadpoolctl import ThreadpoolController

    rows, inner, columns = 1024, 512, 512
    left, right = torch.rand(rows, inner), torch.rand(inner, columns)
    result, pools = torch.empty(rows, columns), ThreadpoolController()

    def work(multiply: Callable[..., object], left: Any, right: Any, result: Any) -> int:
        for _ in range(products):
            multiply(left, right, out=result)
        return products * 2 * rows * inner * columns

    def in_numpy() -> int:
        with pools.limit(limits=1):
            return work(np.matmul, left.numpy(), right.numpy(), result.numpy())

    return [partial(work, torch.mm, left, right, result), in_numpy]
