"""Fetches an annotator's briefing for the Label page."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from pronoun_studio import actions
from pronoun_studio.gui.widgets.notices import Banner
from pronoun_studio.gui.workspace import Workspace


class News:
    """Tells the news in a banner, or opens it whole."""

    def __init__(self, parent: QWidget, workspace: Workspace, banner: Banner) -> None:
        self._parent, self._workspace, self._banner = parent, workspace, banner

    def announce(self, name: str) -> None:
        """Sum up someone's news in the banner, if they have any."""
        self._fetch(name, self._say)

    def open(self, name: str) -> None:
        """Show someone's news in a dialog."""
        self._fetch(name, self._open)

    def _fetch(self, name: str, then: Callable[[actions.Briefing], object]) -> None:
        self._workspace.runner.run(
            "briefing", lambda job: actions.get_briefing(job.project, name), then
        )

    def _say(self, news: actions.Briefing) -> None:
        if news.summary:
            offer = ("See what is new", partial(self._open, news))
            self._banner.say(news.summary, offer if news.changes or news.overruled else None)

    def _open(self, news: actions.Briefing) -> None:
        from pronoun_studio.gui.label.briefing import BriefingDialog

        self._banner.hide()
        BriefingDialog(self._parent, news).open()
