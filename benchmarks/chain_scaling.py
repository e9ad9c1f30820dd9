"""How agreement, adjudication and layout grow with a document's length and a team's size.

    QT_QPA_PLATFORM=offscreen python benchmarks/chain_scaling.py

The texts are invented, with a mention at every fifth word. The annotators are simulated, and get
a tenth of the mentions wrong. Times are CPU seconds, with Python's cycle collector off.
"""

import gc
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QFont, QGuiApplication

from pronoun_studio import actions
from pronoun_studio.actions import annotating
from pronoun_studio.actions.chain_comparison import Pane, PanedText
from pronoun_studio.coref.markup import Markup
from pronoun_studio.gui.chains.layout import TextLayout


def simulated(key: str, annotator: str, words: int, chain_length: int) -> actions.Document:
    truth, errors = random.Random(key), random.Random(key + annotator)
    chains = defaultdict(list)
    for at in range(0, words, 5):
        chain = at // (20 * chain_length) * 4 + truth.randrange(4)
        error = errors.choices(["none", "missed", "chain", "span"], [27, 1, 1, 1])[0]
        if error == "chain":
            chain += errors.randrange(1, 5)
        if error != "missed":
            chains[chain].append(actions.Phrase(at, at + (error == "span")))
    sentences = [["Sam", "fed", "the", "cat", "."]] * (words // 5)
    return actions.Document.from_sentences(key, sentences, sorted(map(tuple, chains.values())))


def timed(action: Callable[[], object]) -> str:
    start = time.process_time()
    action()
    return f"{time.process_time() - start:.2f}"


def long_document(path: Path, words: int, chain_length: int) -> None:
    with actions.create_project(path) as project:
        for name in "AB":
            document = simulated("long", name, words, chain_length)
            project.gold_chains.save(document, name)
        markup = Markup.from_document(document)
        text = PanedText(document, [Pane.of_markup(markup)], frozenset())
        print(
            f"{words:,} words in {len(markup.entities):,} chains:",
            f"agreement {timed(lambda: annotating.chain_agreement(project))},",
            f"differences {timed(lambda: annotating.review_chains(project, 'long', viewer='C'))},",
            f"layout {timed(lambda: TextLayout(text, QFont(), 700))}",
        )


def large_team(path: Path) -> None:
    with actions.create_project(path) as project, project.transaction():
        for key in "abcde":
            for name in map("Sim {:02}".format, range(50)):
                project.gold_chains.save(simulated(key, name, 500, 3), name)
        seconds = timed(lambda: annotating.chain_agreement(project))
        print(f"50 annotators on 5 documents of 500 words: agreement {seconds}")


def main() -> None:
    QGuiApplication([])
    gc.disable()
    with tempfile.TemporaryDirectory() as folder:
        for words in (500, 10_000, 40_000):  # the first line includes loading SciPy
            for chain_length in (3, words):
                long_document(Path(folder, f"{words}-{chain_length}.pronouns"), words, chain_length)
        large_team(Path(folder, "team.pronouns"))


if __name__ == "__main__":
    main()
