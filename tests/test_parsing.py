import json
from datetime import date

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st
from stems import stems

from helpers import DATA, needs_data
from pronoun_studio.actions import (
    Entry,
    PronounSet,
    parse_pronouns,
    read_set,
    read_sets,
    to_openpronoun,
)
from pronoun_studio.english.pronoun_forms import CASES
from pronoun_studio.pronouns.openpronoun import display, entries_from_json, entry_to_json
from pronoun_studio.pronouns.sets import form_key, shipped_sets
from pronoun_studio.runtime.errors import InputError, UnansweredError

SCHEMA_KEYS = {*CASES, "type", "display", "ranking", "exclude", "context", "privacy"}


def conformance(name):
    return json.loads((DATA / "openpronoun" / f"{name}.json").read_text(encoding="utf-8"))["cases"]


def read(text, **options):
    return [entry.summary for entry in parse_pronouns(text, **options).entries]


@needs_data
def test_openpronouns_parsing_cases():
    cases = conformance("parsing")
    found = {c["name"]: to_openpronoun(parse_pronouns(c["input"]).entries) for c in cases}
    assert found == {case["name"]: case["expected"] for case in cases}


@needs_data
def test_openpronouns_formatting_cases():
    for case in conformance("formatting"):
        entries, options = entries_from_json(case["input"]), case["options"]
        shown = display(entries, options["form"], public=options.get("audience") == "public")
        assert shown == case["expected"], case["name"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        ("n/a", []),
        ("she/they", ["she/her", "they/them"]),
        ("xe", ["xe/xem"]),
        ("xe/they", ["xe/xem", "they/them"]),
        ("he/xe", ["he/him", "xe/xem"]),
        ("ze/they", ["ze/zir", "they/them"]),
        ("They / Ze / HE", ["they/them", "ze/zir", "he/him"]),
        ("ze/hir/they", ["ze/hir", "they/them"]),
        ("they/bun", ["they/them", "bun/bunself"]),
        ("she/any", ["she/her", "Any pronouns"]),
        ("Any / She", ["Any pronouns", "she/her"]),
        ("ze/any/all", ["ze/zir", "Any pronouns"]),
        ("any pronouns/xe/xem", ["Any pronouns", "xe/xem"]),
        ("he/no pronouns", ["he/him", "No pronouns (use name)"]),
        ("she/any but he", ["she/her", "Any pronouns", "he/him (refused)"]),
        ("bun/bunself/any", ["bun/bunself", "Any pronouns"]),
        ("mirror/mirrorself", ["mirror/mirrorself"]),
        ("ze/hir/hirs", ["ze/hir"]),
        ("ze hir hirs", ["ze/hir"]),
        ("Bun / Bunself", ["bun/bunself"]),
        ("🐈‍⬛/🐈‍⬛self", ["🐈‍⬛/🐈‍⬛self"]),
        ("2/5/2/5self", ["2/5/2/5self"]),
        ("zo/zom/zor/zors/zomself", ["zo/zom"]),
        ("any", ["Any pronouns"]),
        ("no pronouns", ["No pronouns (use name)"]),
        ("mirror pronouns", ["Mirror pronouns"]),
        ("he/him, just not they/them", ["he/him", "they/them (refused)"]),
        ("anything but she or he", ["Any pronouns", "she/her (refused)", "he/him (refused)"]),
        ("she/they, they preferred", ["she/her", "they/them (preferred)"]),
        ("he/she, alternating", ["he/him (alternating)", "she/her (alternating)"]),
        ("she/her on stage, he/him otherwise", ["she/her (on stage)", "he/him"]),
        ("they since 2020-01-02", ["they/them (since 2020-01-02)"]),
        ("https://en.pronouns.page/ze/hir", ["ze/hir"]),
        ("pronouns.page/he&they", ["he/him (alternating)", "they/them (alternating)"]),
    ],
)
def test_what_is_plain_is_read_without_a_question(text, expected):
    assert read(text) == expected
    assert parse_pronouns(text).questions == []


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("ze", "ze/hir/hir/hirs/hirself"),
        ("fox/foxs", "fox/fox/foxs/foxs/foxself"),
        ("🐙", "🐙/🐙/🐙s/🐙s/🐙self"),
        ("zo/zom", "zo/zom/zom/zoms/zomself"),
        ("I loathe she/her", "she/her/her/hers/herself (refused)"),
        ("John", None),
        ("https://en.pronouns.page/@someone", None),
    ],
)
def test_what_is_doubtful_is_kept_as_typed_and_asked_about(text, offered):
    (reading,) = parse_pronouns(text).questions
    assert reading.entry == Entry("custom", display=text)
    assert offered is None or offered in map(str, reading.choices)


def test_questions_are_answered_by_number():
    parsed = parse_pronouns("she, ze, fox/foxs")
    assert [e.summary for e in parsed.answered([2, 1])] == ["she/her", "ze/hir", "fox/foxself"]
    for answers in ([], [2], [2, 0], [9, 1]):
        with pytest.raises(UnansweredError, match=r"\[1\]"):
            parsed.answered(answers)
    with pytest.raises(InputError, match="more answers"):
        parsed.answered([1, 1, 1])


def test_the_usual_reading_needs_no_answer_but_takes_one():
    parsed = parse_pronouns("ze/they, fox/foxs")
    assert [reading.entry.summary for reading in parsed.assumed] == ["ze/zir"]
    assert [e.summary for e in parsed.answered([1])] == ["ze/zir", "they/them", "fox/foxself"]
    assert [e.summary for e in parsed.answered([2, 1])] == ["ze/hir", "they/them", "fox/foxself"]


def test_several_sets_are_read_where_a_list_is_wanted():
    assert [one.short for one in read_sets(["xe/they", "they/any"])] == ["xe/xem", "they/them"]
    with pytest.raises(InputError, match="names no set"):
        read_sets("any")
    with pytest.raises(InputError, match="not one set"):
        read_set("xe/they")


def test_only_the_persons_own_name_settles_a_nameself_set():
    assert parse_pronouns("Wren/Wrenself").questions
    parsed = parse_pronouns("Wren/Wrenself", names=["Wren"])
    assert (parsed.questions, parsed.entries[0].pronouns.kind) == ([], "nameself")


@pytest.mark.parametrize("one", shipped_sets(), ids=lambda one: ascii(str(one)))
def test_a_shipped_set_is_read_from_its_five_forms(one):
    assert read_set(str(one)) == one
    assert parse_pronouns(str(one)).entries == (Entry("set", one),)


def test_what_openpronoun_has_no_key_for_comes_back_from_its_list():
    she, they = read_set("she"), read_set("they")
    entries = (
        Entry("set", she, "alternating", "on stage", date(2020, 1, 1), date(2021, 1, 1)),
        Entry("set", they, "alternating"),
        Entry("mirror"),
    )
    assert entries_from_json(to_openpronoun(entries)) == entries


@given(stems)
@example("1SELF")
def test_any_stem_makes_a_set(stem):
    expected = PronounSet.from_stem(stem)
    assume(not any(form_key(stem) in one.key for one in shipped_sets()))
    for typed in (f"{stem}/{stem}self", str(expected)):
        (entry,) = parse_pronouns(typed, names=[stem]).entries
        assert entry.pronouns.forms == expected.forms


FIELD_WORDS = "she they/them ze not any at work ( ) , / and preferred pronouns.page/ : & 1 self"
fields = st.text() | st.lists(
    st.sampled_from([*FIELD_WORDS.split(), " ", " ", "since 2020-01-01", "until 2019-01-01"])
    | stems
    | st.characters()
).map("".join)


@given(fields)
def test_no_field_is_dropped_and_every_reading_can_be_saved(text):
    parsed = parse_pronouns(text[:1000])
    if any(character.isalnum() for character in text) and text.strip().lower() not in ("na", "n/a"):
        assert parsed.readings
    for reading in parsed.readings:
        assert reading.question or reading.entry.type != "custom"
        for entry in reading.choices:
            (saved,) = entries_from_json([entry_to_json(entry)])
            assert saved.type == entry.type
    assert all(item.keys() <= SCHEMA_KEYS for item in to_openpronoun(parsed.entries) or ())
