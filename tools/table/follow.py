"""Fits what tells a follow-up from a new request, and writes src/route/follow/weights.rs. FOLDER has routing tasks, and
files of chats whose names end in -chats.json. Those that match HELD are scored and not fitted on.
Usage: python follow.py FOLDER [HELD]"""

import json
import random
import re
import subprocess
import sys
import textwrap
from collections import Counter
from pathlib import Path

import numpy as np
from scipy import optimize, sparse

ROOT = Path(__file__).resolve().parents[2]
OWN = ROOT / "tests/data/dialogues"
CUES, UNITS = 300, 10
# The chances from which a message stays or moves with no classifier.
SURE = [0.968, 0.9]
STAYS, MOVES, NEITHER = range(3)
draw = random.Random(1)
is_held = lambda path: path.name.startswith("held") or len(sys.argv) > 2 and re.search(sys.argv[2], path.name)


def judged(name, agents, queries, weight, has_table=True):
    """Each query with what the router sees in it. Small talk never gets this far."""
    command = [ROOT / "target/debug/examples/sequels", *[ROOT / "data/table.bin"] * has_table]
    printed = subprocess.run(command, input=json.dumps({"agents": agents, "queries": queries}), text=True, capture_output=True, check=True)
    for query, (other, is_small_talk, cues, signals) in zip(queries, map(json.loads, printed.stdout.splitlines())):
        outcome = STAYS if query["agent"] == query["previous"] else MOVES if query["agent"] == other else NEITHER
        if not is_small_talk:
            yield {"name": name, "text": query["text"], "outcome": outcome, "cues": cues[0], "closing": cues[1], "signals": signals, "weight": weight}


def variants(name, agents, queries, weight):
    """Apps have few examples or none, often few agents, and some no table."""
    with_examples = lambda count: [{**agent, "examples": agent.get("examples", [])[:count]} for agent in agents]
    yield from judged(name and f"{name} ex", agents, queries, weight)
    yield from judged(name and f"{name} desc", with_examples(0), queries, weight)
    for _ in range(8 if len(agents) > 8 else 2):
        few = draw.sample(with_examples(draw.choice([0, 3, 10])), draw.choice([2, 3, 4, 6]))
        slugs = {agent["slug"] for agent in few}
        yield from judged("", few, [query for query in queries if query["previous"] in slugs and (query["agent"] in slugs or draw.random() < 0.5)], weight / 2)
    yield from judged("", with_examples(3), queries[::3], weight)
    yield from judged("", with_examples(draw.choice([0, 10])), queries[::3], weight, has_table=False)


def after_another(agents, queries):
    """New requests, each after an agent that it is not for."""
    return [{**query, "previous": draw.choice([agent["slug"] for agent in agents if agent["slug"] != query["agent"]])} for query in queries]


def gather(paths, strays):
    follow_ups = [line for line in (OWN / "follow-ups.txt").read_text().splitlines() if not line.startswith("#")]
    for path in paths:
        task = json.loads(path.read_text())
        agents, slugs = task["agents"], [agent["slug"] for agent in task["agents"]]
        if "chats" in task:
            weight = 6 if path.parent == OWN else 1
            turns = [{**turn, "previous": before["agent"]} for chat in task["chats"] for before, turn in zip(chat, chat[1:])]
            yield from variants(path.stem, agents, turns, weight)
            new = [chat[0] for chat in task["chats"]] + [{"text": text, "agent": None} for text in task.get("strays", [])]
            new += draw.sample(strays, 30 if path.parent == OWN else 300)
            yield from variants(f"{path.stem} new", agents, after_another(agents, new), weight / 2)
        else:
            yield from variants(f"{path.stem} new", agents, after_another(agents, draw.sample(task["queries"], min(500, len(task["queries"])))), 0.6)
        if not is_held(path):
            yield from variants("follow-ups", agents, [{"text": text, "agent": (slug := draw.choice(slugs)), "previous": slug} for text in follow_ups], 0.8)


def fit_cues(rows, cues, strength):
    """Logistic regression on the wording alone. The cues that all languages share are held back least."""
    column = {cue: at for at, cue in enumerate(cues)}
    cells = [(at, column[cue]) for at, row in enumerate(rows) for cue in row["cues"] if cue in column]
    has = sparse.csr_matrix((np.ones(len(cells)), tuple(zip(*cells))), shape=(len(rows), len(cues)))
    stays, weight = (np.array([row[field] for row in rows]) for field in ("outcome", "weight"))
    stays, ridge = stays == STAYS, np.array([strength / 10 if "#" in cue else strength for cue in cues])

    def loss(weights):
        odds = has @ weights
        slope = has.T @ (weight * (1 / (1 + np.exp(-odds)) - stays)) + ridge * weights
        return weight @ (np.logaddexp(0, odds) - stays * odds) + ridge @ weights**2 / 2, slope

    weights = optimize.minimize(loss, np.zeros(len(cues)), jac=True, method="L-BFGS-B", options={"maxiter": 150}).x
    return dict(zip(cues, np.round(weights, 1))), np.sqrt(has.T @ weight)


def choose_cues(rows):
    """Only cues that several sets have, so that they tell of wording and not of a topic."""
    sets = Counter(cue for _, cue in {(re.match("fit-.*? |[a-z]*", row["name"])[0], cue) for row in rows for cue in row["cues"]})
    texts = Counter(cue for _, cue in {(row["text"], cue) for row in rows for cue in row["cues"]})
    at_work = {cue for row in rows if row["name"].startswith(("fit", "follow")) for cue in row["cues"]}
    common = [cue for cue in sorted(texts) if "#" in cue or texts[cue] >= 8 and sets[cue] >= 5 and cue in at_work]
    weights, spread = fit_cues(rows, common, 20)
    worth = {cue: np.inf if "#" in cue else abs(weights[cue]) * size for cue, size in zip(common, spread)}
    return sorted(sorted(common, key=worth.get)[-CUES:])


def signals_of(rows, weights):
    return np.array([[*(sum(weights.get(cue, 0) for cue in row[part]) / 4 for part in ("cues", "closing")), *row["signals"][2:], 1] for row in rows])


def chances(signals, inner, outer):
    hidden = np.c_[np.maximum(signals @ inner, 0), np.ones(len(signals))]
    odds = np.c_[hidden @ outer, np.zeros(len(signals))]
    shares = np.exp(odds - odds.max(1, keepdims=True))
    return hidden, shares / shares.sum(1, keepdims=True)


def fit_network(signals, rows):
    wanted, weight = np.eye(3)[[row["outcome"] for row in rows]], np.array([row["weight"] for row in rows])
    split = lambda flat: (flat[: signals.shape[1] * UNITS].reshape(-1, UNITS), flat[signals.shape[1] * UNITS :].reshape(-1, 2))

    def loss(flat):
        inner, outer = split(flat)
        hidden, given = chances(signals, inner, outer)
        error = (weight[:, None] * (given - wanted))[:, :2]
        slope = np.r_[(signals.T @ ((error @ outer[:-1].T) * (hidden[:, :-1] > 0))).ravel(), (hidden.T @ error).ravel()]
        return -weight @ np.log((given * wanted).sum(1) + 1e-9) + flat @ flat, slope + 2 * flat

    start = np.random.default_rng(1).normal(0, 0.3, signals.shape[1] * UNITS + 2 * UNITS + 2)
    return split(np.round(optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 600}).x, 2))


def report(rows, given):
    """With the true previous agent, and without first turns or small talk. The benchmark has the figures that count."""
    for name in sorted({row["name"] for row in rows} - {""}):
        at = [index for index, row in enumerate(rows) if row["name"] == name]
        outcome, stays, moves = np.array([rows[index]["outcome"] for index in at]), given[at, STAYS] >= SURE[0], given[at, MOVES] >= SURE[1]
        right = (stays & (outcome == STAYS)) | (moves & (outcome == MOVES))
        print(f"{name:32} asked {1 - (stays | moves).mean():.1%}  right {right.sum() / max(1, (stays | moves).sum()):.1%}  left {stays[outcome != STAYS].sum() / max(1, (outcome != STAYS).sum()):.1%}")


def write(weights, inner, outer):
    cues = textwrap.wrap(" ".join(f"{cue}={round(10 * weight)}" for cue, weight in weights.items() if weight), 112)
    units = "".join(f"    {[float(number) for number in [*inner[:, unit], *outer[unit]]]},\n" for unit in range(UNITS))
    (ROOT / "src/route/follow/weights.rs").write_text(
        "//! Written by `tools/table/follow.py`. NOTICE.md names the data that they are fitted on.\n\n"
        + '/// The log odds of a follow-up, in tenths.\npub const CUES: &str = "\\\n    ' + " \\\n    ".join(cues) + '";\n'
        + "/// For each hidden unit: a weight for each signal, its bias, and its weights for staying and for moving.\n"
        + f"#[allow(clippy::approx_constant)]\npub const UNITS: [[f32; {len(inner) + 2}]; {UNITS}] = [\n{units}];\n"
        + f"pub const BIAS: [f32; 2] = {[float(number) for number in outer[-1]]};\npub const SURE: [f32; 2] = {SURE};\n"
    )


subprocess.run(["cargo", "build", "--quiet", "--example", "sequels"], cwd=ROOT, check=True)
paths = [path for path in sorted(Path(sys.argv[1]).glob("*.json")) if re.search("-chats|(?<!\\d\\d\\d)-ex10", path.name)] + sorted(OWN.glob("fit-*.json"))
own = [json.loads(path.read_text()) for path in OWN.glob("fit-*.json")]
strays = [{"text": text, "agent": None} for task in own for text in task["strays"]]
strays += [query for query in json.loads(next(Path(sys.argv[1]).glob("clinc10-ex10.json")).read_text())["queries"] if query["agent"] is None]
rows = list(gather([path for path in paths if not is_held(path)], strays))
cues = choose_cues(rows)
# The network must see the wording as it is on messages that its weights were not fitted on.
fold = lambda row: sum(row["text"].encode()) % 4
folds = [[row for row in rows if fold(row) == at] for at in range(4)]
unseen = np.concatenate([signals_of(part, fit_cues([row for row in rows if fold(row) != at], cues, 10)[0]) for at, part in enumerate(folds)])
rows = [row for part in folds for row in part]
weights, network = fit_cues(rows, cues, 10)[0], fit_network(unseen, rows)
report(rows, chances(unseen, *network)[1])
if held := list(gather([path for path in paths if is_held(path)], strays)):
    print("Held out")
    report(held, chances(signals_of(held, weights), *network)[1])
write(weights, *network)
