"""Train and score the benchmark's baselines, or publish the results that there are.

python -m benchmarks.baselines [BASELINE]...
python -m benchmarks.baselines --publish

Each job leaves one JSON file, and is not done again. To use more cores, start it more than once.
"""

import argparse
import json
import os
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

os.environ["OMP_NUM_THREADS"] = "1"  # Before torch and NumPy start theirs.

from wildsuit.agents.suite.tasks import TASKS
from wildsuit.envs.files.disk import write_atomically

from .jobs import BASELINES, Job, all_jobs
from .publish import publish


def work_through(jobs: list[Job], folder: Path) -> None:
    """A job's lock ends with its process, so a killed one's job is free to be taken again."""
    (folder / "locks").mkdir(parents=True, exist_ok=True)
    for job in jobs:
        file = folder / f"{job.name}.json"
        with suppress(Timeout), FileLock(folder / "locks" / job.name, blocking=False):
            if not file.exists():
                began = time.process_time()
                result = job.do(folder / "bots")
                result["seconds"] = round(time.process_time() - began, 1)
                write_atomically(file, json.dumps(result) + "\n")
                found = f"{result['score']:.1f} +-{result['margin']:.1f}"
                print(f"{job.name}: {found}, in {result['seconds']} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("baselines", nargs="*", metavar="BASELINE", help=", ".join(BASELINES))
    parser.add_argument("--task", action="append", choices=TASKS, help="only these")
    parser.add_argument("--seed", action="append", type=int, choices=(0, 1, 2), help="only these")
    parser.add_argument("--folder", type=Path, default=Path("runs/baselines"))
    parser.add_argument(
        "--publish", action="store_true", help="write the scoreboard, the tables and the curves"
    )
    args = parser.parse_args()
    if unknown := set(args.baselines) - BASELINES.keys():
        parser.error(f"{min(unknown)} is not one of {', '.join(BASELINES)}")
    if args.publish and (args.baselines or args.task or args.seed):
        parser.error("--publish takes every result in the folder")
    if args.publish:
        publish(args.folder)
        return
    wanted = args.baselines, args.task, args.seed
    jobs = [
        job
        for job in all_jobs()
        if all(not only or value in only for value, only in zip(job, wanted, strict=True))
    ]
    work_through(jobs, args.folder)


if __name__ == "__main__":
    main()
