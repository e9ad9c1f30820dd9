"""The Label page: one passage at a time, one key for each label."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QHideEvent, QShowEvent

from pronoun_studio import actions
from pronoun_studio.actions.checks import practice_answer, practice_score
from pronoun_studio.actions.gold import outcomes_of
from pronoun_studio.actions.labelling import is_lead, is_outsider
from pronoun_studio.actions.queue_position import QueuePosition
from pronoun_studio.domain.labels import Label, Step
from pronoun_studio.domain.records import Match, Span
from pronoun_studio.domain.suggestions import RANDOM
from pronoun_studio.gui.label.advice import Advice
from pronoun_studio.gui.label.bulk import BulkDialog
from pronoun_studio.gui.label.clock import ActiveClock
from pronoun_studio.gui.label.ending import show_ending
from pronoun_studio.gui.label.news import News
from pronoun_studio.gui.label.view import LabelView
from pronoun_studio.gui.runner import Job
from pronoun_studio.gui.widgets.basics import shortcut
from pronoun_studio.gui.widgets.page import Page
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.tasks import shown_span

_START, _QUEUE = "the start of the queue", "queue"
_WHY_A_NAME = "Labels are kept by name, and annotators never see each other’s."
# A figure that moved with every label would tell the annotator what the others chose.
_KAPPA_EVERY_LABELS = 10
_KAPPA_SHARE_OF_TIME = 0.02


class LabelPage(Page):
    """Takes an annotator through their queue, and saves each key press at once."""

    wants_set = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        if workspace.annotator and not is_lead(workspace.project, workspace.annotator):
            self._read_start()  # while the widgets are being built
        self.view = view = LabelView(self.body)
        view.context.look_up = lambda match: actions.get_context(workspace.project, match)
        self.advice = Advice(workspace, view)
        self._news = News(self, workspace, view.news)
        self.place: QueuePosition | None = None
        self.match: Match | None = None
        self._work = actions.Work()
        self._owner = ""
        """Whose work is on screen. A note is theirs even just after a switch of annotator."""
        self._wanted: str | None = None
        self._opened: str | None = None
        """The match that was last opened from another page."""
        self._is_verdict = False
        """Whether a choice on the match on screen is a verdict, and not a label."""
        self._clock = ActiveClock()
        self._steps = 0
        self._touched: list[str] = []
        """The matches worked on since the queue was asked for."""
        self._kappa_due = (0, 0.0)
        self._on_picked: Callable[..., Step] = actions.fix_span

        self._back = view.add_tool("Left", "Back", self.back)
        view.add_tool("Right", "Skip", self.forward)
        view.add_tool("N", "Note", self._edit_note)
        self._hostile = view.add_tool("H", "Hostile", self._toggle_hostile)
        self._hostile.setCheckable(True)
        view.add_tool("X", "Fix span", lambda: self._pick("Fix the span", actions.fix_span))
        view.add_tool("M", "Add match", lambda: self._pick("Add the match", actions.add_match))
        view.add_tool("B", "Bulk label", self._ask_bulk)
        view.add_tool("P", "Make set", self._make_set)
        shortcut(self.body, "Space", view.passage.toggle_whole)
        shortcut(self.empty, "Left", self.back)
        shortcut(view.note, "Escape", self._discard_note)
        view.note.returnPressed.connect(view.passage.setFocus)
        view.note.editingFinished.connect(self.save_note)
        view.keypad.chosen.connect(self._label)
        view.keypad.details_changed.connect(self._amend)
        self.advice.accepted.connect(self._accept)
        self.advice.reordered.connect(self.invalidate)
        view.passage.picked.connect(self._picked)
        view.feedback.next.clicked.connect(self.forward)
        workspace.changed_outside.connect(self.invalidate)
        if owner := actions.pack_owner(workspace.project):
            self._news.announce(owner)

    def show_briefing(self) -> None:
        """Open the annotator's news: their round, new guidelines, and where they were overruled."""
        if self.workspace.annotator:
            self._news.open(self.workspace.annotator)
        else:
            self.wants_annotator.emit()

    def open_match(self, match_id: str) -> None:
        """Go to a match, even one outside the queue."""
        self.save_note()
        self._opened = match_id
        if self.place:
            self.place.go_to(match_id)
            self._show_current()
        else:
            self._wanted = match_id

    def follow(self, step: Step) -> None:
        """Show the match that an undo or redo changed."""
        self._count(step)
        if step.count > 1:
            self.start_over()
        self.open_match(step.match_id)

    def refresh(self) -> None:
        """Read the queue again in the background."""
        if not self.workspace.annotator:
            self.show_no_annotator(_WHY_A_NAME)
            return
        self.advice.read_settings()
        self.view.timing.setVisible(actions.get_settings(self.workspace.project).record_time)
        if is_lead(self.workspace.project, self.workspace.annotator):
            for key in (_START, _QUEUE):
                self.workspace.runner.forget(key)
            self._take_place(QueuePosition.empty(self.workspace.annotator))
        elif self.place or self.advice.order != RANDOM:
            self._read_queue()
        elif not self.workspace.runner.is_running(_START):
            self._read_start()

    def _read_start(self) -> None:
        """The first matches are found several times sooner than the whole queue."""
        runner, task, name = self.workspace.runner, self.workspace.task, self.workspace.annotator

        def show(start: QueuePosition) -> None:
            if start.current and self.advice.order == RANDOM:
                self._take_place(start)
                self.repaint()  # before the next read competes for the interpreter
            self._read_queue()

        runner.forget(_QUEUE)
        runner.run(_START, lambda job: QueuePosition.preview(job.project, task, name), show)

    def _read_queue(self) -> None:
        runner, task, name = self.workspace.runner, self.workspace.task, self.workspace.annotator
        order, self._touched = self.advice.order, []

        def read(job: Job) -> QueuePosition:
            return QueuePosition(actions.get_queue(job.project, task, name, order))

        runner.forget(_START)
        runner.run(_QUEUE, read, self._take_place)

    def _count(self, step: Step) -> None:
        self._steps += 1
        self._touched.append(step.match_id)

    def showEvent(self, event: QShowEvent) -> None:
        """Go on timing."""
        self._clock.set_running(True)
        super().showEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        """Time spent in another window is not time at work."""
        if event.type() == QEvent.Type.ActivationChange:
            self._clock.set_running(self.isVisible() and self.isActiveWindow())
        super().changeEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        """Save the note, and let the clock and the suggestions rest."""
        self.save_note()
        self._clock.set_running(False)
        if not event.spontaneous():
            self.advice.rest()
            self.invalidate()  # verdicts given elsewhere shorten the queue

    def start_over(self) -> None:
        """Forget the queue and the match on screen."""
        self.save_note()
        for key in (_START, _QUEUE):
            self.workspace.runner.forget(key)
        self.place = self.match = self._wanted = None
        self._kappa_due = (0, 0.0)
        self.view.kappa.clear()
        self.advice.start_over()
        self.show_nothing()
        super().start_over()

    def _take_place(self, fresh: QueuePosition) -> None:
        """Take a fresh queue without moving from the match on screen."""
        on_screen, project = self.match, self.workspace.project
        self.place = fresh
        move_to = self.place.go_to if self.advice.order == RANDOM else self.place.stay_on
        # Labelling goes on while a long queue is being read.
        for match in actions.get_matches(project, [*dict.fromkeys(self._touched)]):
            work = actions.get_work(project, match, fresh.annotator)
            if is_done := work.label or work.skipped:
                move_to(match.id)
            self.place.record(match.id, work)
            if is_done:
                self.place.advance()
        if target := self._wanted or (on_screen and on_screen.id):
            move_to(target)
        self.advice.take_queue(self.place)
        self._wanted = None
        scheme_changed = self.view.show_scheme(self.workspace.scheme)
        if on_screen and on_screen == self._read_current() and not scheme_changed:
            self._show_place()
            self.advice.show_match(on_screen, self.place)
        else:
            self._show_current()
        if fresh.is_whole:
            self._measure_kappa()

    def _read_current(self) -> Match | None:
        while self.place and self.place.current:
            for match in actions.get_matches(self.workspace.project, [self.place.current]):
                return match
            self.place.drop_current()  # its addition was undone
        return None

    def _show_current(self) -> None:
        self.match = self._read_current()
        self._clock.reset()
        if self.place:
            self.advice.show_match(self.match, self.place)
        if self.match:
            settings = actions.get_settings(self.workspace.project)
            self.view.show_match(self.match, shown_span(settings, self.match))
            self._show_work()
            self.view.keypad.show_label(self._work.label)
            self.show_body()
        elif self.place:
            show_ending(self, self.place, self._reopen_skipped)

    def _show_work(self) -> None:
        if self.match and self.place:
            self._owner = self.workspace.annotator
            self._work = actions.get_work(self.workspace.project, self.match, self._owner)
            self.place.record(self.match.id, self._work)
            self._is_verdict = self._corrects(self.match)
            self.view.show_work(self._work, is_verdict=self._is_verdict)
            self._hostile.setChecked(self._work.hostile)
            self._show_feedback(self.match)
            self._show_place()

    def _corrects(self, match: Match) -> bool:
        """Someone from outside the team who goes to a labelled match has come to correct it."""
        project = self.workspace.project
        if match.id != self._opened or not is_outsider(project, self._owner):
            return False
        outcome = outcomes_of(project, match.task, [match.id])[match.id]
        return outcome.is_labelled or is_lead(project, self._owner)

    def _show_feedback(self, match: Match) -> None:
        project = self.workspace.project
        known = None if self._is_verdict else practice_answer(project, match)
        self.advice.make_way(is_practice=known is not None)
        if known:
            score = practice_score(project, match.task, self._owner)
            self.view.feedback.show_answer(known, self._work.label, score)
        else:
            self.view.feedback.hide()

    def _show_place(self) -> None:
        if self.place:
            self.view.show_place(self.place)
            self._back.setEnabled(not self.place.is_first)

    def _reopen_skipped(self) -> None:
        if self.place:
            self.place.reopen_skipped()
            self._show_current()

    def _do(
        self, action: Callable[..., Step], *values: object, matches: int = 1, **options: object
    ) -> Step | None:
        """Apply an action to the match on screen, and show what is then on disk."""
        if not (match := self.match):
            return None

        def act(project: actions.Project) -> Step:
            with project.transaction():
                if self._is_verdict:  # so that a note or a fixed span gives a lead no share
                    actions.add_annotator(project, self._owner, share=False)
                return action(project, match.id, *values, annotator=self._owner, **options)

        step = self.workspace.do(lambda: self.workspace.save(act, matches))
        if step:
            self._count(step)
            self._show_work()
        return step

    def _save_label(
        self, label: Label, action: Callable[..., Step] = actions.label, **more: Any
    ) -> bool:
        more |= {"attributes": label.attributes, "suggested": self.advice.is_shown}
        return self.save_note() and bool(self._do(action, label.label, **more))

    def _accept(self, suggested: Label) -> None:
        """An attribute that the annotator has toggled counts before the model's."""
        own = self.view.keypad.judgement(suggested.label)
        self._label(Label(own.label, {**suggested.attributes, **own.attributes}))

    def _label(self, label: Label) -> None:
        if self._is_verdict:
            self._settle(label)
            return
        is_first = not self._work.label
        expected = self.advice.expected() if is_first and not self._work.asked else None
        is_saved = self._save_label(label, suggestion=expected, seconds=self._clock.seconds)
        if not (is_saved and self.place):
            return
        if is_first and self.view.feedback.isVisible():  # it stays until it has been read
            self._clock.reset()
            return
        self.place.advance()
        self.advice.schedule.count_label(is_last=self.place.current is None)
        self._show_current()
        self._measure_kappa()

    def _settle(self, label: Label) -> None:
        workspace, match = self.workspace, self.match
        if match and self.save_note():
            save = partial(actions.adjudicate, workspace.project, match.id, label.label)
            if workspace.do(lambda: save(adjudicator=self._owner, attributes=label.attributes)):
                self.wants_page.emit("Corpus")
                self.start_over()

    def _amend(self) -> None:
        """An attribute that is changed on a labelled match is saved at once."""
        if (saved := self._work.label) and not saved.bulk:
            amended = self.view.keypad.judgement(saved.label)
            if amended.attributes != saved.attributes:
                self._save_label(amended)

    def back(self) -> None:
        """Go to the match before."""
        if self.save_note() and self.place:
            self.place.step(-1)
            self._show_current()

    def forward(self) -> None:
        """Go to the next match. One that is still open is marked as skipped."""
        if not (self.save_note() and self.place and self.match):
            return
        if (
            self._is_verdict
            or self._work.label
            or (self._work.skipped and not self.place.is_open(self.match.id))
        ):
            self.place.step(1)
        elif self._do(actions.skip):
            self.place.advance()
        self._show_current()

    def _toggle_hostile(self) -> None:
        if not (self.save_note() and self._do(actions.flag_hostile, not self._work.hostile)):
            self._hostile.setChecked(self._work.hostile)

    def _edit_note(self) -> None:
        self.view.note.show()
        self.view.note.setFocus()

    def save_note(self) -> bool:
        """Save a typed note. False if that fails, and the note then stays in its field."""
        note = self.view.note
        if not (self.match and note.isModified()):
            return True
        note.setModified(False)  # the error box takes the focus, which would come back here
        is_same = note.text().strip() == self._work.note
        saved = is_same or bool(self._do(actions.set_note, note.text()))
        note.setModified(not saved)
        return saved

    def _discard_note(self) -> None:
        self.view.note.setText(self._work.note)
        self.view.passage.setFocus()
        self._show_work()

    def _pick(self, verb: str, action: Callable[..., Step]) -> None:
        if self.save_note():
            self._on_picked = action
            self.view.show_picking(verb)
            self.view.passage.start_picking()

    def _picked(self, span: Span | None) -> None:
        self.view.show_picking(None)
        if not (span and (match := self.match)):
            return
        only_spaces_added = match.post.text[span.start : span.end].strip() == match.token
        if self._on_picked is actions.fix_span and span.overlaps(match.span) and only_spaces_added:
            return
        if step := self._do(self._on_picked, *span):
            self.open_match(step.match_id)

    def _make_set(self) -> None:
        if self.match and self.save_note():
            self.wants_set.emit(self.match.id)

    def _ask_bulk(self) -> None:
        if self.match and self.save_note():
            count = actions.count_bulk_targets(self.workspace.project, self.match, self._owner)
            judge, then = self.view.keypad.judgement, partial(self._label_type, count)
            BulkDialog(self, self.workspace.scheme, self.match.type, count, judge, then).open()

    def _label_type(self, count: int, label: Label) -> None:
        if self._save_label(label, actions.label_type, matches=count):
            self.start_over()

    def _measure_kappa(self) -> None:
        (steps, moment), task, started = self._kappa_due, self.workspace.task, time.monotonic()
        if self._steps < steps or started < moment or self.workspace.runner.is_running("kappa"):
            return

        def show(report: actions.Agreement) -> None:
            pause = (time.monotonic() - started) / _KAPPA_SHARE_OF_TIME
            self._kappa_due = (self._steps + _KAPPA_EVERY_LABELS, started + pause)
            if task == self.workspace.task:
                target = actions.get_settings(self.workspace.project).target_kappa
                self.view.show_agreement(report, target)

        self.workspace.runner.run("kappa", lambda job: actions.agreement(job.project, task), show)
