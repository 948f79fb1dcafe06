"""Kill a training run at random moments, and fill its disk, and check that it goes on each time.

    python benchmarks/soak_training.py [--kills N] [--full-disks N] [--seed N]

The disk is "full" by a limit on the size of the process's files, which needs POSIX. The exit status
is 1 at the first fault.
"""

import argparse
import random
import resource
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from forked import Program

from wildsuit.agents.loader import load_bot
from wildsuit.agents.training.run import Run

# Small updates and short budgets, so that much of the time goes to writing files.
SETTINGS = ("--opponent", "self", "--seed", "0", "--set", "tables=64", "--set", "rollout=2")
BUDGET_SECONDS = 1.0
BOTS = ("bot.safetensors", "latest.safetensors", "model.zip")


class Fault(Exception):
    """The run lost something, or could not go on."""


def train_command(folder: Path, *budget: str) -> list[str]:
    begun = (folder / "run.json").exists()
    flags = ["--resume", str(folder)] if begun else ["--out", str(folder), *SETTINGS]
    return ["-m", "wildsuit", "train", *budget, *flags]


def saved_steps(folder: Path, at_least: int) -> int:
    """Load every file that the run has, and return how far it has come."""
    try:
        steps = Run.resume(folder).steps if (folder / "run.json").exists() else 0
        for name in BOTS:
            if (folder / name).exists():
                load_bot(folder / name)
    except ValueError as error:
        raise Fault(f"a file is damaged: {error}") from error
    if steps < at_least:
        raise Fault(f"the run went back from {at_least:,} steps to {steps:,}")
    return steps


def kill_once(folder: Path, rng: random.Random) -> str:
    """Train until a random moment, and say which kind of moment it was."""
    moment = rng.choice(["starting", "training", "training", "writing", "writing"])
    command = train_command(folder, "--minutes", str(BUDGET_SECONDS / 60))
    with Program(command) as program:
        said, process = [], program.process
        for line in program.output():
            said.append(line)
            if moment == "starting" or "%" in line:  # The first line, or the first progress.
                break
        time.sleep(rng.uniform(0, BUDGET_SECONDS))
        while moment == "writing" and process.is_alive() and not any(folder.glob(".*.tmp")):
            pass
    if process.exitcode > 0:
        raise Fault(f"the run could not go on: {''.join(said)}")
    return moment if process.exitcode else "finished"


def fill_disk_once(folder: Path, rng: random.Random) -> int:
    """Train with room for less than a checkpoint, and return how many bytes that was."""
    before = _contents(folder)
    room = int((len(before["checkpoint.safetensors"]) - 1000) ** rng.random())
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room))
    with Program(train_command(folder, "--steps", "1000"), prepare=limit) as program:
        status, said = program.finish()
    if status != 2 or "Traceback" in said or "--resume" not in said:
        raise Fault(f"a full disk gave status {status} and said: {said}")
    if _contents(folder) != before or any(folder.glob(".*.tmp")):
        raise Fault(f"a disk with room for {room:,} bytes changed the run's files")
    return room


def _contents(folder: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in folder.glob("[a-z]*.*")}


def finish(folder: Path, steps: int) -> int:
    """Train to the end of a short budget, and return how far the run has come."""
    with Program(train_command(folder, "--steps", "1")) as program:
        status, said = program.finish()
    if status or any(folder.glob(".*.tmp")):
        raise Fault(f"the run did not end cleanly: {said}")
    return saved_steps(folder, steps + 1)


def soak(folder: Path, kills: int, full_disks: int, seed: int) -> int:
    """Return the steps that the run has made in the end, or raise `Fault`."""
    rng, steps = random.Random(seed), 0
    for number in range(1, kills + 1):
        moment = kill_once(folder, rng)
        steps = saved_steps(folder, steps)
        drafts = "; a half-written file is left" if any(folder.glob(".*.tmp")) else ""
        print(f"kill {number}, {moment}: {steps:,} steps are saved{drafts}", flush=True)
    steps = finish(folder, steps)
    for _ in range(full_disks):
        print(f"room for {fill_disk_once(folder, rng):,} bytes: every file is as it was")
    return saved_steps(folder, steps)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--full-disks", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "run")
        try:
            steps = finish(folder, soak(folder, args.kills, args.full_disks, args.seed))
        except Fault as fault:
            print(f"FAULT: {fault}")
            return 1
    print(f"No fault. The run went on each time, to {steps:,} steps.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
