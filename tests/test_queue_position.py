"""The place in a queue, after any moves, against what has been recorded."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from helpers import mine_posts
from pronoun_studio import actions
from pronoun_studio.actions.queue_position import QueuePosition
from pronoun_studio.domain.labels import Label

WORK = {"labelled": actions.Work(Label("use")), "skipped": actions.Work(skipped=True)}
MOVES = ("labelled", "skipped", "undone", "back", "on", "go_to", "stay_on", "drop", "reopen")


@pytest.fixture
def queue(project):
    """Five of the eight matches, of which one is skipped and one labelled."""
    mine_posts(project, *(f"{number} bunself" for number in range(8)))
    actions.save_settings(project, actions.Settings(samples={"neopronoun": actions.Sample(5)}))
    order = actions.get_queue(project, "neopronoun", "A").match_ids
    actions.label(project, order[3], "use", annotator="A")
    actions.skip(project, order[1], annotator="A")
    return actions.get_queue(project, "neopronoun", "A")


def test_a_visitor_stays_only_if_it_was_labelled(project, queue):
    place = QueuePosition(queue)
    passing, staying, _ = (one for one in actions.match_ids(project) if one not in place.ids)
    place.go_to(passing)
    assert (place.current, len(place.ids)) == (passing, 6)
    place.step(1)
    assert (place.current, place.ids) == (queue.match_ids[2], queue.match_ids)
    place.go_to(staying)
    place.record(staying, WORK["labelled"])
    place.advance()
    assert place.ids == [*queue.match_ids[:2], staying, *queue.match_ids[2:]]
    assert (place.current, place.labelled) == (queue.match_ids[2], 2)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(MOVES), st.integers(0, 7)), max_size=25))
def test_no_move_loses_work_or_ends_the_queue_early(project, queue, moves):
    ids, place = actions.match_ids(project), QueuePosition(queue)
    done = dict.fromkeys(queue.skipped, "skipped") | dict.fromkeys(queue.labelled, "labelled")
    for move, number in moves:
        current = place.current
        if move in ("go_to", "stay_on"):
            getattr(place, move)(ids[number])
            assert place.current == ids[number]
        elif move in ("back", "on"):
            place.step(1 if move == "on" else -1)
        elif move == "reopen":
            place.reopen_skipped()
            done = {one: state for one, state in done.items() if state != "skipped"}
        elif current and move in WORK:
            place.record(current, WORK[move])
            place.advance()
            done[current] = move
        elif current:
            place.drop_current() if move == "drop" else place.record(current, actions.Work())
            done.pop(current, None)
        listed, states = list(place.ids), list(done.values())
        assert len(set(listed)) == len(listed)
        assert {one for one in listed if not place.is_open(one)} == done.keys()
        assert (place.labelled, place.skipped) == tuple(map(states.count, WORK))
        assert place.current or len(done) == len(listed)
