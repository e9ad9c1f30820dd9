"""What every page has in common."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from pronoun_studio.gui.widgets.notices import EmptyState, Offer
from pronoun_studio.gui.workspace import LONG_WORK, Workspace


class Page(QWidget):
    """Shows its `body` or an empty state, and refreshes only while it is on screen."""

    wants_mining = Signal()
    wants_annotator = Signal()
    wants_page = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.body, self.empty, self._blank = QWidget(), EmptyState(), QWidget()
        self._stack = QStackedLayout(self)
        for part in (self._blank, self.body, self.empty):
            self._stack.addWidget(part)
        self._shown = self._blank
        self._stale = True
        workspace.switched.connect(self.start_over)

    def refresh(self) -> None:
        """Read what the page shows from the project. Every page implements this."""
        raise NotImplementedError

    def start_over(self) -> None:
        """Drop the page's state, because the task, the annotator or the settings changed."""
        self.invalidate()

    def invalidate(self) -> None:
        """Refresh now if the page is on screen, or else when it is next shown."""
        self._stale = not self.isVisible()
        if not self._stale:
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        """Refresh, if anything changed while the page was hidden."""
        if self._stale:
            self.invalidate()

    def take_focus(self) -> None:
        """Give the keyboard to the body, or to the empty state if that is shown."""
        self._shown.setFocus()

    def show_body(self) -> None:
        """Show the page's content in place of an empty state."""
        self._show(self.body)

    def show_nothing(self) -> None:
        """Go blank, so that outdated content is not seen while new content loads."""
        self._show(self._blank)

    def show_empty(self, icon: str, title: str, detail: str, offer: Offer | None = None) -> None:
        """Show an empty state in place of the body. The arguments are those of `EmptyState.say`."""
        self.empty.say(icon, title, detail, offer)
        self._show(self.empty)

    def show_no_matches(self) -> None:
        """Say that the task has no matches yet, and offer to mine unless that is under way."""
        if self.workspace.runner.is_running(LONG_WORK):
            self.show_empty("text-search", "Mining", "Matches appear here as they are saved.")
            return
        self.show_empty(
            "text-search",
            f"No matches for “{self.workspace.scheme.title}” yet",
            "Mine a Reddit dump, a CSV file or plain text, or drop one on this window.",
            ("Mine…", self.wants_mining.emit),
        )

    def show_no_annotator(self, why: str) -> None:
        """Ask for an annotator's name. `why` says what the page needs it for."""
        offer = ("Choose a name…", self.wants_annotator.emit)
        self.show_empty("account-edit-outline", "Who is working?", why, offer)

    def _show(self, part: QWidget) -> None:
        old, self._shown = self._shown, part
        if part is not old:
            had_focus = old.hasFocus() or old.isAncestorOf(self.window().focusWidget() or self)
            self._stack.setCurrentWidget(part)
            if had_focus:
                part.setFocus()
