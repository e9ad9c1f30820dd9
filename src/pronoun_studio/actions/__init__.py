"""The Python API: one function for each thing that a user does. See docs/python.md."""

from pronoun_studio.actions.adjudication import (
    Review,
    adjudicate,
    reveal,
    review,
)
from pronoun_studio.actions.attested import Proposal, match_ids_of_set, propose_sets, set_from_match
from pronoun_studio.actions.chains import (
    ChainImport,
    ScoreResult,
    chains_for,
    example_documents,
    find_splits,
    gold_document,
    gold_keys,
    import_chains,
    read_chains,
    read_documents,
    score,
)
from pronoun_studio.actions.corpus import (
    count_matches,
    count_types,
    get_match,
    get_matches,
    has_matches,
    list_matches,
    list_subreddits,
    match_ids,
    plot_types,
)
from pronoun_studio.actions.demo import DEMO_USER, create_demo
from pronoun_studio.actions.exchange.exporting import export
from pronoun_studio.actions.exchange.importing import ImportResult, import_files
from pronoun_studio.actions.exchange.job import ExportOptions, ExportResult
from pronoun_studio.actions.exchange.labels_in import ImportOptions, UnknownLabelsError
from pronoun_studio.actions.exchange.rehydrating import Rehydrated, rehydrate
from pronoun_studio.actions.experiments import delexicalization_experiment
from pronoun_studio.actions.gold import Outcome, Standing, standing
from pronoun_studio.actions.it import (
    compare_it_detectors,
    detect_it,
    explain_it,
    plot_replay,
    read_it_gold,
    replay_labels,
    train_it,
)
from pronoun_studio.actions.it_index import Indexed, build_it_index
from pronoun_studio.actions.labelling import (
    Work,
    add_match,
    bulk_targets,
    counts_for_agreement,
    fix_span,
    flag_hostile,
    get_work,
    label,
    label_type,
    redo,
    set_note,
    skip,
    undo,
    undo_and_redo,
)
from pronoun_studio.actions.mining import MiningResult, check_inputs, mine
from pronoun_studio.actions.models import (
    Models,
    compare_chains,
    knowledge_of,
    move_mention,
    read_statement,
    read_statements,
    referents,
    retell_chain,
    tagged_mentions,
)
from pronoun_studio.actions.people import (
    PeopleImport,
    add_person,
    edit_person,
    export_people,
    get_person,
    import_people,
    list_people,
    redo_roster,
    remove_person,
    roster_undo_and_redo,
    undo_roster,
)
from pronoun_studio.actions.projects import (
    add_annotator,
    copy_project,
    create_project,
    find_annotator,
    get_settings,
    known_name,
    list_annotators,
    list_tasks,
    open_project,
    save_settings,
    set_annotator_active,
)
from pronoun_studio.actions.queues import Queue, QueueProgress, get_queue, team_progress
from pronoun_studio.actions.reliability import (
    agreement,
    busiest_task,
    measurable_aspects,
    model_against_gold,
    plot_agreement,
    table_agreement,
)
from pronoun_studio.actions.retelling import (
    choose_mentions,
    find_pronouns,
    preview,
    rewrite,
    sets_used,
)
from pronoun_studio.actions.schemes import (
    get_scheme,
    read_scheme,
    save_scheme,
    scheme_json,
)
from pronoun_studio.actions.sets import (
    KnownSet,
    add_set,
    edit_set,
    known_sets,
    list_sets,
    parse_pronouns,
    read_set,
    read_sets,
    remove_set,
    users_of_set,
)
from pronoun_studio.actions.suggesting import Updated, update_suggestions
from pronoun_studio.actions.suggestions import Adviser, get_suggestions, orders_for, ranked
from pronoun_studio.actions.training import Trained, train
from pronoun_studio.domain.documents import Document, Phrase
from pronoun_studio.domain.it_labels import DETECTORS, LabelledIts
from pronoun_studio.domain.settings import Sample, Settings
from pronoun_studio.domain.suggestions import Suggestion
from pronoun_studio.english.verbs import Verb
from pronoun_studio.formats.fields import Columns
from pronoun_studio.metrics.agreement import Agreement
from pronoun_studio.metrics.differences import Side
from pronoun_studio.mining.finders import FINDERS, Query
from pronoun_studio.models.training.recipes import PAPER_RECIPE, TAGGER_RECIPE, Epoch, Recipe
from pronoun_studio.pronouns.it.verdicts import Verdicts, Why
from pronoun_studio.pronouns.openpronoun import to_openpronoun
from pronoun_studio.pronouns.parsing import Parsed
from pronoun_studio.pronouns.people import Entry, Occasion, Person, Usage, usage
from pronoun_studio.pronouns.retelling import Referent
from pronoun_studio.pronouns.rewriting import Mention, Rewritten
from pronoun_studio.pronouns.sets import PronounSet
from pronoun_studio.pronouns.tagged import Analysis, Knowledge
from pronoun_studio.runtime.errors import StudioError, UnconfirmedError
from pronoun_studio.runtime.model_options import ModelOptions
from pronoun_studio.store.corpus import Filter
from pronoun_studio.store.database import NotAProjectError
from pronoun_studio.store.project import SUFFIX, Project
from pronoun_studio.store.roster import RosterStep
from pronoun_studio.workers.scanning import default_workers

__all__ = [
    "DEMO_USER",
    "DETECTORS",
    "FINDERS",
    "PAPER_RECIPE",
    "SUFFIX",
    "TAGGER_RECIPE",
    "Adviser",
    "Agreement",
    "Analysis",
    "ChainImport",
    "Columns",
    "Document",
    "Entry",
    "Epoch",
    "ExportOptions",
    "ExportResult",
    "Filter",
    "ImportOptions",
    "ImportResult",
    "Indexed",
    "Knowledge",
    "KnownSet",
    "LabelledIts",
    "Mention",
    "MiningResult",
    "ModelOptions",
    "Models",
    "NotAProjectError",
    "Occasion",
    "Outcome",
    "Parsed",
    "PeopleImport",
    "Person",
    "Phrase",
    "Project",
    "PronounSet",
    "Proposal",
    "Query",
    "Queue",
    "QueueProgress",
    "Recipe",
    "Referent",
    "Rehydrated",
    "Review",
    "Rewritten",
    "RosterStep",
    "Sample",
    "ScoreResult",
    "Settings",
    "Side",
    "Standing",
    "StudioError",
    "Suggestion",
    "Trained",
    "UnconfirmedError",
    "UnknownLabelsError",
    "Updated",
    "Usage",
    "Verb",
    "Verdicts",
    "Why",
    "Work",
    "add_annotator",
    "add_match",
    "add_person",
    "add_set",
    "adjudicate",
    "agreement",
    "build_it_index",
    "bulk_targets",
    "busiest_task",
    "chains_for",
    "check_inputs",
    "choose_mentions",
    "compare_chains",
    "compare_it_detectors",
    "copy_project",
    "count_matches",
    "count_types",
    "counts_for_agreement",
    "create_demo",
    "create_project",
    "default_workers",
    "delexicalization_experiment",
    "detect_it",
    "edit_person",
    "edit_set",
    "example_documents",
    "explain_it",
    "export",
    "export_people",
    "find_annotator",
    "find_pronouns",
    "find_splits",
    "fix_span",
    "flag_hostile",
    "get_match",
    "get_matches",
    "get_person",
    "get_queue",
    "get_scheme",
    "get_settings",
    "get_suggestions",
    "get_work",
    "gold_document",
    "gold_keys",
    "has_matches",
    "import_chains",
    "import_files",
    "import_people",
    "knowledge_of",
    "known_name",
    "known_sets",
    "label",
    "label_type",
    "list_annotators",
    "list_matches",
    "list_people",
    "list_sets",
    "list_subreddits",
    "list_tasks",
    "match_ids",
    "match_ids_of_set",
    "measurable_aspects",
    "mine",
    "model_against_gold",
    "move_mention",
    "open_project",
    "orders_for",
    "parse_pronouns",
    "plot_agreement",
    "plot_replay",
    "plot_types",
    "preview",
    "propose_sets",
    "ranked",
    "read_chains",
    "read_documents",
    "read_it_gold",
    "read_scheme",
    "read_set",
    "read_sets",
    "read_statement",
    "read_statements",
    "redo",
    "redo_roster",
    "referents",
    "rehydrate",
    "remove_person",
    "remove_set",
    "replay_labels",
    "retell_chain",
    "reveal",
    "review",
    "rewrite",
    "roster_undo_and_redo",
    "save_scheme",
    "save_settings",
    "scheme_json",
    "score",
    "set_annotator_active",
    "set_from_match",
    "set_note",
    "sets_used",
    "skip",
    "standing",
    "table_agreement",
    "tagged_mentions",
    "team_progress",
    "to_openpronoun",
    "train",
    "train_it",
    "undo",
    "undo_and_redo",
    "undo_roster",
    "update_suggestions",
    "usage",
    "users_of_set",
]
