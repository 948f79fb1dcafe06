"""What the core can do at best: write a step's bytes, and multiply matrices."""

from typing import Any

import numpy as np

from .method import Work


def writing(observations: Any, actions: Any, tables: int, steps: int) -> Work:
    """Fill as many bytes as the rows and masks of these spaces have, and count the rows."""
    room = np.empty(tables * (observations.low.nbytes + int(actions.n)), np.uint8)

    def work() -> int:
        for _ in range(steps):
            room.fill(1)
        return tables * steps

    return work


def multiplying(products: int) -> Work:
    """Large float32 products in torch, counting each multiplication and each addition."""
    import torch

    rows, inner, columns = 1024, 512, 512
    left, right = torch.rand(rows, inner), torch.rand(inner, columns)
    result = torch.empty(rows, columns)

    def work() -> int:
        for _ in range(products):
            torch.mm(left, right, out=result)
        return products * 2 * rows * inner * columns

    return work
