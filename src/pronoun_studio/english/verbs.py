"""Finds the verbs that agree with a subject, and puts them in the other number."""

from collections.abc import Iterator
from dataclasses import dataclass

from pronoun_studio.domain.records import Span
from pronoun_studio.english import lexicon
from pronoun_studio.english.lexicon import CLITICS, FLOATING_QUANTIFIERS, QUESTION_WORDS, words
from pronoun_studio.english.pronoun_forms import POSSESSIVES, SUBJECTS
from pronoun_studio.english.tokens import Tokens, with_apostrophe

_NEW_CLAUSE = (*SUBJECTS, "which", '"', "“", "”")


@dataclass(frozen=True, slots=True)
class Verb:
    """A word that agrees with a subject, from offset `start` up to `end` in the text."""

    start: int
    end: int
    lemma: str | None = None
    """For "'s": "be" or "have". By default the rules decide."""

    @property
    def span(self) -> Span:
        """Where it stands in the text."""
        return Span(self.start, self.end)


def find_verbs(tokens: Tokens, subject: Span, *, plural: bool) -> list[Verb]:
    """The verbs that show the subject's number. `plural` is the number that it has now."""
    before, after = tokens.around(subject)
    if tokens.is_inverted(before, after):
        verbs = [before] if _shows_number(tokens, before, plural) else []
    elif _is_joined(tokens, before):
        verbs = []
    else:
        first = tokens.verb_slot(after)
        word = tokens[first]
        is_auxiliary = word in CLITICS or lexicon.is_auxiliary(word) or word in words("modals")
        if not (is_auxiliary or tokens.is_content_word(first)):
            return []
        verbs = [first] if _shows_number(tokens, first, plural) else []
        verbs += _coordinated(tokens, first, plural, present=bool(verbs))
    return [Verb(*tokens.spans[index]) for index in verbs]


def clitic_after(tokens: Tokens, subject: Span) -> Verb | None:
    """The "'s" or the like that follows a subject, if one does."""
    after = tokens.around(subject)[1]
    return Verb(*tokens.spans[after]) if tokens[after] in CLITICS else None


def is_contracted(tokens: Tokens, subject: Span) -> bool:
    """Whether a clitic follows the subject without its apostrophe, as in "shes"."""
    clitic = clitic_after(tokens, subject)
    return clitic is not None and Span(subject.start, clitic.end) in tokens.contracted


def is_perfect(tokens: Tokens, clitic: Verb) -> bool:
    """Whether "'s" is "has", or "'d" is "had"."""
    if clitic.lemma:
        return clitic.lemma == "have"
    before, after = tokens.around(clitic.span)
    after += tokens[before] in QUESTION_WORDS  # where's she gone
    main = tokens.past_adverbs(after)
    word = tokens[main]
    if tokens[before + 1] == "'d":
        return word == "better" or (lexicon.is_participle(word) and word not in words("verbs"))
    has_object = tokens[main + 1] in words("determiners", "pronouns")
    looks_back = any(tokens[at] in ("never", "ever", "already") for at in range(after, main))
    is_active = lexicon.is_participle(word) and (has_object or looks_back)
    return is_active or word in words("perfect_only")


def as_meant(tokens: Tokens, verb: Verb) -> str:
    """A verb as it is typed, but with the apostrophe that "shes" lacks."""
    typed, before = tokens.text[verb.start : verb.end], tokens.around(verb.span)[0]
    return f"'{typed}" if tokens[before + 1] == f"'{typed.lower()}" else typed


def agreeing(tokens: Tokens, verb: Verb, *, plural: bool) -> str:
    """A verb or clitic in that number, with the capitals and apostrophe that it was typed with."""
    old, following = as_meant(tokens, verb), tokens[tokens.around(verb.span)[1]]
    word = with_apostrophe(lexicon.plain(old))
    if plural:
        new = lexicon.as_plural(word, is_have=word == "'s" and is_perfect(tokens, verb))
    elif word in ("'re", "'ve"):
        owns = word == "'ve" and following in words("determiners") - FLOATING_QUANTIFIERS
        new = " has" if owns else "'s"  # "she's a car" says something else
    else:
        new = lexicon.agree(word, plural=False)
    return old if new == word else _in_the_style_of(old, new)


def spelt_out(tokens: Tokens, clitic: Verb) -> str | None:
    """The word that "'ll" or "'d" stands for, after a space. None for any other clitic."""
    old = as_meant(tokens, clitic)
    full = {"ll": " will", "d": " had" if is_perfect(tokens, clitic) else " would"}
    new = full.get(old[1:].lower())
    return new and _in_the_style_of(old, new)


def _in_the_style_of(old: str, new: str) -> str:
    if "'" not in old:
        new = new.replace("'", "’" if "’" in old else "")
    return new.upper() if old.isupper() else new.capitalize() if old[0].isupper() else new


def _is_joined(tokens: Tokens, before: int) -> bool:
    """In "Tom and they walk", the verb is plural whichever pronoun stands there."""
    partner, lead = tokens[at := before - 1], tokens[before - 2]
    if tokens[before] != "and" or partner in words("verbs"):  # an order: "Ask and they answer"
        return False
    is_name = tokens.is_content_word(at) and tokens.text[tokens.spans[at].start].isupper()
    opens_clause = lead in ("", ".", "!", "?") or lead in words("subordinators")
    return opens_clause and (is_name or partner in ("you", *SUBJECTS))


def _shows_number(tokens: Tokens, index: int, plural: bool) -> bool:
    word = tokens[index]
    if word in CLITICS:
        return word in (("'re", "'ve") if plural else ("'s",))
    if word in words("unchanging"):  # "they put": go by the tense of the verbs around it
        around = [tokens[at] for at in range(index - 25, index + 15)]
        pasts = [other for other in around if lexicon.is_past(other)]
        presents = [other for other in around if lexicon.is_auxiliary(other) and other not in pasts]
        return plural and len(pasts) <= len(presents)
    return lexicon.is_auxiliary(word, plural=plural) or lexicon.is_present(word, plural=plural)


def _coordinated(tokens: Tokens, first: int, plural: bool, *, present: bool) -> Iterator[int]:
    """Later verbs of the same subject: "walks home and is tired"."""
    last = first
    # After a modal, "do" or "to", "and" may join bare verbs: "they want to sit and talk".
    bare = plural and tokens[first] in (*words("modals"), "do", "don't")
    for index in tokens.rest_of_sentence(first + 1):
        word = tokens[index]
        if word in _NEW_CLAUSE or word in words("subordinators"):
            return
        bare |= plural and word == "to" and tokens[index + 1] in words("verbs")
        if word == "," or word in words("coordinators"):
            verb = tokens.past_adverbs(index + 1)
            if verb > last and tokens[verb] not in CLITICS and _shows_number(tokens, verb, plural):
                if lexicon.is_auxiliary(tokens[verb]):
                    is_tag = tokens[verb + 1] in (*SUBJECTS, "it", "you", "there")
                    joins = not is_tag and not (bare and tokens[verb] in ("have", "do"))
                else:
                    joins = present and not bare and _reads_as_verb(tokens, last, index, verb)
                if joins:
                    last = verb
                    yield verb
        elif lexicon.is_auxiliary(word) and index > last + 1 and not bare:
            return  # another clause, with a subject of its own


def _reads_as_verb(tokens: Tokens, last_verb: int, joint: int, index: int) -> bool:
    """Tells "walks and talks" and "cooks rice and eats it" from "likes cats and dogs"."""
    word, following = tokens[index], tokens[index + 1]
    if lexicon.is_auxiliary(following) or (word, following) == ("like", ","):
        return False
    if tokens[joint] != "," and joint - (tokens[joint - 1] == ",") == last_verb + 1:
        return True
    if following in POSSESSIVES or tokens[index - 1] in ("never", "always", "often"):
        return True
    has_object = following in words("determiners", "pronouns") and following != "that"
    after_plural = joint > last_verb + 1 and lexicon.is_present(tokens[joint - 1], plural=False)
    is_frequent = lexicon.agree(word, plural=True) in words("verbs")
    if has_object:
        return is_frequent or lexicon.is_present(word, plural=False)
    return is_frequent and not after_plural
