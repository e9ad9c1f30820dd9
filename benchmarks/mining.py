"""Mining speed against a plain loop with one regex, and memory as the input grows.

    python benchmarks/mining.py DUMP... [--gigabytes 1 10] [--zstd] [--options]
    python benchmarks/mining.py POSTS.csv... --threads --gigabytes 0.2
    python benchmarks/mining.py

The dumps' lines are repeated to each size asked for, and with --zstd compressed. With --threads,
the posts are drawn into a table with a thread of 30 to 200 kB in each row. At the first size, the
plain loops read the same file, and must find the same matches. Without input, it mines single
posts of growing length: four times the text should take four times as long.
"""

import argparse
import csv
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from pronoun_studio import actions
from pronoun_studio.formats.fields import layout_of
from pronoun_studio.formats.posts import read_posts
from pronoun_studio.formats.streams import Stream, zstd
from pronoun_studio.mining.search import Lexicon
from pronoun_studio.tasks.neopronoun.vocabulary import Vocabulary

RUNS = 3
UNCOUNTED = (
    "from pronoun_studio.mining import counting as c; c.SAMPLED_ENDINGS[:] = ['nowhere to be']; "
    "c.PostSample.with_sample = lambda _, block, offset, starts: starts; "
    "c.PostSample.weight = lambda *_: 0;"
)
VARIANTS = {
    "as it is": ("", ()),
    "with the counting taken out": (UNCOUNTED, ()),
    "with --context": ("", ("--context",)),
    "for a rare word": ("", ("--task", "they", "--words", "themself")),
    "for a rare pattern": ("", ("--task", "they", "--pattern", r"\bthei?rsel(f|ves)\b")),
    "for a sample of they": ("", ("--task", "they", "--words", "they,them", "--sample", "1000")),
    "with --exact-counts": ("", ("--exact-counts",)),
}
"""Code to run first, and options."""
LONG_POSTS = {
    "u/ names": "u/name{} met xem",
    "links": "https://a.example/{} xem",
    "names with self": "Anna{}self",
    "declarations": "xe/xem or",
    "Ey … em": "Ey said that I like em.",
    "it": "it is",
}


def write_dump(dumps: list[Path], target: Path, size: float) -> None:
    blocks = []
    for dump in dumps:
        with Stream(dump) as stream:
            blocks += [block.rstrip(b"\n") + b"\n" for block in stream.blocks()]
    # zstd's usual window is too short to see the repeats, which would make it unduly quick.
    with zstd.open(target, "wb") if target.suffix == ".zst" else target.open("wb") as file:
        while file.tell() < size:
            file.writelines(blocks)


def write_threads(tables: list[Path], target: Path, size: float) -> None:
    texts, chance = [], random.Random(1)
    for table in tables:
        with Stream(table) as stream:
            texts += [post.text for post in read_posts(stream, actions.Columns()) if post]
    with target.open("w", encoding="utf-8", newline="") as file:
        (writer := csv.writer(file)).writerow(["id", "title", "comments"])
        while file.tell() < size:
            comments, length = "", chance.randint(30_000, 200_000)
            while len(comments) < length:
                comments += chance.choice(texts) + "\n"
            writer.writerow([f"t{file.tell():x}", "A thread", comments])


def records(path: Path) -> Iterator[tuple[dict[str, str], str]]:
    """Each with its text, as a researcher's own script would read them."""
    with (zstd.open if path.suffix == ".zst" else open)(path, "rt", encoding="utf-8") as lines:
        if path.suffix == ".csv":
            yield from ((row, row["comments"]) for row in csv.DictReader(lines))
        for record in map(json.loads, lines):
            yield record, record.get("body") or f"{record.get('title')}\n\n{record.get('selftext')}"


def plain_loops(path: Path) -> tuple[dict[str, float], set[str]]:
    """Each loop's processor time, and the matches. Turning hits into those is not timed."""
    searcher, known = actions.Query().searcher(Lexicon()), Vocabulary(Lexicon())
    words = known.distinctive | known.uncommon
    words |= {f"(?:{'|'.join(a)}) ?/ ?(?:{'|'.join(b)})" for a, b in known.pairs if a and b}
    patterns = {
        "the same forms": re.compile(rf"\Ssel(?:f|ves)\b|\b(?:{'|'.join(sorted(words))})\b", re.I),
        "reflexives only": re.compile(r"\w+sel(?:f|ves)\b", re.I),
    }
    hits, seconds = {}, {}
    for name, pattern in patterns.items():
        started = time.process_time()
        hits |= {record["id"]: record for record, text in records(path) if pattern.findall(text)}
        seconds[name] = time.process_time() - started
        print(f"The plain loop for {name}: {seconds[name]:.1f} s")
    posts = (layout_of(tuple(hit), actions.Columns()).post(hit) for hit in hits.values())
    return seconds, {match.id for post in posts for match in searcher.find(post)}


def product(
    path: Path, project: Path, workers: int, variant: str = "as it is"
) -> tuple[float, float, float, set[str]]:
    """The whole command, start-up and saving included: seconds, processor time, MB and matches.

    The memory is the largest process's peak.
    """
    project.unlink(missing_ok=True)
    started, used = time.perf_counter(), sum(os.times()[2:4])
    # VmHWM, because the peak that wait4 reports starts from this process's own.
    code = (
        "import atexit, resource; from pronoun_studio.__main__ import main;"
        "atexit.register(lambda: print(open('/proc/self/status').read(),"
        "resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)); main()"
    )
    first, options = VARIANTS[variant]
    command = [sys.executable, "-c", first + code, "mine", project, path, *options]
    command += ["--workers", str(workers)]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    seconds, used = time.perf_counter() - started, sum(os.times()[2:4]) - used
    with actions.open_project(project) as opened:
        found = set(actions.match_ids(opened))
    own, *_, children = output.partition("VmHWM:")[2].split()
    return seconds, used, max(int(own), int(children)) / 1000, found


def compare_options(path: Path, project: Path) -> None:
    """Print each variant's processor time. They take turns, since a machine's speed drifts."""
    rounds = [[product(path, project, 1, name)[1] for name in VARIANTS] for _ in range(RUNS)]
    for name, seconds in zip(VARIANTS, zip(*rounds, strict=True), strict=True):
        print(f"mine, {name}: {statistics.median(seconds):.2f} s")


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
    parser.add_argument("--zstd", dest="suffix", action="store_const", const=".zst")
    parser.add_argument("--threads", dest="suffix", action="store_const", const=".csv")
    parser.add_argument("--options", action="store_true", help="time options, and no plain loop")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if not options.dumps:
            long_posts(Path(folder))
            return
        path, project = Path(folder, f"posts{options.suffix or '.jsonl'}"), Path(folder, "project")
        for size in options.gigabytes:
            (write_threads if path.suffix == ".csv" else write_dump)(
                options.dumps, path, size * 1e9
            )
            os.sync()  # or the first runs would share the machine with its writing
            if options.options:
                compare_options(path, project)
                continue
            is_first = size == options.gigabytes[0]
            loops, expected = plain_loops(path) if is_first else ({}, None)
            for workers in sorted({1, 1 if options.suffix else actions.default_workers()}):
                runs = [product(path, project, workers) for _ in range(RUNS)]
                if expected is not None and (differing := runs[0][3] ^ expected):
                    sys.exit(f"The matches differ: {sorted(differing)}")
                seconds, used = (statistics.median(run[at] for run in runs) for at in (0, 1))
                print(
                    f"mine, {size} GB, --workers {workers}: {len(runs[0][3]):,} matches in "
                    f"{seconds:.2f} s, processor {used:.2f} s, {max(r[2] for r in runs):.0f} MB"
                )
                for name, slow in loops.items():
                    print(f"  {slow / used:.1f} times as fast as the loop for {name}")


if __name__ == "__main__":
    main()
