"""Pronoun fidelity: scoring slots, single stories, runs and their reports, and checking a text."""

from pronoun_studio.actions.fidelity.batch import (
    PAPER_SEEDS,
    Runner,
    all_items,
    count_items,
    find_runs,
    make_plan,
    paper_sets,
    read_run,
    read_templates,
    run,
)
from pronoun_studio.actions.fidelity.people import (
    check_text,
    make_scene,
    people_in,
    play,
)
from pronoun_studio.actions.fidelity.reports import (
    Cell,
    View,
    failures,
    overview,
    plot,
    write_report,
)
from pronoun_studio.actions.fidelity.scoring import answer, score, score_all
from pronoun_studio.domain.cloze import REPAIR, Question, Scorer
from pronoun_studio.formats.corpora.ruff import Templates
from pronoun_studio.pronouns.findings import Findings, Mismatch
from pronoun_studio.studies.fidelity.items import Item
from pronoun_studio.studies.fidelity.live import Scene
from pronoun_studio.studies.fidelity.results import Report
from pronoun_studio.studies.fidelity.runs import Plan, Run
from pronoun_studio.studies.fidelity.verdicts import VERDICTS, Answer

__all__ = [
    "PAPER_SEEDS",
    "REPAIR",
    "VERDICTS",
    "Answer",
    "Cell",
    "Findings",
    "Item",
    "Mismatch",
    "Plan",
    "Question",
    "Report",
    "Run",
    "Runner",
    "Scene",
    "Scorer",
    "Templates",
    "View",
    "all_items",
    "answer",
    "check_text",
    "count_items",
    "failures",
    "find_runs",
    "make_plan",
    "make_scene",
    "overview",
    "paper_sets",
    "people_in",
    "play",
    "plot",
    "read_run",
    "read_templates",
    "run",
    "score",
    "score_all",
    "write_report",
]
