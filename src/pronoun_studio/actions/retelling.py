"""Finding a text's pronouns, and retelling the chosen ones in a person's."""

from collections.abc import Collection, Iterable, Sequence

from pronoun_studio.actions.sets import set_index
from pronoun_studio.pronouns.people import Occasion, Person, Usage, usage
from pronoun_studio.pronouns.referents import of_unknown_sets, with_tags
from pronoun_studio.pronouns.rewriting import Mention, Rewriter, Rewritten
from pronoun_studio.pronouns.sets import PronounSet
from pronoun_studio.pronouns.tagged import Analysis
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store.project import Project

# The stand-in belongs to no set, so that every form is an edit.
_STAND_IN = PronounSet("pro0", "pro1", "pro2", "pro3", "pro4")
_PREVIEW = """Pro0 is here early and wants to start.
I saved a seat for pro1.
This is pro2 notebook.
The idea was pro3.
Pro0 wrote the talk pro4."""


def find_pronouns(
    text: str,
    *,
    project: Project | None = None,
    source: PronounSet | Sequence[PronounSet] | None = None,
    analysis: Analysis | None = None,
) -> list[Mention]:
    """Every third-person pronoun of `text` in reading order, with its set and its case.

    It does not say whom each refers to. The `project`'s sets are known too. `source` is a set that
    the text is known to use: its forms count even where they are ordinary words, and a form that it
    shares with another set is its own. With the models' `analysis` of the text, cases and verbs are
    the tagger's, not the plain rules'.
    """
    sources = [source] if isinstance(source, PronounSet) else source or ()
    mentions = Rewriter(text, set_index(project)).find(sources)
    return with_tags(text, mentions, analysis) if analysis else mentions


def sets_used(mentions: Iterable[Mention]) -> list[PronounSet]:
    """The sets of the `mentions` in order of appearance, but it/its last: it is often nobody's."""
    used = dict.fromkeys(mention.source for mention in mentions if mention.source)
    return sorted(used, key=lambda pronouns: pronouns.key[0] == "it")


def choose_mentions(mentions: Sequence[Mention], sources: Collection[PronounSet]) -> list[Mention]:
    """Those `mentions` that are of the `sources`, the sets that the text uses for one person.

    With no `sources`, the text must use one set.
    """
    if sources:
        return [mention for mention in mentions if mention.source in sources]
    used = dict.fromkeys(pronouns.short for pronouns in sets_used(mentions))
    if len(used) > 1:
        raise InputError(
            f"The text uses {', '.join(used)}. Say which is the person’s with --from, "
            "or choose mentions with --chain or --only."
        )
    return list(mentions)


def rewrite(
    text: str,
    mentions: Iterable[Mention],
    person: Person,
    *,
    occasion: Occasion | None = None,
    project: Project | None = None,
    analysis: Analysis | None = None,
) -> Rewritten:
    """Retell the `mentions` of `text` as `person` has asked for the `occasion`.

    This refuses if they have stated nothing usable. The `project`'s sets are known too. With the
    models' `analysis`, what is left behind of a set that is not known is listed too.
    """
    return rewrite_as(text, list(mentions), usage(person, occasion), project, analysis)


def rewrite_as(
    text: str, mentions: list[Mention], wish: Usage, project: Project | None, tags: Analysis | None
) -> Rewritten:
    """As `rewrite`, given how the person is to be referred to, and any analysis as `tags`."""
    alike = of_unknown_sets(tags, mentions) if tags else ()
    return Rewriter(text, set_index(project)).rewrite(mentions, wish, alike)


def preview(person: Person, *, occasion: Occasion | None = None) -> Rewritten | None:
    """Sentences with all five forms that apply to `person` on the `occasion`.

    None where no one way of speaking follows, as with "any".
    """
    wish, rewriter = usage(person, occasion), Rewriter(_PREVIEW)
    can_be_shown = wish.sets or (wish.way == "name" and wish.name)
    return rewriter.rewrite(rewriter.mentions_of(_STAND_IN), wish) if can_be_shown else None
