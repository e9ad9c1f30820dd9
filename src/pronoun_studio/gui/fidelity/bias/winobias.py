"""The WinoBias tab."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pronoun_studio.actions.bias import Study, winobias_study
from pronoun_studio.formats.corpora.winobias import SPLITS
from pronoun_studio.gui.fidelity.bias.failures import ChallengeTab
from pronoun_studio.gui.fidelity.bias.source import DataSource
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.notices import Banner
from pronoun_studio.gui.workspace import Workspace

_FILES = "WinoBias (*.zip *stereotype*);;All files (*)"


class WinoBiasTab(ChallengeTab):
    """WinoBias, with a choice of its test or development part."""

    def __init__(self, workspace: Workspace, news: Banner) -> None:
        source = DataSource("winobias", "Built-in sentences", _FILES)
        super().__init__(workspace, news, "WinoBias", source)
        self.split = ui.chooser("Part", ((f"{name.capitalize()} part", name) for name in SPLITS))
        self.split.currentIndexChanged.connect(self.start)
        self.finish(self.split)

    def prepare(self) -> Callable[[], Study[Any]]:
        """Read which data and part are chosen."""
        self.split.setVisible(self.source.path is not None)
        return partial(winobias_study, self.source.path, split=self.split.currentData())
