"""How soon a task with no suggester of its own learns, with QA-It's labels posing as a user's.

python benchmarks/own_task.py QA-IT
"""

import random
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean

from pronoun_studio import actions
from pronoun_studio.domain.it_labels import IT_LABELS
from pronoun_studio.domain.records import Match, Post

TASK, TESTED, SIZES, SEEDS = "own", 400, (10, 20, 50, 100, 200, 400), 5


def labelled(models: actions.Models, source: str) -> list[tuple[Match, str]]:
    """One match of each text, so that no text is both taught and tested."""
    pairs = []
    for number, text in enumerate(actions.read_it_gold(models, source)):
        place, label = next(iter(text.labels.items()))
        post = Post.create(str(number), text.document.text)
        pairs.append((Match.create(post, TASK, text.document.spans[place], "words"), label))
    return random.Random(1).sample(pairs, TESTED + max(SIZES))


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        actions.create_project(Path(folder, "own.pronouns")) as project,
        actions.Models() as models,
    ):
        actions.add_task(project, TASK, IT_LABELS)
        pairs = labelled(models, sys.argv[1])
        project.add_matches([match for match, _ in pairs])
        truth = {match.id: label for match, label in pairs[:TESTED]}
        scores: dict[int, list[tuple[bool, float]]] = {size: [] for size in SIZES}
        for seed in range(SEEDS):
            taught = random.Random(seed).sample(pairs[TESTED:], max(SIZES))
            for count, (match, label) in enumerate(taught, 1):
                actions.label(project, match.id, label, annotator="QA-It")
                if count in scores:
                    actions.update_suggestions(project, models, TASK)
                    for each in actions.get_suggestions(project, TASK, list(truth)):
                        is_right = each.label.label == truth[each.match_id]
                        scores[count].append((is_right, each.confidence))
            while actions.undo(project, annotator="QA-It"):
                pass
    print(f"The commonest label: {max(Counter(truth.values()).values()) / TESTED:.0%}")
    for size, rows in scores.items():
        right, sure = (mean(column) for column in zip(*rows, strict=True))
        print(f"{size} labels: {right:.0%} right, at a mean confidence of {sure:.0%}")


if __name__ == "__main__":
    main()
