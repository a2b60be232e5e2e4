"""Fits the confidence on a folder of routing tasks, scores each data set with weights fitted on the others, and prints
the weights for src/route/confidence.rs. Usage: python calibrate.py FOLDER"""

import json
import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
draw = random.Random(1)


def evidence(task, arguments):
    printed = subprocess.run([ROOT / "target/debug/examples/evidence", *arguments], input=json.dumps(task), text=True, capture_output=True, check=True)
    right, signals, minimums = zip(*map(json.loads, printed.stdout.splitlines()))
    return np.array(signals), np.array(right), minimums[0]


def smaller(task):
    """Apps have few agents more often than benchmarks do. Some messages are for the agents left out, and some nonsense."""
    agents = draw.sample(task["agents"], draw.choice([2, 3, 5, 7]))
    slugs = {agent["slug"] for agent in agents}
    own = [query for query in task["queries"] if query["agent"] in slugs]
    others = draw.sample([query for query in task["queries"] if query["agent"] not in slugs], len(own) // 8)
    word = lambda: "".join(draw.choices("abcdefghijklmnopqrstuvwxyz", k=draw.randint(3, 9)))
    nonsense = [{"text": " ".join(word() for _ in range(draw.randint(1, 6))), "agent": None} for _ in range(len(own) // 20)]
    return {"agents": agents, "queries": own + others + nonsense}


def sparser(task):
    """And few examples."""
    return {**task, "agents": [{**agent, "examples": agent["examples"][: draw.choice([2, 3, 5])]} for agent in task["agents"]]}


def fit(sets):
    """Logistic regression by Newton's method. A task weighs the same, however many messages it has."""
    signals, right = (np.concatenate([part[column] for part in sets]) for column in (0, 1))
    share = np.concatenate([np.full(len(part[1]), part[3] / len(part[1])) for part in sets])
    weights, ridge = np.zeros(signals.shape[1]), 5e-4
    for _ in range(15):
        chance = 1 / (1 + np.exp(-signals @ weights))
        curvature = (signals.T * share * chance * (1 - chance)) @ signals + ridge * np.eye(len(weights))
        weights += np.linalg.solve(curvature, signals.T @ (share * (right - chance)) - ridge * weights)
    return weights


subprocess.run(["cargo", "build", "--quiet", "--example", "evidence"], cwd=ROOT, check=True)
tasks = {path.stem: json.loads(path.read_text()) for path in sorted(Path(sys.argv[1]).glob("*.json")) if "-chats" not in path.name}
source = lambda name: re.match("[a-z]+", name)[0]
for constant, arguments in [("WITH_TABLE", [ROOT / "data/table.bin"]), ("WORDS_ONLY", [])]:
    whole = {name: (*evidence(task, arguments), 1) for name, task in tasks.items()}
    sets = [*whole.items(), *((name, (*evidence(smaller(task), arguments), 0.15)) for name, task in tasks.items() for _ in range(3))]
    sets += [(name, (*evidence(sparser(task), arguments), 0.6)) for name, task in tasks.items() if "ex10" in name]
    without = {held: fit([part for name, part in sets if source(name) != held]) for held in set(map(source, tasks))}
    for name, (signals, right, minimum, _) in whole.items():
        is_confident = (1 / (1 + np.exp(-signals @ without[source(name)])) >= minimum) & (signals[:, 0] == 1)
        in_scope = np.array([query["agent"] is not None for query in tasks[name]["queries"]])
        print(f"{name:20} top-1 {right[in_scope].mean():.1%}  confident {is_confident.mean():.1%}  right {right[is_confident].sum() / max(1, is_confident.sum()):.1%}")
    print(f"const {constant}: [f32; SIGNALS] = {[round(float(weight), 2) for weight in fit([part for _, part in sets])]};")
