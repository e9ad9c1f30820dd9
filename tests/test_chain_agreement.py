"""Agreement on chains, and the differences that an adjudicator settles."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pronoun_studio.coref.disputes import disputes, settled
from pronoun_studio.coref.markup import Entity, Markup
from pronoun_studio.domain.documents import Phrase
from pronoun_studio.metrics import chain_agreement


def markup(*chains, none=()):
    entities = (Entity(tuple(Phrase(at, at) for at in chain)) for chain in chains)
    return Markup.of(entities, (Phrase(at, at) for at in none))


def measure(documents):
    return chain_agreement.measure(list(map(chain_agreement.ComparedDocument, documents)))


def test_alpha_is_what_nltk_computes():
    """The value is from AnnotationTask(distance=masi_distance).alpha() of NLTK 3.10.4."""
    documents = [
        {
            "A": markup([0, 1, 2], [3, 4], none=[5]),
            "B": markup([0, 1], [2, 3, 4], none=[5]),
            "C": markup([0, 1, 2], [3, 4, 5]),
        },
        {"A": markup([0, 1], [2]), "B": markup([0, 1, 2], [3])},
    ]
    assert measure(documents).alpha_masi == pytest.approx(0.29737979149324123)


def test_the_f1_scores_of_a_worked_example():
    one, other = markup([0, 1, 2]), markup([0, 1], none=[2])
    muc, b_cubed, ceaf, lea = 2 / 3, 8 / 13, 4 / 5, 1 / 2
    for pair in ({"A": one, "B": other}, {"A": other, "B": one}):
        wanted = [4 / 5, (muc + b_cubed + ceaf) / 3, lea]
        assert measure([pair]).values[:3] == pytest.approx(wanted)


def test_what_is_undefined_is_none():
    assert measure([]).values == measure([{"A": markup(), "B": markup()}]).values == [None] * 4
    assert measure([dict.fromkeys("AB", markup([0, 1]))]).values == [1, 1, 1, None]
    assert measure([dict.fromkeys("AB", markup([0, 1], [2]))]).alpha_masi == 1
    assert measure([dict.fromkeys("AB", markup([0], [1]))]).values == [1, None, 1, 1]


@st.composite
def markups(draw):
    phrases = st.builds(
        lambda at, more: Phrase(at, at + more), st.integers(0, 6), st.integers(0, 1)
    )
    entity_of = draw(st.dictionaries(phrases, st.integers(0, 3), max_size=12))
    chains = [tuple(phrase for phrase in entity_of if entity_of[phrase] == n) for n in range(4)]
    people = st.sampled_from([None, None, "p", "q"])
    return Markup.of([Entity(chain, draw(people)) for chain in chains[1:]], chains[0])


@given(st.tuples(markups(), markups()), st.sampled_from([0, 1, "any"]), st.randoms())
def test_any_order_of_decisions_ends_in_one_marking(start, side, random):
    pair = start
    for _ in range(80):
        if not (found := disputes(pair, {Phrase(0, 0)})):
            break
        winner = random.choice([0, 1, 0, 1, None]) if side == "any" else side
        before, pair = pair, settled(pair, random.choice(found), winner)
        assert pair != before
        for one in pair:
            assert sum(map(len, one.chains)) + len(one.non_referential) == len(one.phrases)
    assert pair[0] == pair[1]
    assert side == "any" or pair[0] == start[side]


def test_a_chain_that_is_split_in_two_is_one_difference():
    pair = markup([0, 1, 2, 3, 4]), markup([0, 1], [2, 3, 4])
    (dispute,) = disputes(pair)
    assert settled(pair, dispute, 1) == (pair[1], pair[1])


def test_spans_in_one_chain_are_compared_before_those_that_overlap_more():
    # "Harrow , until July 1805 … the school"
    name, date, whole, later = Phrase(0, 0), Phrase(3, 4), Phrase(0, 4), Phrase(6, 7)
    left = Markup.of([Entity((name, later)), Entity((date,))])
    right = Markup.of([Entity((whole, later))])
    assert [(one.kind, *one.mentions) for one in disputes((left, right))] == [
        ("span", (name,), (whole,)),
        ("mention", (date,), (date,)),
    ]


def test_one_decision_does_not_make_the_next():
    pair = markup([0, 1], [2]), markup([0], [1, 2])
    pair = settled(pair, disputes(pair)[0], 0)
    assert [dispute.phrase for dispute in disputes(pair)] == [(2, 2)]
