"""How long an edit of chains takes, from the key to the saved and painted result.

    QT_QPA_PLATFORM=offscreen python benchmarks/chain_editing.py FOLDER_OF_DOCUMENTS_WITH_CHAINS

The documents are joined to reach each length. Times are the process's CPU time, then wall time.
"""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from pronoun_studio import actions
from pronoun_studio.actions import annotating
from pronoun_studio.gui.app import create_application
from pronoun_studio.gui.window import MainWindow

LENGTHS, EDITS = (2_000, 20_000), 30


def joined(documents: list[actions.Document], words: int) -> actions.Document:
    sentences: list[tuple[str, ...]] = []
    chains, at = [], 0
    for document in documents:
        sentences += document.sentences or ()
        for chain in document.chains or ():
            chains.append(tuple(actions.Phrase(first + at, last + at) for first, last in chain))
        if (at := at + len(document.words)) >= words:
            break
    return actions.Document.from_sentences("joined", sentences, chains)


def timed(action: Callable[[], object]) -> str:
    times = []
    for _ in range(EDITS):
        cpu, wall = time.process_time(), time.perf_counter()
        action()
        times.append((time.process_time() - cpu, time.perf_counter() - wall))
    cpu, wall = (1000 * statistics.median(column) for column in zip(*times, strict=True))
    return f"{cpu:.0f} ms ({wall:.0f} ms)"


def measure(path: Path, document: actions.Document) -> None:
    with actions.create_project(path) as project:
        for name, skipped in (("A", 7), ("B", 11)):
            actions.add_annotator(project, name, simulated=True)
            chains = [[p for p in chain if p.first % skipped] for chain in document.chains or ()]
            thinned = actions.Document.from_sentences(
                document.key, document.sentences or (), map(tuple, filter(None, chains))
            )
            project.gold_chains.save(thinned, name)
        editor = annotating.edit_chains(project, "joined", annotator="A")
        mentions = len(editor.annotation.marking.entity_of)
    window = MainWindow()
    window.preferences.set("content-note", "seen")
    window.resize(1280, 690)
    window.show()
    window.open_project(path, "A")
    assert window.studio
    page = window.studio.chains
    page.turn_to(page.annotate)
    window.studio.show_page("Chains")
    QTest.qWaitForWindowActive(window)

    def press(*keys: str) -> None:
        for key in keys:
            QTest.keySequence(window.windowHandle(), key)
        QApplication.processEvents()

    size = path.stat().st_size
    press("Right")
    move, edit = timed(lambda: press("Right")), timed(lambda: press("Right", "0"))
    growth = (path.stat().st_size - size) / EDITS / 1000
    page.turn_to(page.adjudicate)
    press()
    print(
        f"{len(document.words):,} words, {mentions:,} mentions: move {move}, edit {edit}, "
        f"decision {timed(lambda: press('1'))}; an edit adds {growth:.1f} kB"
    )
    window.close()


def main() -> None:
    documents = actions.read_chains(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = folder
        create_application()
        for words in LENGTHS:
            measure(Path(folder) / f"{words}.pronouns", joined(documents, words))


if __name__ == "__main__":
    main()
