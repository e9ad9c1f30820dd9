"""The studies of bias in coreference, and of main and subordinate clauses. See docs/bias.md."""

from pronoun_studio.actions.bias.challenges import Challenge, winobias_study, winopron_study
from pronoun_studio.actions.bias.clauses import ClauseStudy, clause_study, resolve_by_rules
from pronoun_studio.actions.bias.study import Study, save_study

__all__ = [
    "Challenge",
    "ClauseStudy",
    "Study",
    "clause_study",
    "resolve_by_rules",
    "save_study",
    "winobias_study",
    "winopron_study",
]
