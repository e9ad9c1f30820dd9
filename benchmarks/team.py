"""How packs, merges, backups, removal and bulk labels grow with a project. For Linux and macOS.

    python benchmarks/team.py [--matches 100000 1000000] [--checkout FOLDER...] [--keep FOLDER]

The posts are invented. Each of three simulated annotators gets every match in their pack, and
labels --labels of them. Each step runs in a process of its own, and opening the project is not
timed. A shared machine's speed drifts, so the sizes take turns for --runs rounds, the smaller ones
three times a round, and each time is a mean. Only the documented API is used, so --checkout can
name other versions of the source. The first of them mines the projects, so name the oldest first.
"""

import argparse
import json
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

NAMES = ("Sim A", "Sim B", "Sim C")
PROJECT = "study.pronouns"
STEPS = {
    "open": "",  # not reported: it may upgrade the file
    "pack": "Write three packs",
    "label": "",
    "preview": "Preview their merge",
    "merge": "Merge, with its backup",
    "backup": "Back up",
    "remove": "Remove a post",
    "restore": "Restore a backup",
    "bulk": "Label every match in bulk",
    "undo": "Undo that",
}

Cost = tuple[float, float, float]
"""Seconds, processor seconds, and peak memory in MB."""


def mine(folder: Path, count: int) -> None:
    from pronoun_studio import actions

    chance, words = random.Random(0), [f"word{number}" for number in range(5000)]
    with (dump := folder / "posts.jsonl").open("w") as file:
        for number in range(count):
            body = " ".join(["bunself", *chance.choices(words, k=60)])
            print(
                json.dumps({"id": f"t1_{number:07x}", "body": body, "subreddit": "sub"}), file=file
            )
    with actions.open_project(folder / PROJECT, create=True) as project:
        assert actions.mine(project, dump).matches == count
    dump.unlink()


def label_packs(packs: Path, count: int) -> None:
    from pronoun_studio import actions

    for name, path in zip(NAMES, sorted(packs.iterdir()), strict=True):
        with actions.open_project(path) as pack:
            queue = list(islice(actions.get_queue(pack, "neopronoun", name).match_ids, count))
            with pack.transaction():
                for match_id in queue:
                    actions.label(pack, match_id, "use", annotator=name)


def run_step(step: str, folder: Path, count: int) -> Cost:
    from pronoun_studio import actions
    from pronoun_studio.actions import team

    packs = folder / "packs"
    with actions.open_project(folder / PROJECT) as project:
        first = next(iter(actions.list_matches(project))).id
        work = {
            "open": lambda: Path(f"{project.path}.format-1.backup").unlink(missing_ok=True),
            "pack": lambda: team.write_packs(project, packs, NAMES),
            "label": lambda: label_packs(packs, count),
            "preview": lambda: team.merge(project, packs, dry_run=True),
            "merge": lambda: team.merge(project, packs),
            "backup": lambda: team.back_up(project),
            "remove": lambda: team.remove_post(project, first),
            "restore": lambda: team.restore_backup(project, 1),
            "bulk": lambda: actions.label_type(project, first, "use", annotator=NAMES[0]),
            "undo": lambda: actions.undo(project, annotator=NAMES[0]),
        }[step]
        wall, processor = time.perf_counter(), time.process_time()
        result = work()
        wall, processor = time.perf_counter() - wall, time.process_time() - processor
    if step in ("preview", "merge"):
        assert result.counts["labels"] == len(NAMES) * count
    unit = 1 if sys.platform == "darwin" else 1024
    return wall, processor, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def in_child(checkout: Path, step: str, folder: Path, count: int) -> Cost:
    os.sync()  # so that no step pays for the writes of the one before
    own = dict.fromkeys(("XDG_CACHE_HOME", "XDG_STATE_HOME"), str(folder / "home"))
    own["PYTHONPATH"] = str(checkout / "src")
    command = [sys.executable, __file__, "--child", step, str(folder), str(count)]
    return json.loads(subprocess.check_output(command, env=os.environ | own))


def measure(checkout: Path, mined: Path, labels: int, steps: list[str]) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory(dir=mined.parent) as name:
        shutil.copyfile(mined, Path(name, PROJECT))
        return {step: in_child(checkout, step, Path(name), labels) for step in steps}


def summarise(runs: list[dict[str, Cost]]) -> dict[str, Cost]:
    """Each step's mean times, and its highest peak."""
    columns = {step: zip(*(run[step] for run in runs), strict=True) for step in runs[0]}
    return {
        step: (statistics.mean(wall), statistics.mean(processor), max(peak))
        for step, (wall, processor, peak) in columns.items()
    }


def print_table(costs: dict[int, dict[str, Cost]]) -> None:
    smallest, largest = costs[min(costs)], costs[max(costs)]
    print("| Step |", *(f"{size:,} matches |" for size in costs), "Ratio |")
    print("| --- |", *("--- |" for _ in costs), "--- |")
    for step in filter(STEPS.get, smallest):
        cells = ("{:.1f} s ({:.1f} s), {:.0f} MB |".format(*by[step]) for by in costs.values())
        wall, processor = (largest[step][at] / smallest[step][at] for at in (0, 1))
        print(f"| {STEPS[step]} |", *cells, f"{wall:.1f} ({processor:.1f}) |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", nargs="+", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--labels", type=int, default=5000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--checkout", nargs="+", type=Path, default=[Path(__file__).parents[1]])
    parser.add_argument("--keep", type=Path, help="mine the projects here once, and reuse them")
    parser.add_argument("--until", choices=STEPS, default="undo", help="the last step to run")
    parser.add_argument("--child", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        step, folder, count = options.child[0], Path(options.child[1]), int(options.child[2])
        print(json.dumps(mine(folder, count) if step == "mine" else run_step(step, folder, count)))
        return
    steps = list(STEPS)[: list(STEPS).index(options.until) + 1]
    # Beside the checkout: /tmp may be memory, where a save costs nothing.
    with tempfile.TemporaryDirectory(dir=options.keep or Path(__file__).parent) as name:
        mined = {size: Path(options.keep or name, f"{size}.pronouns") for size in options.matches}
        for size, path in mined.items():
            if not path.exists():
                in_child(options.checkout[0], "mine", Path(name), size)
                Path(name, PROJECT).rename(path)
        for checkout in options.checkout:
            print(f"\n{checkout}: time (processor time), and peak memory\n", flush=True)
            runs = {size: [] for size in mined}
            for size in sorted(mined) * options.runs:
                for _ in range(1 if size == max(mined) else 3):
                    runs[size].append(measure(checkout, mined[size], options.labels, steps))
            print_table({size: summarise(runs[size]) for size in mined})


if __name__ == "__main__":
    main()
