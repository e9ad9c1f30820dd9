"""Mining speed against json.loads plus a regex on each line, and memory as the input grows.

    python benchmarks/mining.py DUMP... [--gigabytes 1 10]
    python benchmarks/mining.py

The dumps' lines are repeated to each size asked for. At the first, the baseline reads the same
uncompressed file, and must find the same matches. Without dumps, it mines single posts of growing
length: four times the text should take four times as long.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pronoun_studio import actions
from pronoun_studio.formats.fields import layout_of
from pronoun_studio.formats.streams import Stream
from pronoun_studio.mining.search import Lexicon
from pronoun_studio.tasks.neopronoun.finders import KnownSets

RUNS = 3
LONG_POSTS = {
    "u/ names": "u/name{} met xem",
    "links": "https://a.example/{} xem",
    "names with self": "Anna{}self",
    "declarations": "xe/xem or",
    "Ey … em": "Ey said that I like em.",
    "it": "it is",
}


def write_input(dumps: list[Path], target: Path, size: float) -> None:
    blocks = []
    for dump in dumps:
        with Stream(dump) as stream:
            blocks += [block.rstrip(b"\n") + b"\n" for _, block in stream.blocks()]
    with target.open("wb") as file:
        while file.tell() < size:
            file.writelines(blocks)
        os.fsync(file.fileno())  # or the first runs would share the machine with its writing


def baseline(path: Path) -> tuple[float, set[str]]:
    """What a researcher would write. Turning its hits into matches is left out of its time."""
    searcher, known = actions.Query().searcher(Lexicon()), KnownSets(Lexicon())
    words = known.distinctive | known.before_verb
    words |= {f"{first} ?/ ?{second}" for first, second in known.pairs if first.isascii()}
    patterns = {
        "default": re.compile(rf"\Ssel(?:f|ves)\b|\b(?:{'|'.join(sorted(words))})\b", re.I),
        "reflexives": re.compile(r"\w+sel(?:f|ves)\b", re.I),
    }
    hits: dict[str, dict[str, object]] = {}
    seconds = {}
    for name, pattern in patterns.items():
        started = time.perf_counter()
        with path.open(encoding="utf-8") as lines:
            for line in lines:
                record = json.loads(line)
                text = record.get("body") or f"{record.get('title')}\n\n{record.get('selftext')}"
                if pattern.search(text):
                    hits[record["id"]] = record
        seconds[name] = time.perf_counter() - started
        print(f"json.loads + regex for {name}: {seconds[name]:.1f} s")
    posts = (layout_of(tuple(hit), actions.Columns()).post(hit) for hit in hits.values())
    # The ratio is taken against the quicker of the two, though that one looks for less.
    return min(seconds.values()), {match.id for post in posts for match in searcher.find(post)}


def product(path: Path, project: Path, workers: int) -> tuple[float, float, set[str]]:
    """The whole command, start-up and saving included: seconds, megabytes and matches.

    The memory is the largest process's peak.
    """
    project.unlink(missing_ok=True)
    started = time.perf_counter()
    # VmHWM, because the peak that wait4 reports starts from this process's own.
    code = (
        "import atexit, resource; from pronoun_studio.__main__ import main;"
        "atexit.register(lambda: print(open('/proc/self/status').read(),"
        "resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)); main()"
    )
    command = [sys.executable, "-c", code, "mine", project, path, "--workers", str(workers)]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    seconds = time.perf_counter() - started
    with actions.open_project(project) as opened:
        found = set(actions.match_ids(opened))
    own, *_, children = output.partition("VmHWM:")[2].split()
    return seconds, max(int(own), int(children)) / 1000, found


def long_posts(folder: Path) -> None:
    """Print the processor time to mine and save one post that repeats a phrase."""
    query = actions.Query(("reflexives", "known", "it"), it_sample=10**6)
    for number, (name, phrase) in enumerate(LONG_POSTS.items()):
        seconds = []
        for repeats in (10, 4000, 16_000, 64_000):  # the first loads the code
            path = folder / f"{number}-{repeats}.jsonl"
            path.write_text(json.dumps({"body": " ".join(map(phrase.format, range(repeats)))}))
            started = time.process_time()
            actions.mine(path.with_suffix(".pronouns"), path, query)
            seconds.append(f"{repeats:,} in {time.process_time() - started:.2f} s")
        print(f"{name}: {', '.join(seconds[1:])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dumps", nargs="*", type=Path)
    parser.add_argument("--gigabytes", type=float, nargs="+", default=[1, 10])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if not options.dumps:
            long_posts(Path(folder))
            return
        path, project = Path(folder, "dump.jsonl"), Path(folder, "project.pronouns")
        slow, expected = 0.0, set()
        for size in options.gigabytes:
            write_input(options.dumps, path, size * 1e9)
            gigabytes = path.stat().st_size / 1e9
            if not slow:
                seconds, expected = baseline(path)
                slow = seconds / gigabytes
            for workers in sorted({1, actions.default_workers()}):
                runs = [product(path, project, workers) for _ in range(RUNS)]
                if differing := runs[0][2] ^ expected:
                    sys.exit(f"The matches differ: {sorted(differing)}")
                seconds = statistics.median(run[0] for run in runs)
                print(
                    f"mine, {gigabytes:.2f} GB, --workers {workers}: {seconds:.2f} s, "
                    f"peak {max(run[1] for run in runs):.0f} MB, "
                    f"{slow * gigabytes / seconds:.1f} times the baseline's speed"
                )
    print(f"All found the same {len(expected)} distinct matches.")


if __name__ == "__main__":
    main()
