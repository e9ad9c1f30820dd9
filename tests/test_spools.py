"""Spools and the id collections on them, against plain lists, with blocks of a few rows."""

import os
import resource
import tempfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pronoun_studio.domain import id_lists, spool
from pronoun_studio.domain.id_lists import IdList, IdMap, IdTable
from pronoun_studio.domain.spool import ROW, Spool, block_of
from pronoun_studio.runtime.errors import OutputError
from pronoun_studio.store.logical_clock import moments_of

NUMBERS = st.integers(0, 2**64 - 1)
NEAR = st.one_of(st.integers(0, 3), st.integers(2**64 - 3, 2**64 - 1), NUMBERS)
ROWS = st.lists(st.tuples(NEAR, NEAR, st.integers(0, 3)), max_size=60)


@pytest.fixture(autouse=True, scope="module")
def small_blocks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spool, "BLOCK", 4)
        patch.setattr(id_lists, "_AT_ONCE", 3)
        yield


def spool_of(rows):
    return Spool([np.array(rows, ROW)])


def rows_in(one):
    return [row for block in one.blocks() for row in block.tolist()]


def as_id(key):
    return f"{key:016x}"


@given(ROWS)
def test_sorting_is_by_order_and_then_key(rows):
    found = rows_in(spool_of(rows).sorted())
    assert sorted(found) == sorted(rows)
    assert [row[1::-1] for row in found] == sorted(row[1::-1] for row in rows)


@pytest.mark.parametrize("values", [1, 50, 2**63])
def test_runs_longer_than_a_round_are_merged(monkeypatch, values):
    monkeypatch.setattr(spool, "BLOCK", 300)
    keys, order = np.random.default_rng(0).integers(0, values, (2, 5000), np.uint64)
    found = rows_in(Spool([block_of(keys, order)]).sorted())
    assert [row[1::-1] for row in found] == sorted(zip(order.tolist(), keys.tolist(), strict=True))


@given(ROWS.filter(len), st.data())
def test_a_row_is_moved_or_removed_as_in_a_list(rows, data):
    one, places = spool_of(rows), st.integers(0, len(rows) - 1)
    source, target, gone = data.draw(st.tuples(places, places, places))
    one.move(source, target)
    rows.insert(target, rows.pop(source))
    one.remove(gone)
    del rows[gone]
    assert (len(one), rows_in(one)) == (len(rows), rows)


@given(st.lists(NEAR, max_size=30), st.slices(35), NEAR)
def test_an_id_list_reads_as_a_list(keys, part, other):
    ids = list(map(as_id, keys))
    listed = IdList.of(ids)
    assert listed == ids == list(listed)
    assert listed != [*ids, as_id(other)]
    assert listed[part] == ids[part]
    assert [listed[at] for at in range(-len(ids), len(ids))] == ids * 2
    assert list(map(listed.index, ids)) == list(map(ids.index, ids))
    assert (as_id(other) in listed) == (as_id(other) in ids)
    with pytest.raises(IndexError):
        listed[len(ids)]


@pytest.mark.parametrize("stranger", [None, 10, "", "a", "000000000000000A", "000000000000000a\n"])
def test_what_is_no_id_is_in_nothing(stranger):
    table = IdTable(spool_of([(10, 0, 0)]))
    assert "000000000000000a" in table.members([0])
    assert stranger not in table.members([0])
    with pytest.raises(ValueError, match="not in the list"):
        table.listed([0]).index(stranger)


@pytest.mark.parametrize("size", [0, 1, 64, 65, 700])
def test_an_id_map_reads_as_a_dict(size):
    chance = np.random.default_rng(size)
    keys = np.sort(chance.integers(1, 2**64 - 1, size, np.uint64))
    rows = block_of(keys, chance.integers(0, 9, size), chance.integers(0, 3, size))
    meanings = {0: "a", 2: "bc"}
    found = IdMap(IdTable(Spool([rows])), meanings)
    in_order = sorted(rows.tolist(), key=lambda row: row[1::-1])
    plain = {as_id(key): meanings[code] for key, _, code in in_order if code in meanings}
    assert list(found.items()) == list(plain.items())
    assert (len(found), list(found.values())) == (len(plain), list(plain.values()))
    near = [as_id(key + step) for key in keys.tolist() for step in (-1, 0, 1)]
    assert list(map(found.get, near)) == list(map(plain.get, near))
    assert found.where(lambda value: value == "a").listed() == [k for k in plain if plain[k] == "a"]
    assert found.picked(lambda value: value[1:]) == {k: "c" for k in plain if plain[k] == "bc"}
    assert found.tally(list)["c"] == list(plain.values()).count("bc")


@given(st.lists(st.tuples(st.integers(0, 10**10 - 1), st.integers(0, 16**7 - 1))))
def test_moments_sort_as_their_stamps_do(parts):
    stamps = sorted({f"{clock:010}{origin:07x}0000000".encode() for clock, origin in parts})
    moments = moments_of(stamps).tolist()
    assert moments == sorted(set(moments))
    assert all(moment < 2**62 for moment in moments)


def test_a_long_spool_leaves_no_file_with_a_name_and_none_open(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    one = Spool([block_of(np.arange(100, dtype=np.uint64))])
    handle = one._file.fileno()
    assert (os.fstat(handle).st_size, list(tmp_path.iterdir())) == (100 * ROW.itemsize, [])
    file = one._file
    del one
    assert file.closed


def test_no_room_for_a_spool_is_said_plainly():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
    try:
        with pytest.raises(OutputError, match="room in the temporary folder"):
            Spool([block_of(np.arange(100, dtype=np.uint64))])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
