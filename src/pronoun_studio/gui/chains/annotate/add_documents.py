"""Adds documents to annotate: typed, from a file, or the post of a mined match."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from pronoun_studio import actions
from pronoun_studio.actions import annotating
from pronoun_studio.actions.annotating.texts import check_lengths, texts_in
from pronoun_studio.domain.text import storable
from pronoun_studio.gui.chains.pick_match import MatchDialog
from pronoun_studio.gui.chains.source import CHAIN_FILES
from pronoun_studio.gui.chains.tab import ChainTab
from pronoun_studio.gui.dialogs.form import FormDialog, add_row, text_box, typed_text
from pronoun_studio.gui.runner import Job, Lane
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.runtime import installation
from pronoun_studio.runtime.errors import LibrariesMissingError
from pronoun_studio.runtime.progress import Progress

_SPLITTING = "texts to annotate"


class DocumentAdder(QObject):
    """Reads, splits and saves new documents in the background, and then emits `added`."""

    started = Signal()
    """The model process is needed, and a download may be holding the one line to it."""
    added = Signal(list)
    failed = Signal(object)

    def __init__(self, tab: ChainTab, on_progress: Callable[[Progress | None], object]) -> None:
        super().__init__(tab)
        self._tab, self._workspace, self._on_progress = tab, tab.workspace, on_progress
        self.waiting: list[actions.Document] = []
        """To be split into words. A newer request replaces the last, so it takes them all."""

    def ask_for_text(self) -> None:
        """Open a dialog to type or paste a text."""
        try:
            installation.require("Splitting a new text into words")  # before it is typed
        except LibrariesMissingError as error:
            self.failed.emit(error)
        else:
            _TextDialog(self._tab, lambda document: self.add([document])).open()

    def ask_for_files(self) -> None:
        """Open a dialog to choose files."""
        if chosen := QFileDialog.getOpenFileNames(self._tab, "Add texts", "", CHAIN_FILES)[0]:
            self.add_files(list(map(Path, chosen)))

    def ask_for_match(self) -> None:
        """Open a dialog to choose a mined match, and add its post."""

        def add(match_id: str) -> None:
            self.add([annotating.match_document(self._workspace.project, match_id)])

        MatchDialog(self._tab, self._workspace, add).open()

    def add_files(self, paths: list[Path]) -> None:
        """Add every document in these files."""

        def read(job: Job) -> list[actions.Document]:
            return [document for path in paths for document in texts_in(path, job.project)]

        self._workspace.runner.run(f"annotate {paths}", read, self.add)

    def add(self, documents: list[actions.Document]) -> None:
        """Add documents. The model process splits them into words if need be, with no model."""
        self.waiting = documents = [*self.waiting, *documents]
        if all(document.sentences is not None for document in documents):
            self._keep(documents)
            return
        self.started.emit()
        self._on_progress(Progress("Splitting"))
        self._workspace.runner.run(
            _SPLITTING,
            lambda job: annotating.ready_for_annotation(
                documents, models=job.models, cancelled=job.cancelled
            ),
            self._keep,
            failed=self._fail,
            on_progress=self._on_progress,
            lane=Lane.MODELS,
        )

    def stop(self) -> None:
        """Give up the documents that are still being split."""
        self._workspace.runner.forget(_SPLITTING)
        self.waiting = []
        self._on_progress(None)

    def _keep(self, documents: list[actions.Document]) -> None:
        self.stop()
        self._workspace.runner.run(
            f"keep {id(documents)}",
            lambda job: annotating.add_chain_texts(job.project, documents),
            self.added.emit,
            failed=self._fail,
        )

    def _fail(self, error: Exception) -> None:
        self.stop()
        self.failed.emit(error)


class _TextDialog(FormDialog):
    def __init__(self, parent: QWidget, then: Callable[[actions.Document], object]) -> None:
        super().__init__(parent, "Add a text", "&Add")
        self._then = then
        self.text = text_box("Text", hint="Type or paste it here. It cannot be changed later.")
        self.title = ui.field("Title", hint="By default, its first words")
        self.title.setMaxLength(120)
        self.text.setMinimumSize(560, 260)
        add_row(self.form, "Te&xt", self.text)
        add_row(self.form, "T&itle", self.title)
        self.text.setFocus()

    def submit(self) -> bool:
        document = actions.Document(storable(self.title.text()).strip(), typed_text(self.text))
        check_lengths([document])
        self._then(document)
        return True
