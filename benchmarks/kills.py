"""Kills the program at random moments while it labels, mines and merges, and checks the project.

    python benchmarks/kills.py [--kills 200] [--seed 0]

Needs SIGKILL, so not Windows. The posts are invented. The clock starts when the work does, and a
kill that comes after the program has reported its result is checked but not counted. A commit is
too short to be hit often by chance, so one kill in four waits on from its moment for the next one.
The seed fixes the delays; what they hit also depends on the computer. Exits with 1 at a loss.
"""

import argparse
import gzip
import itertools
import json
import os
import random
import select
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import psutil

from pronoun_studio import actions
from pronoun_studio.actions import team
from pronoun_studio.store.merge.validation import validate

WINDOW = Path(__file__).parents[1] / "tests" / "gui" / "labelling_process.py"
# The command line, which also writes a line when Python first announces an event.
COMMAND = """
import os, sys
awaited = [sys.argv.pop(1)]
def announce(event, details):
    if event in awaited:
        awaited.clear()
        os.write(1, b"begun\\n")
sys.addaudithook(announce)
from pronoun_studio.__main__ import main
main()
"""
PROJECT_OPENED, BATCH_RECEIVED = "sqlite3.connect", "pickle.find_class"
HOT = bytes.fromhex("d9d505f920a163d7")
"""SQLite writes this at the start of a journal just before it first changes the file itself."""
SECONDS_TO_END = 5
AIMED = 0.25
QUIET_AND_PROMPT = {
    "QT_QPA_PLATFORM": "offscreen",
    "QT_LOGGING_RULES": "default.warning=false",
    "PYTHONUNBUFFERED": "1",
}


def require(condition: object, fault: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {fault}")


def command(event: str, *arguments: object) -> list[str]:
    return [sys.executable, "-c", COMMAND, event, *map(str, arguments), "--json"]


class Trial:
    """One kind of work, in a folder of its own, with its counts."""

    def __init__(self, folder: Path, kills: int, chance: random.Random) -> None:
        self.folder, self.chance, self._kills = folder, chance, kills
        self.project = folder / "study.pronouns"
        self.counts: Counter[str] = Counter(dict.fromkeys(("kills", "journals", "hot journals"), 0))
        self.seconds = 0.0
        """How long the last run worked."""

    @property
    def goes_on(self) -> bool:
        return self.counts["kills"] < self._kills

    def run(self, program: list[str], within: float | None, *, endless: bool = False) -> list[str]:
        """Kill it within so many seconds of its first line, or else at its next. Gives its lines.

        The project must then open whole, and no process of the program's may be left.
        """
        own = dict.fromkeys(("TMPDIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME"), str(self.folder))
        launched, journal = time.time(), Path(f"{self.project}-journal")
        with subprocess.Popen(
            program,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
            env=os.environ | own | QUIET_AND_PROMPT,
        ) as child:
            assert child.stdout
            first, started = child.stdout.readline(), time.monotonic()
            delay = None if within is None else self.chance.uniform(0, within)
            ends = [] if endless else [child.stdout]
            select.select(ends, [], [], delay)
            is_aimed = self.chance.random() < AIMED and within is not None
            while is_aimed and not is_hot(journal) and child.poll() is None:
                if select.select(ends, [], [], 0.0005)[0]:
                    break
            child.kill()
            self.seconds = time.monotonic() - started
            require(first and child.wait() in (0, -9), "the program ended with an error")
            require_all_gone(child.pid)
            said = (first * endless + child.stdout.read()).decode().split("\n")
        said = said[:-1] if endless else list(filter(None, said))
        self.counts["kills"] += endless or not said
        if journal.exists() and journal.stat().st_mtime >= launched:  # a cold one may linger
            self.counts["journals"] += 1
            self.counts["hot journals"] += is_hot(journal)
        if self.project.exists():  # a new one comes with the first save
            with actions.open_project(self.project) as project:
                validate(project)
        return said


def is_hot(journal: Path) -> bool:
    """Whether the project file may be half written, and whoever opens it must roll it back."""
    with suppress(FileNotFoundError), journal.open("rb") as file:
        return file.read(len(HOT)) == HOT
    return False


def require_all_gone(session: int) -> None:
    def is_left(pid: int) -> bool:
        with suppress(OSError, psutil.Error):
            return os.getsid(pid) == session and psutil.Process(pid).status() != "zombie"
        return False

    deadline = time.monotonic() + SECONDS_TO_END
    while left := list(filter(is_left, psutil.pids())):
        require(time.monotonic() < deadline, f"the processes {left} outlive the program")
        time.sleep(0.02)


def content(path: Path, *tables: str) -> list[set[object]]:
    """The rows of those tables, or of all."""
    with closing(sqlite3.connect(path)) as database:
        every = database.execute("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY 1")
        names = tables or [name for (name,) in every]
        return [set(database.execute(f"SELECT * FROM {name}")) for name in names]


def posts(name: str, count: int, every: int = 1) -> bytes:
    """One in `every` has a neopronoun, and each has an *it*."""
    bodies = (
        f"Post {n} says it is {'bunself' if n % every == 0 else 'the cat'} who waters the plants."
        for n in range(count)
    )
    lines = (json.dumps({"id": f"{name}{n}", "body": body}) + "\n" for n, body in enumerate(bodies))
    return "".join(lines).encode()


def start_project(trial: Trial, matches: int) -> list[str]:
    (dump := trial.folder / "posts.jsonl").write_bytes(posts("p", matches))
    actions.mine(trial.project, dump)
    with actions.open_project(trial.project) as project:
        return actions.match_ids(project)


def labels_of(path: Path, annotator: str) -> dict[str, str]:
    with actions.open_project(path) as project:
        labels = actions.standing(project, "neopronoun").labels
    return {match: by[annotator].label for match, by in labels.items() if annotator in by}


def label_in_the_window(trial: Trial) -> None:
    start_project(trial, 3000)
    saved: set[str] = set()
    while trial.goes_on:
        shown = set(trial.run([sys.executable, str(WINDOW), str(trial.project)], 0.5, endless=True))
        before, saved = saved, set(labels_of(trial.project, "A"))
        require(saved >= before | shown, "a label that was shown as saved is gone")
        require(len(saved - before - shown) <= 1, "more than the label under way was not shown")
        trial.counts["labels shown as saved"] += len(shown)


def label_by_command(trial: Trial) -> None:
    """One match, or with --bulk all of a type that have no label of their own."""
    ids, clean = start_project(trial, 1000), trial.folder / "clean"
    shutil.copy(trial.project, clean)
    seconds: dict[bool, float] = {}
    for turn in itertools.takewhile(lambda _: trial.goes_on, itertools.count()):
        bulk, name = bool(turn % 2), f"Sim {turn}"
        before = content(trial.project, "entries", "latest")
        arguments = ("label", trial.project, ids[0], "use", "--annotator", name, *["--bulk"] * bulk)
        reported = trial.run(command(PROJECT_OPENED, *arguments), seconds.get(bulk))
        made, whole = len(labels_of(trial.project, name)), len(ids) if bulk else 1
        require(made == whole or not (made or reported), f"{made} of {whole} labels were saved")
        after = content(trial.project, "entries", "latest")
        require(all(map(set.issubset, before, after)), "an earlier label is gone")
        if reported:
            seconds[bulk] = trial.seconds
        else:
            trial.counts["all saved" if made else "none saved"] += 1
        if len(after[0]) > 2 * len(ids):  # or each check would be slower than the last
            shutil.copy(clean, trial.project)


def mine(trial: Trial, *, sample: bool) -> None:
    """Kills a run, and the runs that resume it, until one ends. Then starts over."""
    (dumps := trial.folder / "dumps").mkdir()
    for number in range(8):
        lines = posts(f"f{number}-", trial.chance.randrange(1000, 3000), every=2)
        (dumps / f"{number:02}.jsonl.gz").write_bytes(gzip.compress(lines, 1))
    if not sample:  # large enough to be read in parts; for a sample, every line would be parsed
        filler = (json.dumps({"body": "Nothing to find. " * 500}) + "\n").encode() * 1000
        with (dumps / "04-large.jsonl").open("wb") as file:
            file.writelines(posts(f"large{n}-", 200) + filler for n in range(16))
    finders = ("--find", "reflexives", "--find", "it") * sample
    program = command(BATCH_RECEIVED, "mine", trial.project, dumps, "--workers", 2, *finders)

    def mined() -> tuple[list[str], set[object]]:
        if not trial.project.exists():
            return [], set()
        with actions.open_project(trial.project) as project:
            matches = list(actions.list_matches(project))
        return [match.id for match in matches], set(matches)

    trial.run(program, None)
    (order, whole), seconds = mined(), trial.seconds
    while trial.goes_on:
        trial.project.unlink()
        kills, saved, said = trial.counts["kills"], set[object](), list[str]()
        while not said:
            said = trial.run(program, 0.8 * seconds if trial.goes_on else None)
            before, (ids, saved) = saved, mined()
            require(before <= saved <= whole, "a saved match is gone, or a wrong one was added")
            if saved == whole:  # no batch may come again to start the clock
                break
        require(ids == order, "a resumed run does not end as an unbroken one does")
        trial.counts["resumed runs that ended as an unbroken one"] += trial.counts["kills"] > kills
        skipped = said and json.loads("".join(said))["bytes_skipped"]
        trial.counts["of those, skipped finished parts"] += bool(skipped)


def merge(trial: Trial) -> None:
    start_project(trial, 1200)
    with actions.open_project(trial.project) as project:
        packs = team.write_packs(project, trial.folder, ("Sim A", "Sim B", "Sim C"))
    for pack in packs:
        with actions.open_project(pack.path) as opened, opened.transaction():
            for match_id in actions.get_queue(opened, "neopronoun", pack.annotator).match_ids:
                actions.label(opened, match_id, "use", annotator=pack.annotator)
    paths, clean = [pack.path for pack in packs], trial.folder / "clean"
    shutil.copy(trial.project, clean)
    program = command(PROJECT_OPENED, "merge", trial.project, *paths)
    nothing, sent = content(trial.project), list(map(Path.read_bytes, paths))
    trial.run(program, None)
    everything, seconds = content(trial.project), trial.seconds
    require(everything != nothing, "the merge brings nothing")
    shutil.copy(clean, trial.project)
    while trial.goes_on:
        reported, found = trial.run(program, seconds), content(trial.project)
        require(found == everything or (found == nothing and not reported), "half a merge")
        require(list(map(Path.read_bytes, paths)) == sent, "a pack was changed")
        for backup in team.list_backups(trial.project):
            require(content(backup.path) == nothing, "a backup is not whole")
            backup.path.unlink()
        if reported:
            seconds = trial.seconds
        else:
            trial.counts["all saved" if found == everything else "none saved"] += 1
        if found == everything:
            shutil.copy(clean, trial.project)


WORK = {
    "Labelling in the window": (label_in_the_window, 0.175),
    "The label command": (label_by_command, 0.225),
    "Mining": (partial(mine, sample=False), 0.15),
    "Mining with a sample of it": (partial(mine, sample=True), 0.15),
    "Merging": (merge, 0.3),
}
"""Each with its share of the kills."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    total: Counter[str] = Counter()
    for name, (work, share) in WORK.items():
        with tempfile.TemporaryDirectory() as folder:
            kills = max(round(options.kills * share), 1)
            work(trial := Trial(Path(folder), kills, random.Random(f"{options.seed} {name}")))
        print(f"{name}:", "; ".join(f"{what} {n}" for what, n in trial.counts.items()), flush=True)
        total += trial.counts
    print(f"{total['kills']} kills, {total['hot journals']} with a hot journal. Nothing was lost.")


if __name__ == "__main__":
    main()
