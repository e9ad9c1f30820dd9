"""The WinoPron tab, which takes Winogender's templates too."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pronoun_studio import actions
from pronoun_studio.actions.bias import Study, winopron_study
from pronoun_studio.gui.fidelity.bias.failures import ChallengeTab
from pronoun_studio.gui.fidelity.bias.source import DataSource
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.notices import Banner
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.studies.bias.winopron import DEFAULT_SETS

_FILES = "Templates (*.zip *.tsv *.csv);;All files (*)"
_VERSIONS = (("Two people", ""), ("One person", "single"), ("Winogender", "winogender"))


class WinoPronTab(ChallengeTab):
    """WinoPron, with a choice of templates and pronoun sets."""

    def __init__(self, workspace: Workspace, news: Banner) -> None:
        source = DataSource("winopron", "Built-in sentences", _FILES)
        super().__init__(workspace, news, "WinoPron", source)
        self.version = ui.chooser("Version of the templates")
        hint = "Sets, apart by commas"
        self.sets = ui.field(f"{hint}. Enter runs them", ", ".join(DEFAULT_SETS), hint)
        self.sets.setToolTip(ui.tooltip("Any pronoun sets, apart by commas. Enter runs them."))
        self.sets.setFixedWidth(270)
        self.version.currentIndexChanged.connect(self.start)
        self.sets.returnPressed.connect(self.start)
        self.finish(self.version, self.sets)

    def prepare(self) -> Callable[[], Study[Any]]:
        """Read which data, templates and sets are chosen."""
        ui.set_options(self.version, _VERSIONS if self.source.path else _VERSIONS[:2])
        typed = filter(None, map(str.strip, self.sets.text().split(",")))
        version = self.version.currentData()
        return partial(
            winopron_study,
            self.source.path,
            sets=actions.read_sets(typed, project=self.workspace.project),
            single=version == "single",
            winogender=version == "winogender",
        )
