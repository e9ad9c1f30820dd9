"""Writing packs, merging them, backing up and removing a post in a large project, on Linux.

    python benchmarks/team.py [--matches 100000] [--labels 5000]

The posts are invented. Three simulated annotators each label so many items in their packs.
"""

import argparse
import random
import resource
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from pronoun_studio import actions
from pronoun_studio.actions import team
from pronoun_studio.domain.records import NEOPRONOUN, Match, Post, Span

NAMES = ("Sim A", "Sim B", "Sim C")


@contextmanager
def timed(what: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    print(f"{what}: {wall:.2f} s ({cpu:.2f} s of CPU), peak so far {peak:.0f} MB", flush=True)


def invent(count: int) -> Iterator[Match]:
    chance, words = random.Random(0), [f"word{number}" for number in range(5000)]
    posts = (
        Post.create(f"t1_{number:07x}", " ".join(["bunself", *chance.choices(words, k=60)]), "sub")
        for number in range(count)
    )
    return (Match.create(post, NEOPRONOUN, Span(0, 7), "reflexives") for post in posts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=100_000)
    parser.add_argument("--labels", type=int, default=5000)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        actions.create_project(Path(folder, "study.pronouns")) as project,
    ):
        matches = invent(options.matches)
        with project.transaction():
            while batch := list(islice(matches, 10_000)):
                project.corpus.add(batch)
        print(f"{options.matches:,} matches, {project.path.stat().st_size / 1e6:.0f} MB")
        with timed("Write three packs"):
            packs = team.write_packs(project, folder, NAMES)
        for pack in packs:
            with actions.open_project(pack.path) as opened, opened.transaction():
                queue = actions.get_queue(opened, NEOPRONOUN, pack.annotator).match_ids
                for match_id in queue[: options.labels]:
                    actions.label(opened, match_id, "use", annotator=pack.annotator)
        paths = [pack.path for pack in packs]
        with timed("Preview their merge"):
            team.merge(project, paths, dry_run=True)
        with timed("Merge them, with the backup"):
            print(team.merge(project, paths).summary)
        with timed("Back up"):
            team.back_up(project)
        with timed("Remove a post"):
            team.remove_post(project, next(actions.list_matches(project)).id)
        with timed("Restore a backup"):
            team.restore_backup(project, 1)
        with timed("Label every match in bulk"):
            first = next(actions.list_matches(project))
            actions.label_type(project, first.id, "use", annotator=NAMES[0])
        with timed("Undo that"):
            actions.undo(project, annotator=NAMES[0])


if __name__ == "__main__":
    main()
