"""The id collections that queries return, against plain lists and dicts."""

import json
import pickle
import random
import resource
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pronoun_studio.runtime.errors import OutputError
from pronoun_studio.store import results
from pronoun_studio.store.results import IdMap, IdTable, id_list

IDS = st.one_of(st.integers(0, 3), st.integers(0, 2**64 - 1)).map("{:016x}".format)


@pytest.fixture(autouse=True, scope="module")
def small_batches():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(results, "_ROWS_AT_ONCE", 3)
        yield


@given(st.lists(IDS, max_size=30, unique=True), st.slices(35), IDS)
def test_an_id_list_reads_as_a_list(ids, part, other):
    listed = id_list(ids)
    assert listed == ids == list(listed)
    assert listed != [*ids, other]
    assert listed[part] == ids[part]
    assert [listed[at] for at in range(-len(ids), len(ids))] == ids * 2
    assert list(map(listed.index, ids)) == list(map(ids.index, ids))
    assert (other in listed) == (other in ids)
    with pytest.raises(IndexError):
        listed[len(ids)]


@pytest.mark.parametrize("stranger", [None, 10, [], "", "\ud800", "10", "0000000000000010\n"])
def test_what_is_no_id_is_in_nothing(stranger):
    table = IdTable.of([("0000000000000010", 0)])
    assert "0000000000000010" in table.members(0)
    assert stranger not in table.members(0)
    with pytest.raises(ValueError, match="not in the list"):
        table.ids.index(stranger)


@pytest.mark.parametrize("size", [0, 1, 200])
def test_an_id_map_reads_as_a_dict_on_any_thread(size):
    chance = random.Random(size)
    rows = [(chance.randrange(9), chance.randbytes(8).hex(), n % 3) for n in range(size)]
    values = {0: "a", 2: "bc"}
    with ThreadPoolExecutor(1) as thread:
        groups = ((code, json.dumps({match_id: key})) for key, match_id, code in rows)
        mapped = IdMap(thread.submit(IdTable, groups).result(), values)
    plain = {match_id: values[code] for _, match_id, code in sorted(rows) if code in values}
    assert list(mapped.items()) == list(plain.items())
    assert (len(mapped), list(mapped.values())) == (len(plain), list(plain.values()))
    assert [mapped.get(row[1]) for row in rows] == [plain.get(row[1]) for row in rows]
    assert mapped.where("a".__eq__).listed() == [key for key in plain if plain[key] == "a"]
    assert mapped.picked(lambda value: value[1:]) == {k: "c" for k in plain if plain[k] == "bc"}
    assert mapped.tally(list)["c"] == list(plain.values()).count("bc")
    assert list(pickle.loads(pickle.dumps(mapped)).items()) == list(plain.items())


def test_no_room_for_a_long_result_is_said_plainly():
    ids = json.dumps({f"{number:0500}": number for number in range(10_000)})
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
    try:
        with pytest.raises(OutputError, match="room in the temporary folder"):
            IdTable([(0, ids)])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
