"""Sharing input out among workers, and going on after an interruption."""

import codecs
import gzip
import json
import multiprocessing
import os
import sys
from dataclasses import replace
from functools import reduce

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from helpers import run_json, tokens, write_posts
from pronoun_studio import actions
from pronoun_studio.actions import team
from pronoun_studio.formats import parts
from pronoun_studio.formats.posts import read_posts
from pronoun_studio.formats.read_report import ReadReport
from pronoun_studio.formats.streams import Stream
from pronoun_studio.workers import scanning

pytestmark = pytest.mark.usefixtures("as_large")
if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

COLUMNS = actions.Columns()
BOTH = actions.Query(("reflexives", "it"), it_sample=15)


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(parts, "PART_BYTES", 1000)


def numbered(path, count, first=0):
    return write_posts(path, *(f"it is s{n}self" for n in range(first, first + count)))


def stop_after(project, paths, query, share):
    reports = []
    return actions.mine(
        project,
        paths,
        query,
        on_progress=reports.append,
        cancelled=lambda: reports[-1].done >= share * reports[-1].total,
    )


def ids_of(path, *arguments, **options):
    actions.mine(path, *arguments, **options)
    with actions.open_project(path) as project:
        return actions.match_ids(project)


LINES = st.sampled_from(
    [
        b'{"body": "bunself"}',
        b'{"body": "caf\xc3\xa9 \xf0\x9f\xa6\x8aself"}',
        b"",
        b" ",
        b"[1",
        b"x y",
    ]
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=100)
@given(
    st.lists(LINES, max_size=30),
    st.sampled_from([b"\n", b"\r\n"]),
    st.sampled_from([b"", codecs.BOM_UTF8]),
    st.sampled_from([("a.jsonl", b'{"body": "first"}'), ("a.txt", b"first")]),
    st.integers(1, 80),
)
def test_parts_read_as_their_whole_file_does(tmp_path, monkeypatch, lines, end, bom, kind, size):
    (path := tmp_path / kind[0]).write_bytes(bom + end.join([kind[1], *lines]))
    monkeypatch.setattr(parts, "PART_BYTES", size)
    require_same_reading(path)


def readings(path):
    """The posts and the report, from the whole file and from its parts."""
    with Stream(path, tolerant=True) as whole:
        expected = list(filter(None, read_posts(whole, COLUMNS)))
    posts, reports = [], []
    for part in parts.split(path, COLUMNS):
        with part.open() as stream:
            posts += filter(None, read_posts(stream, COLUMNS))
        reports.append(stream.report)
    return (expected, whole.report), (posts, reduce(ReadReport.extend, reports, ReadReport()))


def require_same_reading(path):
    (expected, whole), (posts, report) = readings(path)
    assert posts == expected
    assert bool(report.cut_off) == bool(whole.cut_off)
    assert replace(report, cut_off=None) == replace(whole, cut_off=None)


def as_document(dump):
    records = ",\n".join(dump.read_text().splitlines())
    (path := dump.with_suffix(".json")).write_text(f"[\n{records}]")
    return path


def test_only_plain_json_lines_are_cut(tmp_path, small_parts):
    lines = numbered(tmp_path / "a.jsonl", 100).read_text()
    as_document(tmp_path / "a.jsonl")
    (tmp_path / "wide.jsonl").write_text(lines, encoding="utf-16")
    (tmp_path / "a.csv").write_text("id,body\n" + '1,"two\nlines"\n' * 200)
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(lines.encode(), 0))
    (tmp_path / "dates.jsonl").write_text('{"body": "a", "date": "04/03/2021"}\n' * 100)
    counts = {path.name: len(parts.split(path, COLUMNS)) for path in tmp_path.iterdir()}
    assert {name: count for name, count in counts.items() if count > 1} == {"a.jsonl": 7}


def test_a_document_that_ends_between_records_is_cut_off_in_every_run(
    project, tmp_path, small_parts
):
    dump = as_document(numbered(tmp_path / "a.jsonl", 100))
    dump.write_text(dump.read_text().removesuffix("]"))
    assert [actions.mine(project, dump).cut_off for _ in range(2)] == [[dump]] * 2


def test_workers_share_one_file_and_list_its_matches_in_order(tmp_path, monkeypatch):
    dump = numbered(tmp_path / "a.jsonl", 300)
    lines = dump.read_text().splitlines()
    lines[250] = "not json"
    dump.write_text("\n".join(lines * 2))
    alone = ids_of(tmp_path / "alone.pronouns", dump, BOTH)
    monkeypatch.setattr(parts, "PART_BYTES", 1000)
    with actions.create_project(tmp_path / "shared.pronouns") as project:
        children = set()
        result = actions.mine(
            project,
            dump,
            BOTH,
            workers=2,
            on_progress=lambda _: children.update(multiprocessing.active_children()),
        )
        assert actions.match_ids(project) == alone
    assert len(children) == 2
    assert [number for number, _ in result.files[dump].problems] == [251, 551]


def test_a_later_part_that_ends_first_is_still_listed_later(project, tmp_path, monkeypatch):
    files = [write_posts(tmp_path / "a.jsonl", "aself", "bself"), tmp_path / "b.jsonl"]
    write_posts(files[1], "aself", "cself")
    in_order = scanning.scan_here
    monkeypatch.setattr(scanning, "scan_here", lambda some, *rest: in_order(some[::-1], *rest))
    monkeypatch.setattr("pronoun_studio.actions.mining._SAVE_EVERY_MATCHES", 1)
    actions.mine(project, files)
    assert tokens(project) == ["aself", "bself", "cself"]


def test_zstd_dumps_take_turns_where_two_windows_would_not_fit(tmp_path, monkeypatch):
    for name in "ab":
        lines = numbered(tmp_path / name, 20).read_bytes()
        (tmp_path / f"{name}.zst").write_bytes(zstd.compress(lines))
    both = [parts.split(tmp_path / f"{name}.zst", COLUMNS)[0] for name in "ab"]
    assert scanning.fits(both[1], both[:1], 2 * max(part.window for part in both))
    assert not scanning.fits(both[1], both[:1], both[0].window)
    assert scanning.fits(parts.split(tmp_path / "a", COLUMNS)[0], both, 0)
    monkeypatch.setattr(scanning, "_spare_memory", lambda: 0)
    assert scanning.default_workers() == 1
    assert len(actions.mine(tmp_path / "p", [part.path for part in both], workers=2).files) == 2


@pytest.mark.parametrize("query", [actions.Query(), BOTH], ids=["reflexives", "with a sample"])
def test_a_rerun_goes_on_where_the_last_stopped(project, tmp_path, small_parts, query):
    files = [numbered(tmp_path / f"{n}.jsonl", 100, 100 * n) for n in range(2)]
    total = sum(file.stat().st_size for file in files)
    first = stop_after(project, files, query, 0.7)
    assert (first.cancelled, list(first.files)) == (True, files[:1])
    second = actions.mine(project, files, query)
    assert second.bytes_skipped == first.bytes_read == total - second.bytes_read
    assert (second.repeats, list(second.files)) == (0, files)
    assert actions.match_ids(project) == ids_of(tmp_path / "unbroken.pronouns", files, query)


@pytest.mark.parametrize("query", [actions.Query(), BOTH], ids=["reflexives", "with a sample"])
def test_a_rerun_lists_matches_in_order_though_later_parts_had_ended_first(
    project, tmp_path, monkeypatch, small_parts, query
):
    dump, in_order = numbered(tmp_path / "a.jsonl", 200), scanning.scan_here
    unbroken = ids_of(tmp_path / "unbroken.pronouns", dump, query)
    monkeypatch.setattr(scanning, "scan_here", lambda some, *rest: in_order(some[::-1], *rest))
    for share in (0.4, 0.5):
        assert stop_after(project, dump, query, share).cancelled
    actions.mine(project, dump, query)
    assert actions.match_ids(project) == unbroken


def test_a_run_in_between_does_not_mix_with_one_that_was_stopped(project, tmp_path):
    files = [write_posts(tmp_path / f"{n}.jsonl", f"{n}self", f"{n}{n}self") for n in "abc"]
    stop_after(project, files[:2], actions.Query(), 0.5)
    actions.mine(project, files[2])
    actions.mine(project, files[:2])
    assert tokens(project) == ["aself", "aaself", "bself", "bbself", "cself", "ccself"]


def test_a_new_project_outlives_an_error_once_a_part_is_saved(tmp_path, monkeypatch):
    files = [write_posts(tmp_path / f"{n}.jsonl", f"it is {n}") for n in "ab"]
    query, scan = actions.Query(("it",)), scanning.scan_here

    def failing(some, *rest):
        yield from scan(some[:1], *rest)
        raise actions.StudioError("A worker died.")

    with monkeypatch.context() as patch:
        patch.setattr(scanning, "scan_here", failing)
        patch.setattr("pronoun_studio.actions.mining._SAVE_FINISHED_SECONDS", -1)
        with pytest.raises(actions.StudioError, match="next run goes on"):
            actions.mine(tmp_path / "new.pronouns", files, query)
    result = actions.mine(tmp_path / "new.pronouns", files, query)
    assert (result.matches, result.bytes_skipped) == (2, files[0].stat().st_size)


def test_a_finished_file_is_read_again_only_when_something_has_changed(project, tmp_path):
    (dump := tmp_path / "a.jsonl").write_text('{"body": "aself"}\nnot json\n')

    def is_read(*query, **options):
        result = actions.mine(project, dump, *query, **options)
        assert result.bad_lines == 1
        return result.bytes_read > 0

    assert is_read()
    assert not is_read()
    assert is_read(again=True)
    assert is_read(actions.Query(subreddits=("a",)))
    actions.add_set(project, actions.read_set("zo/zom/zor/zors/zomself"))
    assert is_read()
    dump.write_text('{"body": "bself"}\nnot json\n')
    os.utime(dump, (1, 1))
    assert is_read()
    assert tokens(project) == ["aself", "bself"]


def test_a_cut_off_file_is_never_taken_as_finished(project, tmp_path):
    (dump := tmp_path / "a.jsonl").write_text('{"body": "aself"}\n{"body": "bs')
    for _ in range(2):
        result = actions.mine(project, dump)
        assert (result.cut_off, result.bytes_skipped) == ([dump], 0)


def test_removing_a_post_drops_an_unfinished_sample(project, tmp_path):
    files = [write_posts(tmp_path / f"{n}.jsonl", {"id": n, "body": f"it {n}self"}) for n in "ab"]
    stop_after(project, files, BOTH, 0.5)
    assert project.database.value("SELECT count(*) FROM candidates") == 2  # with its post's text
    team.remove_post(project, "a")
    assert project.database.value("SELECT count(*) FROM candidates") == 0
    assert actions.mine(project, files, BOTH).removed == 2
    assert tokens(project) == ["bself", "it"]


def test_a_removed_post_keeps_its_room_in_a_resumed_sample(project, tmp_path, small_parts):
    dump, query = numbered(tmp_path / "a.jsonl", 200), actions.Query(("it",), it_sample=15)
    actions.mine(project, dump, query)
    first, *others = actions.list_matches(project)
    team.remove_post(project, first.id)
    for share in (0.7, 0.5):
        assert stop_after(project, dump, query, share).cancelled
    assert project.database.value("SELECT match FROM candidates WHERE id = ?", [first.id]) == b""
    assert first.post.text.encode() not in project.path.read_bytes()
    result = actions.mine(project, dump, query)
    assert result.bytes_skipped
    assert (result.matches, result.repeats, result.removed) == (0, 14, 1)
    assert list(actions.list_matches(project)) == others


def test_the_command_says_what_it_skipped(tmp_path):
    dump, project = numbered(tmp_path / "a.jsonl", 3), tmp_path / "p.pronouns"
    size = dump.stat().st_size
    keys = ("matches", "repeats", "bytes", "bytes_skipped")
    results = (run_json("mine", project, dump, *more) for more in ([], [], ["--again"]))
    assert [[result[key] for key in keys] for result in results] == [
        [3, 0, size, 0],
        [0, 0, 0, size],
        [0, 3, size, 0],
    ]
    assert json.dumps(str(dump))[1:-1].encode() not in project.read_bytes()
