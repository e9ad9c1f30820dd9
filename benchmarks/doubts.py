"""How many planted mistakes the model's doubts bring to the top, among QA-It's labels.

python benchmarks/doubts.py QA-IT [HEADS]

The shipped detector of “it” was trained on QA-It, so the task here is one of the user's own, which
starts from nothing. With HEADS from `it-train` on another corpus, it is the task of “it”.
"""

import random
import sys
import tempfile
from pathlib import Path
from statistics import mean

from own_task import TASK, labelled

from pronoun_studio import actions
from pronoun_studio.domain.it_labels import IT_LABELS
from pronoun_studio.domain.records import Match

ITEMS, PLANTED, SEEDS, FIRST = 400, 20, 10, (10, 20, 50)


def main() -> None:
    heads = Path(sys.argv[2]) if sys.argv[2:] else None
    task = "it" if heads else TASK
    with (
        tempfile.TemporaryDirectory() as folder,
        actions.create_project(Path(folder, "doubts.pronouns")) as project,
        actions.Models(actions.ModelOptions(heads=heads)) as models,
    ):
        actions.add_task(project, TASK, IT_LABELS)
        pairs = labelled(models, sys.argv[1])[:ITEMS]
        matches = [Match.create(match.post, task, match.span, match.finder) for match, _ in pairs]
        project.add_matches(matches)
        truth = {match.id: label for match, (_, label) in zip(matches, pairs, strict=True)}
        runs = []
        for seed in range(SEEDS):
            draw = random.Random(seed)
            wrong = {
                match_id: draw.choice([label for label in IT_LABELS if label != truth[match_id]])
                for match_id in draw.sample(list(truth), PLANTED)
            }
            with project.transaction():
                for match_id, label in (truth | wrong).items():
                    actions.label(project, match_id, label, annotator="QA-It")
            ids = actions.review_matches(
                project, actions.WorkFilter(doubted=True), models=models
            ).ids
            runs.append([len(wrong.keys() & ids[:first]) for first in FIRST])
    for first, counts in zip(FIRST, zip(*runs, strict=True), strict=True):
        print(
            f"First {first}: {mean(counts):.1f} of {PLANTED} mistakes "
            f"({min(counts)} to {max(counts)}), against {first * PLANTED / ITEMS:.1f} by chance"
        )


if __name__ == "__main__":
    main()
