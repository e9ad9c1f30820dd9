"""How many words of other people's posts an export of 80 items ships, with each `--context`.

    python benchmarks/excerpts.py DATA/reddit/csv

The items are a seeded sample of the matches of “they”. Their label is a placeholder.
"""

import json
import random
import sys
import tempfile
from pathlib import Path

from pronoun_studio import actions

ITEMS = 80


def main(dump: str) -> None:
    """Print the words in the column `text`: in all, and in the longest cell."""
    with (
        tempfile.TemporaryDirectory() as folder,
        actions.create_project(Path(folder, "excerpts.pronouns")) as project,
    ):
        actions.mine(project, dump, actions.Query(task="they"))
        for match_id in random.Random(1).sample(sorted(actions.match_ids(project)), ITEMS):
            actions.label(project, match_id, "plural", annotator="Simulated")
        for context in (None, 50, 20, "sentence", 10):
            options = actions.ExportOptions(context=context, include_deleted=True, card=False)
            path = actions.export(project, Path(folder, "gold.jsonl"), options).path
            rows = [json.loads(line) for line in path.read_bytes().splitlines()]
            assert all(row["text"][row["start"] : row["end"]] == row["token"] for row in rows)
            words = [len(row["text"].split()) for row in rows]
            print(f"{context or 'whole':>8}: {sum(words):7,} words, {max(words):6,} at most")


if __name__ == "__main__":
    main(sys.argv[1])
