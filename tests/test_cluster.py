"""Mining on a Dask cluster."""

import socket
from contextlib import closing
from pathlib import Path

import pytest

from cluster import Cluster
from helpers import run_json, write_posts
from pronoun_studio import actions
from pronoun_studio.formats import parts
from pronoun_studio.mining.search import Lexicon
from pronoun_studio.workers import scanning

QUERY = actions.Query(("reflexives", "known", "it"), it_sample=50)


@pytest.fixture
def dump(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "PART_BYTES", 40_000)
    texts = (f"It is s{n}self, says xe." if n % 50 == 0 else "It is plain." for n in range(20_000))
    return write_posts(tmp_path / "dump.jsonl", *texts)


def matches_in(path):
    with actions.open_project(path) as project:
        return list(actions.list_matches(project))


def test_a_cluster_finds_what_a_local_run_does_whatever_befalls_it(tmp_path, dump, monkeypatch):
    """One cluster serves every case, since it takes seconds to start."""
    actions.mine(tmp_path / "local", dump, QUERY)
    expected = matches_in(tmp_path / "local")
    assert len(expected) == 850
    (tmp_path / "elsewhere").mkdir()
    with closing(Cluster(tmp_path / "elsewhere")) as cluster:
        address = cluster.address
        with monkeypatch.context() as patch, pytest.raises(actions.StudioError, match="no workers"):
            patch.setattr(scanning, "_WORKERLESS_SECONDS", 0.3)
            actions.mine(tmp_path / "none", dump, QUERY, scheduler=address)
        assert not (tmp_path / "none").exists()
        first, _ = cluster.add_workers(2)

        finders = ("--find", "reflexives", "--find", "known", "--find", "it", "--sample", 50)
        run_json("mine", "whole", dump.name, *finders, "--scheduler", address, cwd=tmp_path)
        assert matches_in(tmp_path / "whole") == expected

        reports = []

        def kill_a_worker(progress):
            reports.append(progress)
            if len(reports) == 3:
                first.kill()
                first.wait()

        actions.mine(tmp_path / "killed", dump, QUERY, scheduler=address, on_progress=kill_a_worker)
        assert reports[2].done < reports[2].total / 2
        assert matches_in(tmp_path / "killed") == expected

        reports.clear()
        resumed = {"scheduler": address, "on_progress": reports.append}
        assert actions.mine(
            tmp_path / "resumed", dump, QUERY, **resumed, cancelled=lambda: len(reports) > 5
        ).cancelled
        assert actions.mine(tmp_path / "resumed", dump, QUERY).bytes_skipped > 200_000
        assert set(matches_in(tmp_path / "resumed")) == set(expected)

        gone = write_posts(tmp_path / "gone.jsonl", "bunself")
        moved = [parts.Part(gone, 0, 1)]
        with monkeypatch.context() as patch, pytest.raises(actions.StudioError, match="not see"):
            patch.setattr(Path, "absolute", lambda path: path.with_name("only here"))
            list(scanning.scan_on_cluster(moved, QUERY, Lexicon(), address))

        with pytest.raises(actions.StudioError, match="is gone"):
            actions.mine(
                tmp_path / "lost",
                dump,
                QUERY,
                scheduler=address,
                on_progress=lambda _: cluster.scheduler.kill(),
            )


def test_an_address_without_a_scheduler_leaves_no_project(tmp_path, dump, monkeypatch):
    monkeypatch.setattr(scanning, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(actions.StudioError, match="No Dask scheduler answers"):
            actions.mine(tmp_path / "p", dump, scheduler=f"127.0.0.1:{unused.getsockname()[1]}")
    for address in ("", "tcp://", "no port"):
        with pytest.raises(actions.StudioError, match="not a scheduler"):
            actions.mine(tmp_path / "p", dump, scheduler=address)
    assert not (tmp_path / "p").exists()
