"""What lets a project be large, tried on a small one with small pages and limits."""

import json
import pickle
import random
import sqlite3
from collections import defaultdict
from contextlib import closing
from dataclasses import asdict, replace

import pytest
from sklearn.metrics import cohen_kappa_score

from helpers import label_of, mine_posts, queues_of, run, write_posts
from pronoun_studio import actions
from pronoun_studio.actions import projects, team
from pronoun_studio.actions.labelling import label_reader
from pronoun_studio.actions.queue_position import QueuePosition
from pronoun_studio.actions.reliability import project_ratings
from pronoun_studio.domain.ids import content_id
from pronoun_studio.domain.labels import Rating
from pronoun_studio.metrics.consensus import decide
from pronoun_studio.metrics.reliability import measure, measure_table
from pronoun_studio.runtime.errors import CancelledError
from pronoun_studio.store import database, results
from pronoun_studio.store.independence import counted_labels

TASK = "neopronoun"
WORDS = ("Straße", "STRASSE", "ﬁne", "Fine", "100%", "a_b", "a\\b", "İz", "ΟΔΟΣ", "οδος", "🦊")


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(database, "PAGE_ROWS", 7)
    monkeypatch.setattr(database, "_COPY_PAGES", 5)
    monkeypatch.setattr(results, "_ROWS_AT_ONCE", 3)
    monkeypatch.setattr(projects, "_LARGE", 0)


def work_at_random(project, seed=0):
    """Three annotators do some of everything."""
    chance = random.Random(seed)
    bodies = (f"{chance.choice(WORDS)} {chance.choice('abcdefgh')}aself" for _ in range(90))
    posts = ({"body": body, "subreddit": f"s{n % 3}"} for n, body in enumerate(bodies))
    ids = mine_posts(project, *posts)
    with project.transaction():
        for _ in range(220):
            one, name, roll = chance.choice(ids), chance.choice("ABC"), chance.random()
            label = chance.choice(("use", "use", "mention", "not-pronoun"))
            if roll < 0.75:
                kind = chance.choice((None, "neo", "nounself")) if label == "use" else None
                actions.label(project, one, label, annotator=name, kind=kind, suggested=roll < 0.1)
            elif roll < 0.83:
                actions.skip(project, one, annotator=name)
            elif roll < 0.87:
                actions.adjudicate(project, one, label, adjudicator=name)
            elif roll < 0.91:
                actions.review(project, one, viewer=name)
            elif roll < 0.95:
                actions.flag_hostile(project, one, annotator=name)
            else:
                actions.label(project, one, label, annotator=name)
                actions.undo(project, annotator=name)
        actions.label_type(project, ids[0], "mention", annotator="C")
        added = actions.add_match(project, ids[1], 0, 1, annotator="A").match_id
        actions.label(project, added, "use", annotator="A")
        actions.undo(project, annotator="A")
        actions.undo(project, annotator="A")
    return ids


@pytest.fixture
def ids(project):
    return work_at_random(project)


def queue_digest(project):
    both = zip(queues_of(project), actions.team_progress(project, TASK), strict=True)
    return content_id([(list(q.match_ids), p.as_dict()) for q, p in both])


def test_results_can_be_pickled_and_copied(project, ids):
    queue = actions.get_queue(project, TASK, "A")
    table = measure([Rating("one", name, "x") for name in "AB"])
    for result in (queue, actions.standing(project, TASK), actions.agreement(project), table):
        assert pickle.loads(pickle.dumps(result)) == result
    assert asdict(queue)["match_ids"] == queue.match_ids


def test_queues_stay_as_earlier_versions_gave_them(project, ids):
    """An update must not hand a running study's items to other people, or reorder them."""
    assert queue_digest(project) == "ef4344770678e111"
    settings = actions.get_settings(project)
    actions.save_settings(project, replace(settings, samples={TASK: actions.Sample(40, 6)}))
    assert queue_digest(project) == "8a25b16912aa8f85"


def test_agreement_stays_as_earlier_versions_gave_it(project, ids):
    """With the intervals of a table that names no threads."""
    ratings = project_ratings(project)
    ratings.has_threads = False
    report = measure_table(ratings)
    pair = report.pairs[0]
    for estimate, n, figures in (
        (report.krippendorff_alpha, 38, (0.153864391, -0.081248171, 0.377733379)),
        (report.gwet_ac1, 38, (0.311711685, 0.091125277, 0.538131880)),
        (pair.cohen_kappa, 22, (0.025316456, -0.210539892, 0.276348193)),
    ):
        assert (estimate.n, estimate.value, *estimate.interval) == pytest.approx((n, *figures))
    assert content_id([(cell, list(ids)) for cell, ids in pair.cells.items()]) == "b2a73e031b45d9f1"


@pytest.mark.parametrize("sample", [actions.Sample(), actions.Sample(40, 6)])
def test_a_preview_is_the_start_of_the_queue(project, ids, sample, monkeypatch):
    monkeypatch.setattr("pronoun_studio.actions.queue_position._PREVIEW", 3)
    actions.save_settings(project, actions.Settings(overlap=0.5, samples={TASK: sample}))
    actions.set_annotator_active(project, "B", False)
    for name, size in (("A", 3), ("B", 0), ("Newcomer", 3)):
        first = QueuePosition(actions.get_queue(project, TASK, name)).upcoming(3)
        assert QueuePosition.preview(project, TASK, name).ids == first
        assert len(first) == size


def test_gold_is_what_each_match_gives_by_itself(project, ids):
    read, labels = label_reader(actions.get_scheme(project, TASK)), defaultdict(dict)
    for one, name, value in project.history.values(TASK, "label"):
        labels[one][name] = read(value)
    verdicts = {one: read(value) for one, _, value in project.history.values(TASK, "verdict")}
    decided = {one: decide(labels.get(one, {}).values(), verdicts.get(one)) for one in ids}
    found = actions.standing(project, TASK)
    for one in found.outcomes.where(lambda outcome: outcome.reopened):
        assert decided.pop(one).label.label not in {given.label for given in labels[one].values()}
    assert list(found.gold.items()) == [(one, gold) for one, gold in decided.items() if gold]
    assert found.disputed == [one for one in ids if one in labels and not decided.get(one)]
    assert found.labels == labels
    assert found.unlabelled == len(set(ids) - labels.keys() - verdicts.keys()) > 0
    assert found.hostile == {one for one, _, _ in project.history.values(TASK, "hostile")}


@pytest.mark.parametrize("aspect", ["label", "kind", "case"])
def test_agreement_is_that_of_the_plain_table(project, ids, aspect):
    scheme = actions.get_scheme(project, TASK)
    listed = set(actions.match_ids(project))
    stored = sorted(
        (stamp, one, group.owner, group.value)
        for group in counted_labels(project.database, TASK)
        for one, stamp in json.loads(group.stamps).items()
    )
    rows = [
        (one, name, label_reader(scheme)(value)) for _, one, name, value in stored if one in listed
    ]
    posts = {match.id: match.post.id for match in actions.list_matches(project)}
    swayed = {one for one, _, label in rows if label.suggested}
    for suggested in (None, True, False):
        ratings = [
            Rating(one, name, label.get(aspect))
            for one, name, label in rows
            if suggested in (None, one in swayed) and label.get(aspect) and not label.bulk
        ]
        found = actions.agreement(project, TASK, aspect, suggested=suggested)
        assert found == measure(ratings, scheme.names(aspect), posts)


def test_kappa_over_time_is_kappa_of_the_first_items():
    chance = random.Random(0)
    ratings = [Rating(str(n), name, chance.choice("xyz")) for n in range(60) for name in "ABC"]
    ratings = chance.sample(ratings, 150)
    for pair in measure(ratings).pairs:
        given = defaultdict(dict)
        shared = []
        for item, name, label in ratings:
            given[item][name] = label
            if name in (pair.first, pair.second) and {pair.first, pair.second} <= set(given[item]):
                shared.append((given[item][pair.first], given[item][pair.second]))
        assert pair.history[-1][0] == len(shared) > 30
        for count, kappa in pair.history:
            assert kappa == pytest.approx(cohen_kappa_score(*zip(*shared[:count], strict=True)))


@pytest.mark.parametrize("form", ["label-studio", "doccano", "prodigy"])
def test_another_tool_gets_a_post_once_though_its_matches_came_apart(project, tmp_path, form):
    first, second = mine_posts(project, "one bunself", "two foxself")
    added = actions.add_match(project, first, 0, 3, annotator="A").match_id
    for one in (first, second, added):
        actions.label(project, one, "use", annotator="A")
    for blank in (False, True):
        result = actions.export(project, tmp_path / "out", actions.ExportOptions(form, blank=blank))
        written = result.path.read_text(encoding="utf-8")
        assert (result.items, written.count('"one bunself"')) == (3, 1)
        assert added in written


def test_a_search_is_literal_and_ignores_case_in_any_script(project, ids):
    matches = list(actions.list_matches(project))
    for search in (*WORDS, "ss", "FI", "%", "_", "\\", "i", "\0", "a" * 60_000):
        found = [one for one in matches if search.casefold() in one.post.text.casefold()]
        assert actions.match_ids(project, actions.Filter(search=search)) == [m.id for m in found]
        where = actions.Filter(search=search, subreddit="S1")
        assert actions.count_matches(project, where) == sum(m.post.subreddit == "s1" for m in found)


@pytest.mark.parametrize(
    "read",
    [
        lambda project: actions.match_ids(project, actions.Filter(search="self")),
        lambda project: actions.get_queue(project, TASK, "A"),
        lambda project: actions.standing(project, TASK),
        actions.agreement,
    ],
)
def test_a_long_read_lets_saves_in_and_can_be_stopped(project, ids, read):
    with actions.Project(project.path) as reader:
        notes = []
        reader.database.cancelled = lambda: notes.append(
            actions.set_note(project, ids[0], "a note", annotator="A")
        )
        read(reader)
        assert len(notes) > 10
        reader.database.cancelled = lambda: True
        with pytest.raises(CancelledError):
            read(reader)


def back_up_while_labelling(project, to_label):
    with actions.Project(project.path) as copier:
        copier.database._stop_if_busy = lambda _: (
            to_label and actions.label(project, to_label.pop(), "use", annotator="D")
        )
        return team.back_up(copier)


def test_a_backup_gives_way_to_labelling_and_is_whole(project, ids):
    backup = back_up_while_labelling(project, ids[:3])
    with actions.open_project(backup.path) as copy:
        assert [label_of(copy, one, "D") for one in ids[:4]] == ["use", "use", "use", None]


def test_a_backup_that_gets_no_pause_says_so(project, ids, monkeypatch):
    monkeypatch.setattr(database, "_COPY_PATIENCE_SECONDS", 0)
    with pytest.raises(actions.StudioError, match="kept changing"):
        back_up_while_labelling(project, ids[:9])
    assert team.list_backups(project) == []


def test_a_cancelled_backup_leaves_nothing(project, ids):
    project.database.cancelled = lambda: True
    with pytest.raises(CancelledError):
        team.back_up(project)
    assert not list(project.path.parent.glob("*.backups"))


def spoil_an_index(path, name="entries_by_step"):
    with closing(sqlite3.connect(path)) as file:
        sql = "SELECT rootpage FROM sqlite_master WHERE name = ?"
        ((page,),) = file.execute(sql, [name])
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)


def test_damage_in_a_large_file_is_found_by_the_check_and_by_a_backup(project, ids):
    assert projects.check_project(project)
    spoil_an_index(project.path)
    before = project.path.read_bytes()
    with actions.open_project(project.path) as opened:
        assert actions.match_ids(opened) == ids
        for act in (
            projects.check_project,
            team.back_up_if_changed,
            lambda _: actions.label(opened, ids[0], "use", annotator="A"),
        ):
            with pytest.raises(actions.StudioError, match="damaged"):
                act(opened)
        assert team.list_backups(opened) == []
    assert project.path.read_bytes() == before


WHOLE_PROJECT_JOBS = {
    "mine study.pronouns more.jsonl": lambda project: actions.mine(project, "more.jsonl"),
    "import study.pronouns in.jsonl": lambda project: actions.import_files(project, "in.jsonl"),
    "export study.pronouns out.jsonl": lambda project: actions.export(project, "out.jsonl"),
    "pack study.pronouns packs": lambda project: team.write_packs(project, "packs"),
    "merge study.pronouns copy.pronouns": lambda project: team.merge(project, "copy.pronouns"),
    "merge study.pronouns copy.pronouns --dry-run": lambda project: team.merge(
        project, "copy.pronouns", dry_run=True
    ),
    "backups study.pronouns --make": team.back_up,
}


@pytest.mark.parametrize("command", WHOLE_PROJECT_JOBS)
def test_a_large_damaged_project_is_refused_by_long_jobs(project, ids, command, monkeypatch):
    """The damage is in pages that none of these jobs would otherwise read."""

    def files():
        return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}

    monkeypatch.chdir(folder := project.path.parent)
    actions.export(project, "in.jsonl")
    actions.copy_project(project, "copy.pronouns")
    write_posts(folder / "more.jsonl", "A new post about foxself.")
    spoil_an_index(project.path, "sqlite_autoindex_candidates_1")
    before = files()
    assert "damaged" in run(*command.split(), code=1).stderr
    with (
        actions.open_project(project.path) as opened,
        pytest.raises(actions.StudioError, match="damaged"),
    ):
        WHOLE_PROJECT_JOBS[command](opened)
    assert files() == before


def test_the_check_holds_up_no_save_and_takes_none_for_damage(project, ids, monkeypatch):
    monkeypatch.setattr(database, "_CHECK_STEPS", 500)
    with actions.Project(project.path) as checker:
        notes = []
        checker.database.cancelled = lambda: notes.append(
            actions.set_note(project, ids[len(notes) % 90], "long " * 2000, annotator="A")
        )
        projects.check_project(checker)
        assert len(notes) > 3
        checker.database.cancelled = lambda: True
        with pytest.raises(CancelledError):
            projects.check_project(checker)
