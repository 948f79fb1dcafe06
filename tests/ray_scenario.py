"""Starts two Ray nodes, does the same work on them and without them, and saves what it saw.

Ray probes outside addresses, so this refuses to run anywhere but in a network namespace that has
only loopback. test_cluster.py makes one.
"""

import fcntl
import importlib
import json
import os
import secrets
import shutil
import signal
import socket
import struct
import subprocess
import sys
import threading
import time
from pathlib import Path

ADDRESS = "127.0.0.1:6379"
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def enter_loopback():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("this network namespace has more than loopback")
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    socket.sethostname("localhost")  # With no route out, Ray takes its address from this name.


def start_node(*flags, **variables):
    command = [sys.executable, "-m", "ray.scripts.scripts", "start", "--block", "--num-cpus=1"]
    command += ["--disable-usage-stats", "--object-store-memory=100000000", *flags]
    environment = os.environ | variables | {"PYTHONUNBUFFERED": "1"}
    node = subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True
    )
    if not any("Ray runtime started" in line for line in node.stdout):
        sys.exit("a node did not start")
    return node


def command(*words):
    done = subprocess.run(
        [sys.executable, "-m", "wildsuit", *words], capture_output=True, text=True
    )
    return {"status": done.returncode, "stdout": done.stdout, "stderr": done.stderr}


def message_of(work):
    try:
        work()
    except ValueError as error:
        return f"{type(error).__name__}: {error}"


def private_agents():
    """A bot, a file's agent and a module, all loaded from a folder that then ceases to exist."""
    import wildsuit
    from wildsuit.agents.networks.shipped import shipped_bot

    folder = Path("private").absolute()
    folder.mkdir()
    shipped_bot(wildsuit.make_rules()).save(folder / "bot.safetensors")
    shutil.copy(Path(__file__).with_name("arena_agents.py"), folder / "private_agents.py")
    sys.path.append(str(folder))
    bot = wildsuit.load_agent(folder)
    from_file = wildsuit.load_agent(f"{folder}/private_agents.py:FirstMove")
    module = importlib.import_module("private_agents")
    shutil.rmtree(folder)
    return bot, from_file, module


NETWORKS = """
import torch
from stable_baselines3.dqn.policies import DQNPolicy
import private_scale

class Policy(DQNPolicy):
    pass

class Network(torch.nn.Linear):
    def forward(self, seen):
        return private_scale.scaled(super().forward(seen))
"""


def private_models():
    """A module, and a model that has learnt with a log. Their files then cease to exist."""
    from stable_baselines3 import DQN

    import wildsuit

    folder = Path("models").absolute()
    folder.mkdir()
    (folder / "private_networks.py").write_text(NETWORKS)
    (folder / "private_scale.py").write_text("def scaled(logits):\n    return -logits\n")
    sys.path.append(str(folder))
    own = importlib.import_module("private_networks")
    shutil.rmtree(folder)
    env = wildsuit.make_sb3_vec_env("wildsuit/CrazyEights-v1", illegal="random")
    model = DQN(own.Policy, env, buffer_size=20_000, tensorboard_log="log", seed=0).learn(110)
    return own.Network(env.observation_space.shape[0], int(env.action_space.n)), model


def observe(temp_dir):
    import wildsuit
    from wildsuit.agents.arena.evaluate import enter
    from wildsuit.agents.arena.parcel import packed

    seen = {"no cluster": command("eval", "random", "random", "--ray", ADDRESS)}
    stall_file = Path("stalled").absolute()
    head = "--head", "--port=6379", "--ray-client-server-port=10001", "--include-dashboard=false"
    start_node(*head, f"--temp-dir={temp_dir}")
    worker = start_node(f"--address={ADDRESS}", STALL_FILE=str(stall_file))
    bot, from_file, module = private_agents()
    field = {"bot": bot, "file": from_file, "module": module.Seeded(), "simple": "simple"}
    field["batches"] = module.InBatches()
    network, model = private_models()
    seen["bytes of a model"] = len(packed(enter(model, wildsuit.make_rules())))

    def sweep(workers):
        grid = {"opponent": bot, "tables": 64, "width": [8, 16]}
        terms = {"seeds": 1, "steps": 2000, "against": from_file, "games": 20, "seed": 4}
        folder = Path("here" if workers == 1 else "away")
        result = wildsuit.sweep(folder, grid=grid, **terms, workers=workers)
        runs = [vars(run) | {"seconds": 0} for each in result.settings for run in each.runs]
        bots = [wildsuit.load_agent(file).settings for file in sorted(folder.glob("*/bot.*"))]
        return {"runs": runs, "weights": [each.tobytes().hex() for each in bots]}

    def lose_the_worker(*_):
        if worker.poll() is None and stall_file.exists() and (stalled := stall_file.read_text()):
            os.killpg(worker.pid, signal.SIGKILL)
            os.kill(int(stalled), signal.SIGKILL)  # Ray gives it a process group of its own.
            worker.wait()

    def interrupt(played, _total):
        if played:
            raise KeyboardInterrupt

    line_up = {"players": 4, "teams": True, "target": 50, "games": 40, "seed": 7}
    line_up |= {"keep_games": True, "adjust": True}
    work = {
        "match": lambda workers: wildsuit.evaluate(
            "heuristic", "simple", "uno", players=3, games=50_000, seed=1, workers=workers
        ).as_dict(),
        "line-up": lambda workers: wildsuit.evaluate(
            module.InBatches(), [bot, "simple"], partner=from_file, **line_up, workers=workers
        ).each_game.tolist(),
        "tournament": lambda workers: wildsuit.tournament(
            field, games=40, seed=2, workers=workers
        ).as_dict(),
        "models": lambda workers: wildsuit.evaluate(
            network, model, games=2, seed=8, workers=workers
        ).as_dict(),
        "sweep": sweep,
        "lost node": lambda workers: wildsuit.evaluate(
            module.Stalling(), bot, games=400, seed=3, workers=workers, on_progress=lose_the_worker
        ).as_dict(),
    }
    with wildsuit.Cluster(ADDRESS) as cluster:
        while cluster.count < 4:  # Twice the processors of both nodes.
            time.sleep(0.1)
        seen |= {name: {"here": do(1), "away": do(cluster)} for name, do in work.items()}
        seen["worker status"] = worker.poll()
        try:
            wildsuit.evaluate(module.Unlucky(), bot, seed=5, workers=cluster)
        except wildsuit.AgentFailure as failure:
            seen["failure"] = {"agent": failure.agent, "record": failure.record.read_text()}
        try:
            wildsuit.evaluate(bot, bot, games=10**9, workers=cluster, on_progress=interrupt)
        except wildsuit.Interrupted as interruption:
            seen["interrupted"] = interruption.result.as_dict()
        locked = module.Always(threading.Lock())
        seen["cannot travel"] = message_of(lambda: wildsuit.evaluate(locked, bot, workers=cluster))

    with wildsuit.Cluster("ray://127.0.0.1:10001") as cluster:
        try:
            wildsuit.evaluate(module.Unlucky(), bot, seed=5, workers=cluster)
        except wildsuit.AgentFailure as failure:
            seen["client's failure"] = {
                "agent": failure.agent,
                "record": failure.record.read_text(),
            }

    words = ("eval", "arena_agents:Chatty", "simple", "--games", "10", "--seed", "6", "--json")
    os.environ["PYTHONPATH"] = str(Path(__file__).parent)
    seen["command"] = {"here": command(*words), "away": command(*words, "--ray", ADDRESS)}
    return seen


if __name__ == "__main__":
    enter_loopback()
    if sys.argv[1:]:
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        os.environ["RAY_health_check_period_ms"] = "500"  # noqa: SIM112 (Ray's spelling)
        os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex(32)  # Of this cluster alone.
        Path("seen.json").write_text(json.dumps(observe(sys.argv[1])))
