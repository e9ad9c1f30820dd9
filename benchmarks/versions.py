"""What it costs to join the versions of posts.

    python benchmarks/versions.py [--posts 100000]

The posts are invented. Each is mined, labelled by a simulated annotator, and then mined again as
an edit with a prefixed id. A long thread is also scraped 30 times as it grows.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pronoun_studio import actions
from pronoun_studio.actions import team

SCRAPES, COMMENTS_A_SCRAPE = 30, 100


@contextmanager
def timed(what: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    print(f"{what}: {time.perf_counter() - started:.1f} s")


def write(path: Path, records: Iterable[dict[str, object]]) -> Path:
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def sentence(number: int) -> str:
    return f"On day {number} my friend taught xemself to knit, and made {number % 97} hats."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=100_000)
    posts = range(parser.parse_args().posts)
    with tempfile.TemporaryDirectory() as name, actions.create_project(f"{name}/a") as project:
        folder = Path(name)
        old = write(folder / "old", ({"id": f"k{n:x}zzz", "body": sentence(n)} for n in posts))
        edits = ({"id": f"t1_k{n:x}zzz", "body": f"Edit: {sentence(n)}"} for n in posts)
        new = write(folder / "new", edits)
        with timed("Mine the posts"):
            actions.mine(project, old)
        actions.label_type(project, actions.match_ids(project)[0], "use", annotator="Sim A")
        pack = team.write_pack(project, "Sim A", folder / "pack")
        with timed("Mine their edits"):
            assert actions.mine(project, new).matches == 0
        with actions.open_project(pack.path) as away:
            actions.label(away, actions.match_ids(away)[0], "mention", annotator="Sim A")
        with timed("Merge a pack"):
            team.merge(project, pack.path)
        with timed("Export with splits"):
            options = actions.ExportOptions(splits=(80, 10, 10))
            assert actions.export(project, folder / "gold.jsonl", options).items == len(posts)
        sizes = range(COMMENTS_A_SCRAPE, (SCRAPES + 1) * COMMENTS_A_SCRAPE, COMMENTS_A_SCRAPE)
        scrapes = ({"id": "t3_thread", "comments": list(map(sentence, range(n)))} for n in sizes)
        thread = write(folder / "thread", scrapes)
        with timed(f"Mine {SCRAPES} scrapes of a thread of {sizes[-1]:,} comments"):
            assert actions.mine(folder / "b", thread).matches == sizes[-1]


if __name__ == "__main__":
    main()
