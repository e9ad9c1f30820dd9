"""Laptops do random work on real project files, and merging them must obey its laws."""

import json
import os
import shutil
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import count, permutations
from pathlib import Path

import pytest
from hypothesis import HealthCheck, assume, example, given, settings
from hypothesis import strategies as st

from helpers import mine_posts, queues_of, write_posts
from pronoun_studio import actions
from pronoun_studio.actions import annotating, team
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store.merge.rules import ENTRIES

NAMES = ("Ann", "Bo", "Cy")
LABELS = ("use", "mention", "not-pronoun")
POSTS = [
    {
        "id": f"abc10{number}",
        "body": f"Post{number}x said that {word}self was fine with all of this.",
    }
    for number, word in enumerate(("bun", "bun", "fox", "star", "fox"))
]
TABLES = {
    **dict.fromkeys(("posts", "matches", "annotators", "latest", "roster", "removed"), "*"),
    **dict.fromkeys(("rounds", "guidelines", "chain_documents", "chain_entries"), "*"),
    **dict.fromkeys(("chain_latest", "chain_revealed", "tombstones", "sealed", "weighed"), "*"),
    "entries": ENTRIES.columns,
    "revealed WHERE since NOT NULL": "*",
}


def state(project):
    """Every row that files share, and what a user sees of them. Undo lists are each file's own."""
    rows = project.database.rows
    found = {name: set(rows(f"SELECT {what} FROM {name}")) for name, what in TABLES.items()}
    shared = "SELECT * FROM documents WHERE name != 'identity'"
    found["documents"] = {n: (json.loads(v), s) for n, v, s in rows(shared)}
    found["listed"] = list(actions.list_matches(project))
    found["standing"] = actions.standing(project, "neopronoun")
    found["agreement"] = actions.agreement(project, "neopronoun")
    found["queues"] = queues_of(project)
    return found


def as_made(entries):
    """With the match that each was made on, wherever its work now counts."""
    return {(one[-1] or one[3], *one[:3], *one[4:-1]) for one in entries}


def queue_of(project, pack):
    """Suggestions matter only on what is still to do."""
    queue = actions.get_queue(project, "neopronoun", pack.annotator)
    to_do = set(queue.match_ids) - queue.labelled - queue.skipped
    return replace(queue, advised=queue.advised & to_do)


def pick(items, number):
    if not items:
        raise InputError("There is nothing to pick.")
    return items[number % len(items)]


def match(project, number):
    return actions.get_match(project, pick(actions.match_ids(project), number))


def fix_span(project, who, a, b):
    one = match(project, a)
    actions.fix_span(project, one.id, one.span.start, one.span.end + 1 + b % 3 * 2, annotator=who)


def edit_guidelines(project, who, a, b):
    scheme = actions.get_scheme(project, "neopronoun")
    actions.save_scheme(project, replace(scheme, guidelines=f"Version {b}"))


def mine(project, who, a, b):
    post = (POSTS[a % 5] | {"subreddit": ("example", "")[b % 2]}, *POSTS[3:])[b % 3]
    actions.mine(project, write_posts(project.path.with_suffix(".jsonl"), post))


def mine_version(project, who, a, b):
    post = POSTS[a % 2]
    edited = post["body"].replace("said", "has just said") + " And foxself."
    body = (post["body"], edited, "[deleted]")[b % 3]
    version = {"id": "t1_" * (b % 2) + post["id"], "body": body}
    actions.mine(project, write_posts(project.path.with_suffix(".jsonl"), version))


def mark_chains(project, who, a, b):
    post = match(project, a % 2).post
    document = actions.Document.from_sentences(post.id, [post.text.split()])
    project.gold_chains.add(document, post.id)
    editor = annotating.edit_chains(project, post.id, annotator=who)
    editor.undo() if b == 5 else editor.mark(b)


def person(project, number):
    return pick(actions.list_people(project), number).id


WORK = {
    "label": lambda p, who, a, b: actions.label(p, match(p, a).id, LABELS[b % 3], annotator=who),
    "bulk": lambda p, who, a, b: actions.label_type(p, match(p, a).id, "use", annotator=who),
    "note": lambda p, who, a, b: actions.set_note(p, match(p, a).id, "n" * b, annotator=who),
    "skip": lambda p, who, a, b: actions.skip(p, match(p, a).id, annotator=who),
    "flag": lambda p, who, a, b: actions.flag_hostile(p, match(p, a).id, b > 1, annotator=who),
    "undo": lambda p, who, a, b: actions.undo(p, annotator=who),
    "redo": lambda p, who, a, b: actions.redo(p, annotator=who),
    "fix": fix_span,
    "add": lambda p, who, a, b: actions.add_match(p, match(p, a % 2).id, 0, 4, annotator=who),
    "settle": lambda p, who, a, b: actions.adjudicate(
        p, match(p, a).id, LABELS[b % 3], adjudicator=who
    ),
    "known": lambda p, who, a, b: actions.set_known_answer(
        p, match(p, a).id, "use", purpose=("practice", "check")[b % 2], reason="r", adjudicator=who
    ),
    "requeue": lambda p, who, a, b: actions.requeue(p, [match(p, a).id], by=who),
    "look": lambda p, who, a, b: actions.reveal(p, [match(p, a).id], viewer=who),
    "add person": lambda p, who, a, b: actions.add_person(p, f"P{a}", "xe/xem", note="n" * (b % 2)),
    "edit person": lambda p, who, a, b: actions.edit_person(p, person(p, a), names=f"Q{b}"),
    "remove person": lambda p, who, a, b: actions.remove_person(p, person(p, a)),
    "undo person": lambda p, who, a, b: actions.undo_roster(p),
    "add set": lambda p, who, a, b: actions.add_set(p, actions.read_set("moth/mothself")),
    "remove set": lambda p, who, a, b: actions.remove_set(p, actions.read_set("moth/mothself")),
    "guidelines": edit_guidelines,
    "round": lambda p, who, a, b: team.start_round(p, ("pilot", "main", "Main")[b % 3]),
    "settings": lambda p, who, a, b: actions.save_settings(
        p,
        replace(actions.get_settings(p), overlap=b / 5, samples={"neopronoun": actions.Sample(3)}),
    ),
    "rest": lambda p, who, a, b: actions.set_annotator_active(p, who, bool(b % 2)),
    "mine": mine,
    "version": mine_version,
    "remove post": lambda p, who, a, b: team.remove_post(p, match(p, a).id),
    "chains": mark_chains,
}
UNDOABLE = ["label", "bulk", "note", "skip", "flag", "fix", "settle"]
COMMON = ["label", "label", "label", "undo", "undo", "fix", "add", "sync", "sync", "copy", "pack"]
COMMON += ["version"] * 2
small = st.integers(0, 5)
steps = st.tuples(st.sampled_from([*COMMON, *WORK]), st.integers(0, 2), small, small, small)
years = st.tuples(*[st.sampled_from([1970, 2026, 2099])] * 3)
few = settings(max_examples=settings().max_examples // 14, suppress_health_check=list(HealthCheck))


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    with actions.create_project(tmp_path_factory.mktemp("origin") / "origin.pronouns") as project:
        mine_posts(project, *POSTS[:3])
        for name in NAMES:
            actions.add_annotator(project, name)
        actions.add_person(project, "Robin", "they/them")
    return project.path


class Lab:
    """Three laptops, each with its own idea of the year."""

    def __init__(self, folder, stack, origin, years):
        self._folder, self._stack, self._numbers = folder, stack, count()
        self.laptops = [self.copy(origin) for _ in NAMES]
        self._years = years

    def new_path(self):
        return self._folder / f"{next(self._numbers)}.pronouns"

    def open(self, path):
        project = self._stack.enter_context(actions.open_project(path))
        project.database.run("PRAGMA synchronous = OFF")
        return project

    def copy(self, path):
        return self.open(shutil.copy(path, self.new_path()))

    def merged(self, first, *others):
        project = self.copy(first.path)
        team.merge(project, [other.path for other in others])
        return project

    def do(self, kind, place, name, a, b):
        project, other = self.laptops[place], self.laptops[a % 3]
        self._set_clock(project, self._years[place])
        with suppress(InputError):
            if kind == "sync":
                team.merge(project, other.path)
            elif kind == "copy":
                self.laptops[place] = self.copy(other.path)
            elif kind == "pack":
                pack = team.write_pack(other, NAMES[place], self.new_path())
                self.laptops[place] = self.open(pack.path)
                assert queue_of(self.laptops[place], pack) == queue_of(other, pack)
                self._check_privacy(self.laptops[place], pack.annotator)
            else:
                # Mostly a laptop's owner works on it, but anyone may.
                who = actions.pack_owner(project) or NAMES[name if name < 3 else place]
                WORK[kind](project, who, a, b)
        seconds = (self._years[place] - 1970) * 365 * 86400
        os.utime(self.laptops[place].path, (seconds, seconds))

    def _check_privacy(self, pack, owner):
        sql = "SELECT owner FROM entries WHERE owner != ''"
        owners = pack.database.rows(f"{sql} UNION SELECT owner FROM chain_entries")
        assert set(owners) <= {(owner,)}

    def _set_clock(self, project, year):
        project.database.run("PRAGMA trusted_schema = ON")
        project.database._connection.create_function("strftime", 2, lambda *_: f"{year}-01-01")


@contextmanager
def lab_after(origin, work, years):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        lab = Lab(Path(folder), stack, origin, years)
        for step in work:
            lab.do(*step)
        yield lab


def on(place, kind, a=0, b=0, name=5):
    return kind, place, name, a, b


SKEWED = (2099, 1970, 2026)
RIVALS = [
    *(on(place, "fix", b=place) for place in range(3)),
    *(on(place, "label", b=place, name=0) for place in range(3)),
    *(on(0, "edit person", b=1), on(1, "remove person"), on(2, "edit person", b=2)),
    *(on(2, "undo", name=0), on(2, "undo"), on(2, "redo")),
    *(on(0, "add"), on(0, "undo"), on(1, "add"), on(1, "label", a=3), on(2, "look", name=0)),
]
ROUND_TRIP = [
    *(on(0, "label"), on(0, "settle"), on(0, "round"), on(1, "pack"), on(2, "pack")),
    *(on(1, "label"), on(1, "chains"), on(2, "chains", b=1), on(2, "add"), on(0, "sync", a=1)),
    *(on(1, "undo"), on(0, "guidelines"), on(2, "remove post"), on(1, "mine", b=1)),
]


@few
@given(st.lists(steps, min_size=12, max_size=40), years)
@example(RIVALS, SKEWED)
@example(ROUND_TRIP, SKEWED)
def test_order_grouping_and_repeats_make_no_difference(origin, work, years):
    with lab_after(origin, work, years) as lab:
        a, b, c = lab.laptops
        before = [one.path.read_bytes() for one in lab.laptops]
        whole = lab.merged(a, b, c)
        expected = state(whole)
        for order in list(permutations(lab.laptops))[1:]:
            assert state(lab.merged(*order)) == expected
        assert state(lab.merged(lab.merged(a, b), c)) == expected
        assert state(lab.merged(a, lab.merged(b, c))) == expected

        settled = whole.path.read_bytes()
        assert not team.merge(whole, [c.path, b.path, a.path, whole.path]).changed
        assert state(whole) == expected
        assert whole.path.read_bytes() == settled
        assert [one.path.read_bytes() for one in lab.laptops] == before

        # What each file keeps up step by step is what a merge works out afresh.
        for laptop in lab.laptops:
            stepwise = state(laptop)
            laptop.history.digest()
            laptop.history.join_versions(None)
            assert state(laptop) == stepwise

        # Nothing is lost, except with a post that someone removed, and of that nothing is left.
        kept = {row[0] for row in expected["matches"]}
        markers, made = whole.markers.all(), as_made(expected["entries"])
        for own in map(state, lab.laptops):
            for entry in as_made(own["entries"]):
                assert entry in made if entry[0] in kept else entry[0] in markers
            for post_id, _, _, _, text, *_ in own["posts"]:
                assert (text.split()[0].encode() in settled) == (post_id not in markers)


@few
@given(st.lists(steps, max_size=20), years, small, st.permutations(range(3)))
def test_a_change_beats_all_that_it_knew_of_whatever_the_clocks_say(origin, work, years, a, order):
    with lab_after(origin, work, years) as lab:
        first, *others = (lab.laptops[place] for place in order)
        team.merge(first, [other.path for other in others])
        assume(actions.match_ids(first))
        lab.do(*on(order[0], "label", a, 1, name=0))
        last = first.database.value("SELECT at FROM entries ORDER BY stamp DESC")
        assert last.startswith(str(years[order[0]]))
        for kind in ("note", "fix", "settle", "edit person", "chains", "guidelines", "settings"):
            lab.do(*on(order[0], kind, a, 4, name=0))
        assert state(lab.merged(others[0], first, others[1])) == state(first)


@few
@given(
    st.lists(steps, max_size=20),
    st.lists(st.tuples(st.sampled_from(UNDOABLE), small, small), min_size=4, max_size=12),
)
def test_work_that_was_undone_costs_nobody_theirs(origin, work, tried):
    def values(project):
        fields = {one: project.history.fields(one) for one in actions.match_ids(project)}
        set_apart = {
            one: {k: v for k, v in fields[one].items() if k[0] != "span"} for one in fields
        }
        return set_apart, list(actions.list_matches(project))

    with lab_after(origin, work, SKEWED) as lab:
        whole, aside = lab.merged(*lab.laptops), lab.copy(origin)
        for kind, a, b in tried:
            with suppress(InputError):
                WORK[kind](aside, "Ann", a, b)
        while actions.undo(aside, annotator="Ann"):
            pass
        assert values(lab.merged(whole, aside)) == values(lab.merged(whole, lab.copy(origin)))
