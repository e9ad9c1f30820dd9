import json
import multiprocessing
from dataclasses import replace
from datetime import date

import pytest

from helpers import mine_posts, tokens, write_posts
from pronoun_studio import actions
from pronoun_studio.runtime.progress import Progress

pytestmark = pytest.mark.usefixtures("as_large")


def test_ids_come_from_content(project, tmp_path):
    first = write_posts(tmp_path / "a.jsonl", "one bunself")
    second = write_posts(tmp_path / "b.jsonl", "two bunself")  # the same source id
    assert actions.mine(project, [first, second]).matches == 2
    again = actions.mine(project, [second, first], again=True)
    assert (again.matches, again.repeats) == (0, 2)
    actions.mine(tmp_path / "other.pronouns", [second, first], workers=2)
    with actions.open_project(tmp_path / "other.pronouns") as other:
        assert set(actions.match_ids(other)) == set(actions.match_ids(project))


def test_authors_are_not_stored(project):
    assert mine_posts(project, {"body": "bunself", "author": "a_findable_name"})
    assert b"a_findable_name" not in project.path.read_bytes()


def test_filters(project, tmp_path):
    day = 1600000000  # 2020-09-13
    dump = write_posts(
        tmp_path / "a.jsonl",
        {"body": "earlyself", "created_utc": day - 86400},
        {"body": "keptself", "created_utc": str(day)},
        {"body": "lateself", "created_utc": day + 86400},
        {"body": "elsewhereself", "created_utc": day, "subreddit": "other"},
        {"body": "undatedself"},
    )
    query = actions.Query(
        subreddits=("r/EXAMPLE",), since=date(2020, 9, 13), until=date(2020, 9, 13)
    )
    result = actions.mine(project, dump, query)
    assert tokens(project) == ["keptself"]
    assert result.unplaced == 1


def test_the_stop_list_is_the_projects_own(project):
    actions.save_settings(
        project, replace(actions.get_settings(project), stop_list=("themself", "ze"))
    )
    mine_posts(project, "ze saw themself and myself")
    assert tokens(project) == ["myself"]


def test_the_sample_of_it_depends_on_the_seed_alone(tmp_path):
    files = [
        write_posts(tmp_path / f"{n}.jsonl", *(f"it is {n} {i}" for i in range(100))) for n in "ab"
    ]

    def sample(name, paths, seed, workers):
        query = actions.Query(("it",), it_sample=20, seed=seed)
        actions.mine(tmp_path / name, paths, query, workers=workers)
        with actions.open_project(tmp_path / name) as project:
            return set(actions.match_ids(project))

    first = sample("1", files, 1, 0)
    assert len(first) == 20
    assert sample("2", files[::-1], 1, 2) == first
    assert sample("3", files, 2, 0) != first


def test_broken_lines_are_numbered_deep_in_a_file(project, tmp_path):
    lines = [json.dumps({"id": n, "body": "plain words " * 10}) for n in range(20_000)]
    lines[9_999], lines[14_999], lines[17_999] = "not json", '{"body": "cut', '{"body": oops}'
    lines[16_999] = '{"body": "cut sho{"id": 1, "body": "glued on"}'
    lines[18_999] = '{"body": "bunself"}'
    (dump := tmp_path / "a.jsonl").write_text("\n".join(lines) + "\n")
    result = actions.mine(project, dump)
    assert [number for number, _ in result.files[dump].problems] == [10_000, 15_000, 17_000]
    assert tokens(project) == ["bunself"]
    assert actions.mine(project, dump, actions.Query(check_every_line=True)).bad_lines == 4


@pytest.mark.parametrize("workers", [0, 1])
def test_cancelling_keeps_what_was_found_and_a_rerun_finishes(project, tmp_path, workers):
    files = [write_posts(tmp_path / f"{n}.jsonl", f"{n}self saw it") for n in ("bun", "fox", "cat")]
    reports, query = [], actions.Query(("reflexives", "it"))
    result = actions.mine(
        project,
        files,
        query,
        workers=workers,
        on_progress=reports.append,
        cancelled=lambda: any(report.matches for report in reports),
    )
    assert result.cancelled
    assert tokens(project) == ["bunself"]
    assert reports[-1].total == sum(file.stat().st_size for file in files) == 3 * reports[-1].done
    assert multiprocessing.active_children() == []
    assert actions.mine(project, files, query).matches == 5


def test_a_worker_that_dies_is_reported_and_leaves_no_new_project(tmp_path, monkeypatch):
    # On a busy machine the child starts so slowly that its first part would be saved at once.
    monkeypatch.setattr("pronoun_studio.actions.mining._SAVE_FINISHED_SECONDS", 600)
    files = [write_posts(tmp_path / f"{n}.jsonl", "nothing") for n in range(5)]

    def kill(_):
        for child in multiprocessing.active_children():
            child.kill()
            child.join()

    with pytest.raises(actions.StudioError, match="died"):
        actions.mine(tmp_path / "p.pronouns", files, workers=1, on_progress=kill)
    assert not (tmp_path / "p.pronouns").exists()


def test_one_unusable_file_stops_the_run_before_it_changes_anything(project, tmp_path):
    with pytest.raises(actions.StudioError, match="does not exist"):
        actions.mine(project, [write_posts(tmp_path / "a.jsonl", "bunself"), tmp_path / "typo.zst"])
    assert tokens(project) == []


def test_a_file_without_posts_is_pointed_out(project, tmp_path):
    (tmp_path / "a.csv").write_text("id,body\n")
    assert actions.mine(project, tmp_path / "a.csv").warnings == ["a.csv holds no posts."]


def test_text_that_may_have_been_missed_is_pointed_out(project, tmp_path):
    (table := tmp_path / "a.csv").write_text("title,words\nfoxself,bunself\n")
    title_only, no_subreddit = actions.mine(
        project, table, actions.Query(subreddits=("a",))
    ).warnings
    assert title_only.endswith("text column: words.")
    assert "1 matching post with no subreddit" in no_subreddit


def test_mining_a_folder_again_passes_over_exports(project, tmp_path):
    (match,) = mine_posts(project, "bunself")
    actions.label(project, match, "use", annotator="A")
    for name in ("gold.jsonl", "gold.csv"):
        actions.export(project, tmp_path / name)
    assert actions.mine(project, tmp_path).matches == 0


def test_progress_gives_bytes_and_time_left():
    progress = Progress("Mining", 3 * 10**9, 12 * 10**9, elapsed=60, matches=1)
    assert str(progress) == "Mining: 3.0 GB of 12.0 GB · 1 match · 3 min left"


def test_searching_treats_the_query_as_text(project):
    ids = mine_posts(
        project, "100% bunself", "ÉCOLE foxself", {"body": "bunself", "subreddit": "b"}
    )

    def found(**where):
        return actions.match_ids(project, actions.Filter(**where))

    assert found(search="%") == ids[:1]
    assert found(search="école") == ids[1:2]
    assert found(search="' OR 1 --") == []
    assert found(type="BUNSELF", subreddit="B") == ids[2:]
    assert actions.count_types(project) == [("bunself", 2), ("foxself", 1)]
