from datetime import date

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from stems import stems

from pronoun_studio import actions
from pronoun_studio.actions import Entry, Mention, Occasion, Person, PronounSet, Verb, read_set
from pronoun_studio.english.lexicon import function_words
from pronoun_studio.pronouns.rewriting import Rewriter
from pronoun_studio.pronouns.sets import shipped_sets
from pronoun_studio.runtime.errors import InputError


def kim(pronouns):
    return Person(("Kim",), actions.parse_pronouns(pronouns, names=["Kim"]).answered())


def retell(text, source, pronouns, **occasion):
    mentions = Rewriter(text).mentions_of(read_set(source))
    return actions.rewrite(text, mentions, kim(pronouns), occasion=Occasion(**occasion)).text


@pytest.mark.parametrize(
    ("she", "they"),
    [
        ("She walks home and feeds her cat.", "They walk home and feed their cat."),
        (
            "She's gone. She's happy. She’s been there.",
            "They've gone. They're happy. They’ve been there.",
        ),
        ("Does she like it? Isn't she tired?", "Do they like it? Aren't they tired?"),
        ("She doesn't know, does she?", "They don't know, do they?"),
        ("I gave her her book. Let her go.", "I gave them their book. Let them go."),
        ("I told her mother. I told her lies.", "I told their mother. I told them lies."),
        (
            "Her book is hers; she wrote it herself.",
            "Their book is theirs; they wrote it themselves.",
        ),
        ("SHE IS HERE WITH HER DOG", "THEY ARE HERE WITH THEIR DOG"),
        ("She always tries, and never worries.", "They always try, and never worry."),
        ("She watches TV, goes out and buys milk.", "They watch TV, go out and buy milk."),
        ("She, however, was late.", "They, however, were late."),
        ("She likes cats and dogs.", "They like cats and dogs."),
        ("She wants to sit and talk.", "They want to sit and talk."),
        ("She thinks Tom sings and dances.", "They think Tom sings and dances."),
        ("Tom and she walk. She and Tom are here.", "Tom and they walk. They and Tom are here."),
        ("🦊 She has a cat that likes her.", "🦊 They have a cat that likes them."),
    ],
)
def test_she_and_they_turn_into_each_other(she, they):
    assert retell(she, "she", "they") == they
    assert retell(they, "they", "she") == she


@pytest.mark.parametrize(
    ("text", "source", "pronouns", "expected"),
    [
        ("His book is his.", "he", "xe/xem", "Xyr book is xyrs."),
        ("It is here. I like it.", "it", "he", "He is here. I like him."),
        ("🦊 is here. I saw 🦊s hat.", "🦊/🦊self", "they", "They are here. I saw their hat."),
        ("They've a car.", "they", "xe/xem", "Xe has a car."),
        ("They did it themself.", "they", "bun/bunself", "Bun did it bunself."),
        ("They'll sing and they'd left.", "they", "no pronouns", "Kim will sing and Kim had left."),
        ("I like her hat.", "she", "Kim/Kimself", "I like Kims hat."),
        (
            "She sings. She hums. She rests.",
            "she",
            "he/they, alternating",
            "He sings. They hum. He rests.",
        ),
        ("She sings.", "she", "any", "She sings."),
        ("She sings.", "she", "any but she", "Kim sings."),
        (
            "She met him at x.com/her, as she/her.",
            "she",
            "they",
            "They met him at x.com/her, as she/her.",
        ),
    ],
)
def test_other_ways_of_retelling(text, source, pronouns, expected):
    assert retell(text, source, pronouns) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She taught herself. She won.", "He taught himself. They won."),
        ("She won. She taught herself.", "He won. They taught themselves."),
        ("She taught her dog herself.", "He taught their dog himself."),
        ("She won. Tom let her teach herself.", "He won. Tom let them teach themselves."),
        ("She won. By herself, she built it.", "He won. By themselves, they built it."),
        ("She built her boat. All by herself.", "He built their boat. All by himself."),
        ("She herself says she won.", "He himself says they won."),
        ("She hit all who saw her and hid herself.", "He hit all who saw him and hid himself."),
        ("She knows, doesn't she? She does.", "He knows, doesn't he? They do."),
    ],
)
def test_a_reflexive_or_a_tag_follows_its_subjects_set(text, expected):
    assert retell(text, "she", "he/they, alternating") == expected


@pytest.mark.parametrize(
    ("text", "source", "pronouns", "expected"),
    [
        ("shes happy and Shes gone", "she", "they", "they're happy and They've gone"),
        (
            "i think hes late but hes got it",
            "he",
            "they",
            "i think they're late but they've got it",
        ),
        ("SHES HERE WITH HER DOG", "she", "they", "THEY'RE HERE WITH THEIR DOG"),
        ("shes here", "she", "xe", "xe's here"),
        ("shes here", "she", "she", "shes here"),
        ("theyre sure theyve won", "they", "he", "he's sure he's won"),
        ("theyll go, theyd like that", "they", "she", "she'll go, she'd like that"),
        ("theyll go", "they", "no pronouns", "Kim will go"),
        ("xes here and likes xyr job", "xe", "they", "they're here and like their job"),
        ("she runs and hes happy", "she", "they", "they run and hes happy"),
        ("she doesnt know, and isnt sure", "she", "they", "they dont know, and arent sure"),
        ("they dont know and they cant say", "they", "he", "he doesnt know and he cant say"),
        ("I hope hell be fine", "he", "they", "I hope they'll be fine"),
        ("Shed never say so, but shell come", "she", "he", "He'd never say so, but he'll come"),
        ("she shed a tear by the shed", "she", "he", "he shed a tear by the shed"),
        ("Shell prices rose. Her shell broke", "she", "he", "Shell prices rose. His shell broke"),
        ("hell no, what the hell do I care", "he", "she", "hell no, what the hell do I care"),
        ("heaven and hell have him", "he", "she", "heaven and hell have her"),
    ],
)
def test_contractions_without_an_apostrophe(text, source, pronouns, expected):
    assert retell(text, source, pronouns) == expected


def test_what_is_left_of_the_retold_set_is_listed():
    text = "She says shes fond of him and her aunt. See x.com/her."
    first, *others = actions.find_pronouns(text)
    result = actions.rewrite(text, [first], kim("they"))
    assert [(text[slice(*e.old)], result.text[slice(*e.new)]) for e in result.left_behind] == [
        ("she", "she"),
        ("her", "her"),
    ]
    assert not actions.rewrite(text, [first, *others], kim("they")).left_behind
    assert not actions.rewrite(text, [first], kim("she/they, alternating")).left_behind
    assert not actions.rewrite(text, [first], kim("any")).left_behind
    other_spelling = actions.rewrite("Xe lost xir hat.", [Mention(0, 2)], kim("he"))
    assert [edit.before for edit in other_spelling.left_behind] == ["xir"]


def test_a_name_in_capitals_is_not_shouting():
    text, dj = "I think DJ is here.", PronounSet.from_stem("DJ", "nameself")
    assert (
        actions.rewrite(text, Rewriter(text).mentions_of(dj), kim("they")).text
        == "I think they are here."
    )


def test_only_the_chosen_mentions_change():
    text = "She says she likes him."
    first, _, _ = actions.find_pronouns(text)
    assert actions.rewrite(text, [first], kim("they")).text == "They say she likes him."


def test_the_caller_overrules_the_rules():
    assert (
        actions.rewrite("I saw her duck", [Mention(6, 9, "objective")], kim("he")).text
        == "I saw him duck"
    )
    text, verbs = "She's loved and cares", (Verb(3, 5, "have"), Verb(16, 21))
    assert (
        actions.rewrite(text, [Mention(0, 3, verbs=verbs)], kim("they")).text
        == "They've loved and care"
    )
    assert actions.rewrite("She sings", [Mention(0, 3, verbs=())], kim("they")).text == "They sings"
    assert (
        actions.rewrite("Qe sings", [Mention(0, 2, "subjective")], kim("they")).text == "They sing"
    )


@pytest.mark.parametrize(
    ("mentions", "message"),
    [
        ([Mention(0, 99)], "not inside"),
        ([Mention(0, 3), Mention(2, 5)], "overlap"),
        ([Mention(4, 9)], "not a form"),
    ],
)
def test_bad_mentions_are_refused(mentions, message):
    with pytest.raises(InputError, match=message):
        actions.rewrite("She sings", mentions, kim("they"))


@pytest.mark.parametrize("pronouns", ["", "not she", "ask me", "mirror", "he/him at work"])
def test_nothing_is_retold_without_a_stated_set(pronouns):
    with pytest.raises(InputError, match="Kim’s pronouns are"):
        retell("She sings.", "she", pronouns)
    assert actions.preview(kim(pronouns)) is None
    assert retell("She sings.", "she", pronouns, name_only=True) == "Kim sings."


@pytest.mark.parametrize(
    ("pronouns", "occasion", "expected"),
    [
        ("", {}, "not stated"),
        ("she/they", {}, "she/her"),
        ("she/they", {"wanted": read_set("they")}, "they/them"),
        ("she/they, they preferred", {}, "they/them"),
        ("he, she on stage", {}, "he/him"),
        ("he, she on stage", {"context": "Stage"}, "she/her"),
        ("she on stage", {}, "not stated for this occasion"),
        ("he until 2020-01-01, she since 2020-01-02", {"day": date(2020, 1, 1)}, "he/him"),
        ("he until 2020-01-01, she since 2020-01-02", {"day": date(2020, 1, 2)}, "she/her"),
        ("they auxiliary, 🦊/🦊self", {}, "🦊/🦊self"),
        ("they auxiliary, 🦊/🦊self", {"auxiliary": True}, "they/them"),
        ("mirror", {"speaker": read_set("fae")}, "fae/faer"),
        ("any, not it", {}, "any pronouns but it/its"),
        ("no pronouns", {}, "the name alone"),
    ],
)
def test_which_set_applies(pronouns, occasion, expected):
    assert str(actions.usage(kim(pronouns), Occasion(**occasion))) == expected


def test_a_refused_set_is_never_used():
    she = read_set("she")
    assert actions.usage(kim("mirror, not she"), Occasion(speaker=she)).way == "unknown"
    with pytest.raises(InputError, match="not among"):
        actions.usage(kim("any but she"), Occasion(wanted=she))


@given(stems)
def test_a_name_is_never_evidence(name):
    assert str(actions.usage(Person((name,)))) == "not stated"


def using(one):
    return Person((), (Entry("set", one),))


@given(stems.map(PronounSet.from_stem) | st.sampled_from(shipped_sets()))
def test_the_preview_shows_all_five_forms(one):
    shown = [edit.after for edit in actions.preview(using(one)).edits]
    assert set(one.forms[1:]) <= set(shown)
    assert one.subjective[0].title() + one.subjective[1:] in shown


@given(stems)
def test_any_stem_goes_there_and_back(stem):
    text = (
        "So they walk. I saw them. That is their hat, and it was theirs. So they're by themselves."
    )
    assume(stem.lower() not in {*function_words(), "so", "saw", "hat", "walk", "walks", "s"})
    one = PronounSet.from_stem(stem)
    there = actions.rewrite(text, Rewriter(text).mentions_of(read_set("they")), using(one)).text
    a, b, c, d, e = one.forms
    assert there == f"So {a} walks. I saw {b}. That is {c} hat, and it was {d}. So {a}'s by {e}."
    assume(stem[-1] not in "sS")  # its possessive is spelled like its contraction
    assert actions.rewrite(there, Rewriter(there).mentions_of(one), kim("they")).text == text


WORDS = (
    "she She shes hell be her herself they theyre he his it 's ’re is does n't and walks , . ? ( \n"
)
texts = st.lists(
    st.sampled_from([*WORDS.split(" "), *" " * 12]) | stems | st.characters(codec="utf-8"),
    max_size=30,
).map("".join)


@given(
    texts, stems.map(PronounSet.from_stem).map(using) | st.sampled_from(["they", "none"]).map(kim)
)
def test_the_edits_account_for_every_change(text, person):
    result = actions.rewrite(text, actions.find_pronouns(text), person)
    restored = result.text
    for edit in reversed(result.edits):
        assert text[edit.old.start : edit.old.end] == edit.before
        assert result.text[edit.new.start : edit.new.end] == edit.after
        restored = restored[: edit.new.start] + edit.before + restored[edit.new.end :]
    assert restored == text
