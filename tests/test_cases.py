"""The reference cases and the real data, through the real command."""

import json

import pytest

from helpers import CASES, DATA, json_lines, needs_data, run, run_json
from pronoun_studio import actions
from pronoun_studio.tasks import all_finders

EXIT_CODES = {"ok": 0, "warning": 0, "incomplete": 3, "error": 1}


def cases(folder):
    expected = json.loads((CASES / folder / "expected.json").read_text(encoding="utf-8"))
    return [pytest.param(CASES / folder / case["file"], case, id=case["file"]) for case in expected]


@pytest.mark.parametrize(("path", "case"), cases("mining"))
def test_mining_case(path, case, tmp_path):
    project = tmp_path / "p.pronouns"
    result = run(
        "mine", project, path, "--find", "reflexives", "--json", code=EXIT_CODES[case["outcome"]]
    )
    assert bool(result.stderr) == (case["outcome"] != "ok")
    if case["outcome"] == "error":
        assert "a, b" in result.stderr
        assert "--text-column" in result.stderr
        assert result.stdout == ""
        assert list(tmp_path.iterdir()) == []
        return
    summary = json.loads(result.stdout)
    matches = json_lines(run("matches", project, "--json").stdout)
    assert [match["token"] for match in matches] == case["tokens"]
    assert [match["text"][match["start"] : match["end"]] for match in matches] == case["tokens"]
    assert summary["matches"] == len(case["tokens"])
    assert summary["bad_lines"] == (case["outcome"] == "warning")
    assert ("line 2" in result.stderr) == (case["outcome"] == "warning")


@pytest.mark.parametrize(("path", "case"), cases("agreement"))
def test_agreement_case(path, case):
    report = run_json("agreement", path)
    assert report["pairs"].keys() == case["pairs"].keys()
    for name, pair in case["pairs"].items():
        assert {key: report["pairs"][name][key] for key in pair} == pytest.approx(pair, abs=1e-6)
    for name in ("fleiss_kappa", "krippendorff_alpha"):
        assert report[name] == pytest.approx(case[name], abs=1e-6)
        assert (report["details"][name]["reason"] is None) == (case[name] is not None)


@needs_data
def test_every_real_reddit_file_mines(project, as_large):
    folder = DATA / "reddit"
    result = actions.mine(
        project, folder, actions.Query(tuple(all_finders()), it_sample=300), workers=2
    )
    assert set(result.files) == {
        p for p in folder.rglob("*") if p.is_file() and "LICENSE" not in p.name
    }
    assert (result.bad_lines, result.cut_off) == (0, [])
    assert {"xerself", "zir", "themself"} <= dict(actions.count_types(project)).keys()
    assert actions.count_matches(project, actions.Filter(task="it")) == 300
    assert all(m.post.subreddit and m.post.created_utc for m in actions.list_matches(project))


@needs_data
def test_the_byte_scan_loses_nothing_in_real_dumps(project, as_large):
    folder = DATA / "reddit" / "pushshift"
    assert actions.mine(project, folder).matches > 0
    assert actions.mine(project, folder, actions.Query(exact_counts=True)).matches == 0
