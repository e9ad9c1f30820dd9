"""The window, `agreement` and `export` on large projects. Needs a display and Linux or macOS.

    python benchmarks/project.py POSTS... [--matches N...] [--formats F...] [--keep FOLDER]
    python benchmarks/project.py POSTS... --against CHECKOUT [--matches N...] [--keep FOLDER]

Each match is planted in a real post from POSTS, so passages are as long as real ones. Three
simulated annotators are part of the way through their queues, and have given as many labels as
there are matches. `window.py` times the window; each run of it adds the labels that it gives.

With --against, only the launch and a key press are timed, here and in another checkout by turns.
Each side runs its own source, on a project that its own code built.
"""

import argparse
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice, zip_longest
from pathlib import Path

ANNOTATORS = ("Timer", "Second", "Third")
TASK = "neopronoun"
LAUNCHES = 5
COMPARED_LAUNCHES, COMPARED_SESSIONS = 31, 5
PREFERENCES = "[General]\ncontent-note=seen\n[models]\nsuggests=no\n"
HERE = Path(__file__).resolve().parents[1]
PROGRAM = (sys.executable, "-m", "pronoun_studio")
WINDOW = (sys.executable, Path(__file__).with_name("window.py"))
LAUNCH = (sys.executable, Path(__file__).with_name("launch.py"))


def planted(sources: list[Path], count: int) -> Iterator[object]:
    from pronoun_studio import actions
    from pronoun_studio.domain.records import Match, Post, Span
    from pronoun_studio.formats.posts import read_posts
    from pronoun_studio.formats.streams import Stream

    texts = []
    for source in sources:
        with Stream(source) as stream:
            texts += [post.text for post in read_posts(stream, actions.Columns()) if post]
    chance = random.Random(0)
    for number in range(count):
        text, token = chance.choice(texts), f"stem{int(chance.paretovariate(0.3))}self"
        at = text.find(" ", chance.randrange(len(text) + 1)) + 1
        post = Post.create(str(number), f"{text[:at]}{token} {text[at:]}", f"sub{number % 300}")
        yield Match.create(post, TASK, Span(at, at + len(token)), "reflexives")


def build(path: Path, sources: list[Path], count: int) -> None:
    """Each label gets the rows that a key press would write, but all in one transaction."""
    from pronoun_studio import actions
    from pronoun_studio.domain.ids import draw
    from pronoun_studio.domain.labels import Label
    from pronoun_studio.store.logical_clock import CLOCK_DIGITS
    from pronoun_studio.store.stored_values import encode_label

    values = [encode_label(Label(name)) for name in ("use", "mention", "not-pronoun")]
    chance, matches = random.Random(0), planted(sources, count)
    draft = path.with_suffix(".draft")
    draft.unlink(missing_ok=True)
    with actions.create_project(draft) as project:
        database = project.database
        for pragma in ("journal_mode = OFF", "foreign_keys = OFF", "cache_size = -1000000"):
            database.run(f"PRAGMA {pragma}")
        with project.transaction():
            while batch := list(islice(matches, 10_000)):
                project.corpus.add(batch)
            for name in ANNOTATORS:
                actions.add_annotator(project, name, simulated=True)
            queues = [actions.get_queue(project, TASK, name) for name in sorted(ANNOTATORS)]
            turns = zip_longest(*([(q.annotator, one) for one in q.match_ids] for q in queues))
            given = list(islice((one for turn in turns for one in turn if one), count))
            database.run_many("INSERT INTO steps VALUES (NULL, ?, 'Label', ?, 'done')", given)
            version = project.setup.guidelines_in_force()[TASK]
            stamps = (f"{clock:0{CLOCK_DIGITS}}{'0' * 14}" for clock in range(1, count + 1))

            def answer(match_id: str) -> str:
                is_careless = chance.random() < 0.1
                return chance.choice(values) if is_careless else values[int(draw(match_id) * 3)]

            database.run_many(
                "INSERT INTO entries (stamp, step, actor, cause, match, field, owner, value, "
                "independent, round, guidelines) "
                "VALUES (?1, ?2, ?3, 'do', ?4, 'label', ?3, ?5, 1, '', ?6)",
                (
                    (stamp, step, name, match_id, answer(match_id), version)
                    for step, ((name, match_id), stamp) in enumerate(
                        zip(given, stamps, strict=False), 1
                    )
                ),
            )
    draft.rename(path)


def start(*command: object, checkout: Path, stdout: int | None) -> subprocess.Popen[str]:
    own = {"PYTHONPATH": str(checkout / "src"), "PYTHONUNBUFFERED": "1"}
    return subprocess.Popen(list(map(str, command)), stdout=stdout, env=os.environ | own, text=True)


def run(*command: object, quiet: bool = True, checkout: Path = HERE) -> tuple[float, float, float]:
    """Seconds, processor seconds, and peak memory in MB."""
    started = time.perf_counter()
    child = start(*command, checkout=checkout, stdout=subprocess.DEVNULL if quiet else None)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"Failed: {command}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak


def report(name: str, *runs: tuple[float, float, float]) -> None:
    seconds, processor, peak = map(statistics.median, zip(*runs, strict=True))
    print(f"{name}: {seconds:.2f} s (processor {processor:.2f} s), peak {peak:.0f} MB", flush=True)


def time_key_press(checkout: Path, path: Path) -> tuple[float, float]:
    """The median and the 95th percentile, in milliseconds."""
    command = (sys.executable, checkout / "benchmarks" / "window.py", path)
    with start(*command, checkout=checkout, stdout=subprocess.PIPE) as child:
        line = child.stdout.readline()
        child.kill()  # the other pages come next
    if not (times := re.search(r"key press.*median (\S+) ms, p95 (\S+) ms", line)):
        sys.exit(f"Failed: {command}")
    return float(times[1]), float(times[2])


def compare(paths: dict[Path, Path]) -> None:
    """`paths` has the project of this checkout, and then that of the other."""

    def launch(checkout: Path) -> tuple[float, float, float]:
        return run(*LAUNCH, paths[checkout], checkout=checkout)

    for checkout in paths:  # not timed: it compiles the source, and may check the file
        launch(checkout)
    launches = [list(map(launch, paths)) for _ in range(COMPARED_LAUNCHES)]
    presses = [[time_key_press(*side) for side in paths.items()] for _ in range(COMPARED_SESSIONS)]
    print("| Median over the runs | Here | There | Ratio |\n| --- | --- | --- | --- |")
    for name, runs, column in (
        ("Launch to the first item painted, s", launches, 0),
        ("The same, processor time, s", launches, 1),
        ("Key press, median, ms", presses, 0),
        ("Key press, 95th percentile, ms", presses, 1),
    ):
        here, there = (statistics.median(turn[side][column] for turn in runs) for side in (0, 1))
        print(f"| {name} | {here:.2f} | {there:.2f} | {here / there:.2f} |", flush=True)


def prepare(checkout: Path, path: Path, posts: list[Path], count: int) -> Path:
    if not path.exists():  # in a child, since children inherit the peak of their parent
        script = checkout / "benchmarks" / "project.py"
        run(sys.executable, script, *posts, "--matches", count, "--build", path, checkout=checkout)
    with path.open("rb") as file:  # into the system's cache, so that no step waits for the disk
        while file.read(2**20):
            pass
    return path


def measure(path: Path, scratch: Path, formats: list[str]) -> None:
    report("first launch", run(*LAUNCH, path))
    launches = [run(*LAUNCH, path) for _ in range(LAUNCHES)]
    report(f"launch to first item painted, median of {LAUNCHES}", *launches)
    report("the whole of that window's run", run(*WINDOW, path, quiet=False))
    report("agreement", run(*PROGRAM, "agreement", path))
    for name in formats:
        with tempfile.TemporaryDirectory(dir=scratch) as out:
            command = ("export", path, Path(out, "gold"), "--format", name)
            report(f"export as {name}", run(*PROGRAM, *command))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("posts", nargs="+", type=Path)
    parser.add_argument("--matches", nargs="+", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--formats", nargs="+", default=["jsonl"], help="the exports to time")
    parser.add_argument("--keep", type=Path, help="build the projects here once, and reuse them")
    parser.add_argument("--against", type=Path, help="another checkout to compare with")
    parser.add_argument("--build", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.build:
        build(options.build, options.posts, options.matches[0])
        return
    for count in options.matches:
        # Beside the checkout: /tmp may be memory, where a save costs nothing.
        with tempfile.TemporaryDirectory(dir=options.keep or Path(__file__).parent) as folder:
            os.environ.update(XDG_CONFIG_HOME=folder, XDG_CACHE_HOME=folder, XDG_STATE_HOME=folder)
            os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed copy has its bytecode
            Path(folder, "pronoun-studio").mkdir()
            Path(folder, "pronoun-studio", "window.ini").write_text(PREFERENCES)
            kept, posts = Path(options.keep or folder), options.posts
            path = prepare(HERE, kept / f"{count}.pronouns", posts, count)
            print(
                f"\n{count:,} matches and labels, {path.stat().st_size / 1e6:,.0f} MB", flush=True
            )
            if other := options.against and options.against.resolve():
                theirs = prepare(other, kept / f"{count}-{other.name}.pronouns", posts, count)
                compare({HERE: path, other: theirs})
            else:
                measure(path, Path(folder), options.formats)


if __name__ == "__main__":
    main()
