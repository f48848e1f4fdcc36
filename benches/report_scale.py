"""Times `coact report` on 1,500 and 15,000 episodes: python3 benches/report_scale.py target/release/coact"""

import json
import random
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SAMPLE = Path(__file__).parent.parent / "tests/fixtures/v1/out"
AGENTS = ["one", "two", "three"]
TASKS_OF_A_TEMPLATE = 3


def write_run(folder: Path, episodes: int) -> None:
    """Copies of the sample's episode, with outcomes that a seeded coin decides."""
    manifest = json.loads((SAMPLE / "run.json").read_text())
    task, label = json.loads((SAMPLE / "tasks.json").read_text())[0], manifest["tasks"][0]
    record, coin = json.loads((SAMPLE / "episodes/1/react-1/result.json").read_text()), random.Random(1)
    ids = [{"task_id": n, "intent_template_id": n // TASKS_OF_A_TEMPLATE} for n in range(episodes // len(AGENTS))]
    for own in ids:
        for agent in AGENTS:
            episode = folder / f"episodes/{own['task_id']}/{agent}-1"
            episode.mkdir(parents=True)
            shutil.copy(SAMPLE / "episodes/1/react-1/trace.json", episode)
            verdict = {"passed": coin.random() < 0.4, "reason": "a coin"}
            outcome = {"scored": {"reference": verdict, "strict": verdict}}
            result = record | {"task_id": own["task_id"], "agent": agent, "outcome": outcome}
            (episode / "result.json").write_text(json.dumps(result))
    manifest |= {"agents": AGENTS, "task_ids": list(range(len(ids))), "tasks": [label | own for own in ids]}
    (folder / "run.json").write_text(json.dumps(manifest))
    (folder / "tasks.json").write_text(json.dumps([task | own for own in ids]))


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


for count in (1_500, 15_000):
    with tempfile.TemporaryDirectory() as run:
        write_run(Path(run), count)
        before = cpu_seconds()
        subprocess.run([sys.argv[1], "report", run], check=True, stdout=subprocess.DEVNULL)
        print(f"{count:,} episodes: {cpu_seconds() - before:.2f} s of CPU")
