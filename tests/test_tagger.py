import random
import re
import zlib

import pytest
from in_process import run_here

from helpers import DATA, json_lines, needs_data, run
from pronoun_studio import actions
from pronoun_studio.english.pronoun_forms import CASES
from pronoun_studio.pronouns.invented import INVENTED_KINDS, Inventor
from pronoun_studio.pronouns.sets import shipped_sets

FIVE_FORMS = (
    "My friend Robin said that {0} would come, so I waited for {1}. {5} brought {2} guitar. "
    "The songs were all {3}, and {0} had recorded them {4}."
)


def tags(models, text, **options):
    (analysis,) = models.analyse(text, (), **options)
    spans = analysis.tags_as_dict()["spans"]
    return [(text[span["start"] : span["end"]], span["label"]) for span in spans]


@pytest.mark.parametrize(
    "forms",
    [
        "she/her/her/hers/herself",
        "xe/xem/xyr/xyrs/xemself",
        "qi/qim/qir/qirs/qimself",
        "moss/moss/moss's/moss's/mossself",
        "🐈‍⬛/🐈‍⬛/🐈‍⬛s/🐈‍⬛s/🐈‍⬛self",
        "42/42/42s/42s/42self",
    ],
)
def test_all_five_cases(models, forms):
    forms = forms.split("/")
    found = tags(models, FIVE_FORMS.format(*forms, forms[0].capitalize()))
    assert set(zip(forms, CASES, strict=True)) <= set(found)
    assert "Robin" not in dict(found)


@pytest.mark.parametrize(
    "text",
    [
        "the star fell",
        "the fae stole it",
        "I ate a bun and paid 3 dollars per day 😂",
        "The star fell. The fae stole it.",
        "Kai is my friend. Kai likes tea.",
        "Jo lost the keys, so we waited outside.",
        "",
        " \n ",
    ],
)
def test_ordinary_words_are_left_alone(models, text):
    assert tags(models, text) == []


# Model-written for this test. A digit stands for the form of that case.
FLOOR_SENTENCES = (
    "My neighbour knocked because {0} had locked {4} out again.",
    "I asked {1} about the leak, and {0} sent {2} plumber round.",
    "The nurse checked {2} watch before {0} called the next patient.",
    "That green bicycle is {3}, so please give it back to {1}.",
    "Dana is moving on Friday and {0} needs help with {2} piano.",
    "we told {1} the shop was shut but {0} went anyway lol",
    "The chef burnt {4} on the oven and dropped {2} tray.",
    "Our results were poor, but {3} were worse, and {0} knew it.",
    "If you see Noor, tell {1} that {2} parcel has come.",
    "Nobody helped {1}, so {0} taught {4} to swim.",
)
FLOOR_SETS = (
    "jhe/jhem/jhur/jhurs/jhurself",
    "dhee/dhaer/dhir/dhirs/dhirself",
    "comet/comet/comets/comets/cometself",
    "wisp/wisp/wisps/wisps/wispself",
    "🦉/🦉/🦉s/🦉s/🦉self",
    "64/64/64s/64s/64self",
)
FLOOR_DECOYS = (
    "A comet passed last night, and comets always draw a crowd.",
    "One wisp of smoke rose from the chimney.",
    "Room 64 is free after lunch, and 64 chairs are waiting.",
    "Up all night again 🦉 so I need coffee",
    "Noor drove to Leeds and Dana took the train.",
    "teh bus was late agian so i walked",
    "The tickets cost nine pounds per person.",
    "Rain fell on the roof, and the leaf stuck to the window.",
)


def test_the_shipped_tagger_stays_above_its_floor(models):
    """On sets that neither ship nor can be drawn for training, in short texts."""
    texts, expected = [], []
    for forms in (written.split("/") for written in FLOOR_SETS):
        assert not any(forms[0] in known.key for known in shipped_sets())
        assert zlib.crc32(forms[0].encode()) % 3 == 0  # the third that training leaves out
        for sentence in FLOOR_SENTENCES:
            for slot in re.finditer(r"\{(\d)\}", sentence):
                start = len(sentence[: slot.start()].format(*forms))
                expected.append((len(texts), start, CASES[int(slot[1])]))
            texts.append(sentence.format(*forms))
    labels = {
        (number, span["start"]): span["label"]
        for number, analysis in enumerate(models.analyse([*texts, *FLOOR_DECOYS], ()))
        for span in analysis.tags_as_dict()["spans"]
    }
    tagged = [labels.pop((number, start), None) for number, start, _ in expected]
    in_the_right_case = sum(tag == case for tag, (*_, case) in zip(tagged, expected, strict=True))
    # Of 132 pronouns it finds all, 131 in the right case, and nothing else.
    assert len(expected) - tagged.count(None) >= 128
    assert in_the_right_case >= 126
    assert len(labels) <= 1, labels


def test_a_word_can_be_both_in_one_text(models):
    text = "Wren said star was tired. Star looked at the star in the sky and hugged starself."
    (analysis,) = models.analyse(text, ())
    assert [pronoun.word for pronoun in analysis.pronouns] == [2, 6, 16]


def test_a_set_that_is_added_is_known_at_once(models, project):
    text = "We looked at the drawings of blorp."
    one = actions.PronounSet.of(["blee", "blorp", "bler", "blers", "blorpself"])
    actions.add_set(project, one)
    (analysis,) = models.analyse(text, (), knowledge=actions.knowledge_of(project))
    assert [(p.case, p.origin, p.source) for p in analysis.pronouns[1:]] == [
        ("objective", "known", one)
    ]


def test_the_tokenizer_keeps_forms_whole():
    from pronoun_studio.models.tokenizer import split_words

    text = (
        '🦊self, 👩🏽‍🚀s cat and 1/3self left. "Xe\'ll go?" xe asked. lol\n\nx-e ran' + "!" * 9000
    )
    document = split_words(actions.Document("d", text), ["x-e"])
    assert [" ".join(sentence)[:30] for sentence in document.sentences] == [
        "🦊self , 👩🏽‍🚀s cat and 1/3self ",
        '" Xe \'ll go ? " xe asked .',
        "lol",
        "x-e ran" + "!" * 23,
    ]
    assert [text[start:end] for start, end in document.spans] == list(document.words)


def test_as_a_spacy_component(encoder_folder, tmp_path):
    import spacy

    from pronoun_studio.models.tokenizer import blank_pipeline

    nlp = blank_pipeline()
    nlp.add_pipe("pronoun_tagger")
    nlp.to_disk(tmp_path / "pipeline")
    doc = spacy.load(tmp_path / "pipeline")("I think  Fox fed 🦊self before 🦊 left.")
    found = [(span.text, span.label_, span[0].pos_) for span in doc.spans["pronouns"]]
    assert found == [("🦊self", "reflexive", "PRON"), ("🦊", "subjective", "PRON")]


def test_the_command(encoder_folder, tmp_path):
    source = tmp_path / "texts.jsonl"
    source.write_text('{"text": "🎉  I met xem."}\n{"sentences": [["Ze", "\'s", "here"]]}\n')
    first, second = json_lines(run("tag", source, "--json").stdout)
    assert first["text"] == "🎉  I met xem."
    assert [(s["start"], s["end"], s["label"]) for s in first["spans"]] == [(9, 12, "objective")]
    assert second["text"][: second["spans"][0]["end"]] == "Ze"


def test_rewriting_takes_cases_and_verbs_from_the_tagger(models):
    text = "She's gone home. She walks her dog and then meets her friends, who love her."
    (analysis,) = models.analyse(text, ())
    mentions = actions.find_pronouns(text, analysis=analysis)
    assert all(mention.verbs is not None for mention in mentions)
    assert actions.rewrite(text, mentions, actions.read_statement("they/them")).text == (
        "They've gone home. They walk their dog and then meet their friends, who love them."
    )


@needs_data
def test_sets_for_testing_are_never_sets_for_training():
    corpus = actions.read_documents(DATA / "ontogum" / "dev")
    trained, tested = (
        {inventor.invent(kind).key[0] for kind in INVENTED_KINDS for _ in range(300)}
        for inventor in (Inventor(corpus, random.Random(1), held_out=h) for h in (False, True))
    )
    assert min(len(trained), len(tested)) > 300
    assert not trained & tested
    assert not (trained | tested) & {form for one in shipped_sets() for form in one.key}


def test_the_rewrite_command_can_ask_the_tagger(encoder_folder):
    arguments = ("pronouns", "rewrite", "-", "--to", "they/them", "--tagger")
    assert run_here(*arguments, input="She walks her dog.").stdout == "They walk their dog.\n"
