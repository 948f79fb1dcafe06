"""A sweep's intervals cover, with the noise of both seeds and deals."""

import numpy as np
import pytest

from wildsuit.agents.experiments.sweep_statistics import mean_curve, over_seeds
from wildsuit.agents.training.run_folder import Validation


@pytest.mark.parametrize("seeds", [3, 5])
@pytest.mark.parametrize("between_seeds", [0, 1, 4])
def test_intervals_cover_the_truth_95_times_in_100(seeds, between_seeds):
    """The deals move the mean by 1, and each bot has some luck of its own on them."""
    normal, covered = np.random.default_rng(0).normal, []
    for _ in range(1000):
        luck = 40**0.5 * (normal(size=40) + normal(0, 0.7, (seeds, 40)))
        blocks = normal(0, between_seeds, (seeds, 1)) + luck
        low, high = over_seeds(blocks.mean(axis=1).tolist(), blocks)[2]
        covered.append(low <= 0 <= high)
    assert 0.92 <= np.mean(covered) <= 0.98


def test_equal_bots_are_as_uncertain_as_one_of_them():
    blocks = np.tile([0.4, 0.6] * 20, (3, 1))
    margin = 2.0227 * 0.1 / 39**0.5
    assert over_seeds([0.5] * 3, blocks)[2] == pytest.approx((0.5 - margin, 0.5 + margin), abs=1e-5)


def test_curves_are_averaged_over_the_steps_that_all_reach():
    early = [Validation(steps, 1, steps / 100, 0, 10) for steps in (10, 30, 50)]
    late = [Validation(steps, 3, steps / 200, 2, 20) for steps in (20, 40)]
    mean = mean_curve([early, late, []])
    assert [moment.steps for moment in mean] == [20, 30, 40]
    assert [moment.win_rate for moment in mean] == pytest.approx([0.15, 0.225, 0.3])
    assert (mean[0].seconds, mean[0].games, mean[0].points) == (2, 30, 1)
    assert (mean[0].points_low, mean[0].points_high) == pytest.approx((-11.706, 13.706), abs=1e-3)
    assert (
        mean_curve([early]) == tuple(early)
        and mean_curve([early[:1], late]) == mean_curve([]) == ()
    )
