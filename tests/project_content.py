"""All that a project says through the API, as JSON. Fields are named, so that new ones may come."""

import json
from datetime import date

from pronoun_studio import actions
from pronoun_studio.actions import annotating, team

_SETTINGS = "overlap seed target_kappa stop_list suggestions nine_tokens"


def content_of(project):
    annotators, settings = actions.list_annotators(project), actions.get_settings(project)
    names = [one.name for one in annotators]
    own_sets = [one.pronouns for one in actions.list_sets(project) if one.origin == "project"]
    content = {
        "settings": _fields(settings, _SETTINGS),
        "samples": {
            t: _fields(one, "size cap_per_type cap_per_post") for t, one in settings.samples.items()
        },
        "annotators": [_fields(one, "name simulated active") for one in annotators],
        "undo and redo": {name: actions.undo_and_redo(project, annotator=name) for name in names},
        "round": team.current_round(project),
        "sets": list(map(_set, own_sets)),
        "people": list(map(_person, actions.list_people(project))),
        "roster's undo and redo": actions.roster_undo_and_redo(project),
        "tasks": {task: _task(project, task, names) for task in project.setup.tasks()},
        "texts": [_text(project, text) for text in annotating.list_chain_texts(project)],
    }
    return json.loads(json.dumps(content, default=date.isoformat))


def _fields(record, names):
    """Without the empty ones."""
    values = {name: getattr(record, name) for name in names.split()}
    return {name: value for name, value in values.items() if value or type(value) is int}


def _label(label):
    return label and " ".join([str(label), *_fields(label, "bulk suggested")])


def _set(one):
    return one and f"{'/'.join(one.forms)} {one.kind} {one.agreement}"


def _person(person):
    entries = [
        _fields(entry, "type role context since until display privacy")
        | {"set": _set(entry.pronouns)}
        for entry in person.entries
    ]
    return _fields(person, "id names note") | {"entries": entries}


def _task(project, task, names):
    scheme, standing = actions.get_scheme(project, task), actions.standing(project, task)
    matches = list(actions.list_matches(project, actions.Filter(task=task)))
    suggestions = actions.get_suggestions(project, task, [match.id for match in matches])
    suggested = {one.match_id: f"{one.label} {one.confidence:.3f}" for one in suggestions}
    known = actions.known_answers(project, task)
    choice = "id name key description collapses_to takes_details"
    return {
        "scheme": _fields(scheme, "title question guidelines retired")
        | {
            aspect: [_fields(one, choice) for one in group]
            for aspect, group in scheme.choices.items()
        },
        "rounds": [
            _fields(one, "name current labels") | {"guidelines": [g.id for g in one.guidelines]}
            for one in team.compare_rounds(project, task)
        ],
        "learnt from": actions.Adviser(project, task).learnt_from,
        "agreement": {
            names: [pair["n"], pair["cohen_kappa"] and round(pair["cohen_kappa"], 6)]
            for names, pair in actions.agreement(project, task).as_dict()["pairs"].items()
        },
        "disputed": list(standing.disputed),
        "matches": [
            _fields(match, "id token span finder")
            | {
                "post": _fields(match.post, "id source_id text subreddit created_utc deleted")
                | _fields(match.post, "thread_id parent_id permalink breaks")
                | _fields(actions.get_context(project, match), "title parent"),
                "work": {name: work for name in names if (work := _work(project, match, name))},
                "gold": (gold := standing.gold.get(match.id)) and [_label(gold.label), gold.basis],
                "suggestion": suggested.get(match.id),
            }
            | (known[match.id].as_dict() if match.id in known else {})
            for match in matches
        ],
    }


def _work(project, match, name):
    work = actions.get_work(project, match, name)
    found = _fields(work, "note hostile skipped asked")
    if work.label:
        found["label"] = _label(work.label)
        found["still blind"] = actions.counts_for_agreement(project, match, name)
    return found


def _text(project, text):
    editors = {
        name: annotating.edit_chains(project, text.id, annotator=name)
        for name in filter(None, text.progress)
    }
    found = _fields(text, "id key post_id status")
    found["sheets"] = {name: _annotation(editor) for name, editor in editors.items()}
    if text.status == "adjudicating":
        review = annotating.review_chains(project, text.id, viewer="Sim C")
        found["contenders"] = {one.name: _marking(one.marking) for one in review.contenders}
    if text.gold_owner is None:
        document = next(iter(editors.values())).document
    else:
        document = actions.gold_document(project, text.key)
    syntax = [_fields(w, "tag lemma head relation subject_of pos") for w in document.syntax or ()]
    found |= {"syntax": syntax, "types": sorted(document.entity_types.items())}
    return found | _fields(document, "text sentences spans chains non_referential")


def _annotation(editor):
    return _fields(editor.annotation, "origin finished") | {
        **_marking(editor.annotation.marking),
        "still blind": editor.counts_for_agreement,
        "undo and redo": editor.undo_and_redo(),
    }


def _marking(marking):
    chains = [_fields(one, "mentions person number") for one in marking.entities]
    return {"chains": chains, "non-referential": marking.non_referential}
