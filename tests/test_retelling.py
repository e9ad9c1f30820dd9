import pytest

from helpers import marked
from pronoun_studio import actions
from pronoun_studio.actions import Phrase
from pronoun_studio.runtime.errors import InputError

THEY = actions.read_statement("they/them")


def words(*places):
    return tuple(Phrase(at, at) for at in places)


def tagged(models, text):
    document = marked("tale", text)
    return models.analyse(document.bare(), ())[0], document.chains


def test_a_mention_moves_to_a_chain_a_lone_mention_or_a_new_chain():
    chains, (her, unlinked) = (words(0, 4, 6), words(2)), words(6, 9)
    assert actions.move_mention(chains, her, Phrase(2, 2)) == (words(0, 4), words(2, 6))
    assert actions.move_mention(chains, her, None) == (words(0, 4), words(2), words(6))
    assert actions.move_mention(chains, her, unlinked) == (words(0, 4), words(2), words(6, 9))
    assert actions.move_mention(chains, unlinked, her) == (words(0, 4, 6, 9), words(2))
    assert actions.move_mention(chains, Phrase(2, 2), her) == (words(0, 2, 4, 6),)


def test_a_referent_has_all_its_sets_and_things_come_last(models):
    text = "[1 The car ] lost [1 its ] wheel . / [2 Jo ] said [2 she ] lost [2 their ] way ."
    analysis, chains = tagged(models, f"{text} / [3 I ] called [4 Tom ] .")
    jo, car = actions.referents(analysis, chains)
    assert (jo.name, list(jo.by_set), car.name, list(car.by_set)) == (
        *("Jo", ["she", "they"]),
        *("", ["it"]),
    )
    by_name = jo.named_in(actions.usage(actions.read_statement("no pronouns")))
    assert "Jo said Jo lost Jo's way" in actions.retell_chain(analysis, jo.pronouns, by_name).text
    with pytest.raises(InputError, match="delex-sets"):
        actions.referents(analysis)


@pytest.mark.parametrize(
    ("text", "pronouns", "expected"),
    [
        ("shes happy and loves her job", "they", "they're happy and love their job"),
        (
            "I think hes been ill. Hes fine now.",
            "they",
            "I think they've been ill. They're fine now.",
        ),
        ("theyre late and theyve lost it", "he", "he's late and he's lost it"),
        ("xes late, and lost xyr keys", "they", "they're late, and lost their keys"),
        ("she doesnt know that shell be fine", "they", "they dont know that they'll be fine"),
        ("She taught herself. She won.", "he/they, alternating", "He taught himself. They won."),
    ],
)
def test_the_taggers_pronouns_are_retold_as_the_rules_are(models, text, pronouns, expected):
    (analysis,), person = models.analyse(text, ()), actions.read_statement(pronouns)
    found = actions.find_pronouns(text, analysis=analysis)
    chosen = actions.choose_mentions(found, actions.sets_used(found)[:1])
    assert actions.rewrite(text, chosen, person).text == expected

    chain = [one.phrase for one in analysis.pronouns if one.origin != "other"]
    result = actions.retell_chain(analysis, chain, actions.usage(person))
    assert result.text == expected or result.left_behind


def test_what_is_left_of_a_set_that_is_not_known_is_listed(models):
    analysis, (chain,) = tagged(models, "[1 Sam ] said [1 qe ] lost qir hat , and he left .")
    result = actions.retell_chain(analysis, chain, actions.usage(THEY))
    assert result.text == "Sam said they lost qir hat, and he left."
    assert [result.text[slice(*one.new)] for one in result.left_behind] == ["qir"]
