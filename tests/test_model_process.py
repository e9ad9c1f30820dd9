import multiprocessing
import subprocess
import sys

import pytest

from pronoun_studio import actions
from pronoun_studio.runtime.errors import CancelledError, InputError, ModelError
from pronoun_studio.runtime.progress import RESTARTING

TEXT = "Maria said xe was tired."


def kill_children():
    for child in multiprocessing.active_children():
        child.kill()
        child.join()


def test_one_process_outlives_errors_and_stale_requests_and_is_restarted(models):
    wanted = models.analyse(TEXT)[0].resolutions["delex"].chains
    stages = []
    with actions.Models(separate_process=True) as apart:

        def ask(text=TEXT, **options):
            return (
                apart.analyse(text, on_progress=stages.append, **options)[0]
                .resolutions["delex"]
                .chains
            )

        assert ask() == wanted
        assert apart.device == models.device
        (child,) = multiprocessing.active_children()
        with pytest.raises(InputError, match="too long"):
            ask("a " * 60_000)

        stages.clear()
        long_text = " ".join(f"Story {number} is about Maria." for number in range(3000))
        with pytest.raises(CancelledError):
            ask(long_text, cancelled=lambda: bool(stages))
        assert ask() == wanted
        assert len(stages) < 5  # of some eighty windows
        assert multiprocessing.active_children() == [child]

        kill_children()
        assert ask() == wanted
        assert RESTARTING in stages
    assert multiprocessing.active_children() == []


def test_a_process_that_keeps_dying_is_given_up():
    with actions.Models(separate_process=True) as apart, pytest.raises(ModelError, match="twice"):
        apart.analyse(TEXT, on_progress=lambda stage: kill_children())


def test_the_window_and_the_command_line_start_without_torch():
    script = (
        "import sys, pronoun_studio.gui.app, pronoun_studio.cli.app as cli; cli.build_app()\n"
        "print({'torch', 'spacy', 'transformers', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
