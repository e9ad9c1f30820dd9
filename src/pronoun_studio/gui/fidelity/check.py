"""The tab that checks a text's pronouns against what its people have stated."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog

from pronoun_studio import actions
from pronoun_studio.actions import fidelity
from pronoun_studio.actions.fidelity.people import check_people
from pronoun_studio.domain.records import Span
from pronoun_studio.formats.small_files import read_text
from pronoun_studio.gui.dialogs.messages import model_failure
from pronoun_studio.gui.fidelity.findings import FindingsList
from pronoun_studio.gui.fidelity.styles import set_points
from pronoun_studio.gui.fidelity.text_editor import Draft
from pronoun_studio.gui.runner import Job, Lane
from pronoun_studio.gui.theme import theme
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.notices import Activity, Strip
from pronoun_studio.gui.widgets.page import Page
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.pronouns.openpronoun import read_day
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.progress import Progress

REQUEST = "a text's check"
_EXAMPLE = (
    "Robin opened the café at six, and she was already tired. She has run it alone since her "
    "business partner moved away.\n\nJules came in at seven, shaking the rain from their coat. He "
    "likes the window seat, and they always bring their own mug.\n\nRobin made the tea herself."
)
_EXAMPLE_PEOPLE = "Robin=xe/xem; Jules=they/them"
_LEGEND = "Underlined: a mismatch. Wavy: a question. Dotted: not checked."
_TYPING_MILLISECONDS = 500


class CheckTab(Page):
    wants_chains = Signal(object)

    def __init__(self, workspace: Workspace, news: Strip) -> None:
        super().__init__(workspace)
        self._points = 14.0
        self.findings: fidelity.Findings | None = None
        """Of the text as it stands, or else None."""
        self.editor, self.list = Draft(), FindingsList()
        self.people = ui.field("People in the text", hint="Sam=xe/xem; Kim, the pilot=she/they")
        self.context, self.day = ui.chooser("Context"), ui.field("Day", hint="Today")
        self._activity = Activity(self._stop)
        self._lay_out()

        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MILLISECONDS)
        self._typing.timeout.connect(self._check)
        edits = (self.editor.textChanged, self.people.textChanged, self.day.textChanged)
        for signal in (*edits, self.context.currentIndexChanged):
            signal.connect(self._outdate)
        self.list.table.row_changed.connect(self._light)
        self.list.accepted.connect(self._fix)
        self.list.skipped.connect(self._skip)
        self.list.assigned.connect(self._assign)
        theme().changed.connect(self._light)
        workspace.changed.connect(self.invalidate)
        workspace.runner.models_changed.connect(self.invalidate)

    def _lay_out(self) -> None:
        self.zoom(0)
        self.day.setMaximumWidth(120)
        self.day.setToolTip(ui.tooltip("The day that the text is about, as YYYY-MM-DD"))
        example = ui.button("E&xample", self._insert_example)
        buttons = (example, ui.button("&Open…", self._ask_for_file))
        self.tools = ui.holding(ui.row(self._activity, *buttons, grow=self._activity))
        caption, legend = ui.text("Who &is in it", "muted"), ui.ShortText("muted")
        caption.setBuddy(self.people)
        legend.setText(_LEGEND)
        chains = ui.button("Show chains", self._show_chains, "quiet")
        copy = ui.button(
            "Cop&y", lambda: QGuiApplication.clipboard().setText(self.editor.text), "quiet"
        )
        footer = ui.row(legend, chains, copy, grow=legend, spacing=0)
        found = ui.card(self.list, grow=self.list)
        middle = ui.row(ui.card(self.editor, footer, grow=self.editor), found, spacing=10)
        middle.setStretch(0, 3)
        middle.setStretch(1, 2)
        top = ui.row(caption, self.people, self.context, self.day, grow=self.people)
        self.body.setLayout(ui.column(top, middle, grow=middle, spacing=10))
        self.body.setFocusProxy(self.editor)
        self.setTabOrder(self.editor, self.list.table)
        self.show_body()

    def zoom(self, points: float) -> None:
        self._points = min(max(self._points + points, 10), 32)
        set_points(self.editor, self._points)

    def open_file(self, path: Path) -> None:
        self.workspace.runner.run(
            "a text to check", lambda job: read_text(path), self.editor.replace_all
        )

    def refresh(self) -> None:
        self._outdate()
        self._check()

    def _outdate(self) -> None:
        self.workspace.runner.forget(REQUEST)
        self.findings = None
        self.list.outdate()
        self._typing.start()

    def _check(self) -> None:
        self._typing.stop()
        text, project = self.editor.text, self.workspace.project
        try:
            people, occasion = self._who(text)
        except InputError as error:
            self._say("Who is in the text?", str(error))
            return
        if not text.strip():
            self._say("Nothing to check yet", "Paste a text, open one, or insert the example.")
            return
        if not people:
            how = "Write them above, like Sam=xe/xem. The project’s people are found by name."
            self._say("Who is in the text?", how)
            return
        knowledge, by_name = (
            actions.knowledge_of(project, people=people),
            {p.name: p for p in people},
        )
        owners = {at: by_name[n] for at, n in self.editor.assigned(text).items() if n in by_name}

        def work(job: Job) -> fidelity.Findings:
            return fidelity.check_text(
                job.models,
                text,
                people,
                occasion=occasion,
                knowledge=knowledge,
                owners=owners,
                on_progress=job.report,
                cancelled=job.cancelled,
            )

        def take(findings: fidelity.Findings) -> None:
            self.list.show_people(people, findings.notes)
            self._show_findings(findings)

        if not self.list.rows.rows:
            self.list.say("Checking…", "")
        self._activity.show_stage(Progress("Checking"))
        self.workspace.runner.run(
            REQUEST,
            work,
            take,
            failed=self._fail,
            on_progress=self._activity.show_stage,
            lane=Lane.MODELS,
        )

    def _who(self, text: str) -> tuple[list[actions.Person], actions.Occasion]:
        project = self.workspace.project
        people = actions.read_statements(self.people.text(), project=project)
        people += fidelity.people_in(text, project, besides=people)
        contexts = dict.fromkeys(context for person in people for context in person.contexts)
        ui.set_options(self.context, [("In general", ""), *((c, c) for c in contexts)])
        self.context.setVisible(bool(contexts))
        self.day.setVisible(any(e.since or e.until for person in people for e in person.entries))
        check_people(people)
        day = None if self.day.isHidden() else read_day(self.day.text())
        return people, actions.Occasion(self.context.currentData(), day)

    def _show_findings(self, findings: fidelity.Findings) -> None:
        self.findings = findings
        self.list.show_findings(findings, self.editor.skipped(findings))
        self._activity.show_stage(None)
        self._light()

    def _say(self, title: str, detail: str) -> None:
        self.findings = None
        self.list.say(title, detail)
        self.editor.setExtraSelections([])
        self._activity.show_stage(None)

    def _light(self) -> None:
        if self.findings:
            self.editor.light(self.findings, self.list.spans)

    def _fix(self, mismatches: Sequence[fidelity.Mismatch]) -> None:
        """The findings move with the text, so the next fix need not wait for the model."""
        if findings := self.findings:
            self.list.setFocus()
            self.editor.fix(findings.text, mismatches)
            self._typing.stop()
            self._show_findings(findings.accept(mismatches))

    def _skip(self, mismatch: fidelity.Mismatch) -> None:
        if self.findings:
            self.list.setFocus()
            self.editor.skip(self.findings.text, mismatch)
            self._show_findings(self.findings)

    def _assign(self, span: Span, name: str) -> None:
        if self.findings:
            self.list.setFocus()
            self.editor.assign(self.findings.text, span, name)
            self.refresh()

    def _fail(self, error: Exception) -> None:
        failure = model_failure(error)
        self._say(failure.title, failure.detail)

    def _stop(self) -> None:
        self.workspace.runner.stop_download()
        self.workspace.runner.forget(REQUEST)
        self._say("Stopped", "The check starts again with the next edit.")

    def _insert_example(self) -> None:
        self.editor.replace_all(_EXAMPLE)
        self.people.selectAll()
        self.people.insert(_EXAMPLE_PEOPLE)
        self.list.setFocus()

    def _ask_for_file(self) -> None:
        kinds = "Text (*.txt *.md);;All files (*)"
        if chosen := QFileDialog.getOpenFileName(self, "Open a text", "", kinds)[0]:
            self.open_file(Path(chosen))

    def _show_chains(self) -> None:
        if self.editor.text.strip():
            self.wants_chains.emit(actions.Document("The checked text", self.editor.text))
