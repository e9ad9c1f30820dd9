"""How often rewriting is right against a treebank's gold syntax, by rules and with the tagger.

python benchmarks/rewriting.py FOLDER_OF_CONLLU [--errors]
"""

import argparse
from collections import Counter
from collections.abc import Iterator

from pronoun_studio import actions
from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.records import Span
from pronoun_studio.english.lexicon import plain
from pronoun_studio.english.treebank import agreeing_verbs, case_of

THEY = actions.Person.using(actions.read_set("they/them"))
AS_PLURAL = {("be", "is"): "are", ("be", "'s"): "'re", ("be", "was"): "were", ("have", "'s"): "'ve"}


def changed_words(text: str, mention: actions.Mention) -> dict[int, str]:
    """By where they start. "isn't" counts as "is", since a treebank splits it."""
    edits = actions.rewrite(text, [mention], THEY).edits
    return {e.old.start: plain(e.after).removesuffix("n't") for e in edits if e.old != mention.span}


def checks(document: Document, mentions: list[actions.Mention]) -> Iterator[tuple[str, bool, Span]]:
    by_span = {mention.span: mention for mention in mentions}
    verbs, words, syntax = agreeing_verbs(document), document.words, document.syntax or ()
    for at, span in enumerate(document.spans):
        word, case, mention = plain(words[at]), case_of(words[at], syntax[at]), by_span.get(span)
        if case and word in ("her", "his"):
            is_right = mention is not None and mention.case == case
            yield "case of her and his", is_right, span
            if case == "objective":
                yield "case of her as an object", is_right, span
        if word in ("he", "she") and at in verbs:
            wanted = {
                document.spans[verb].start: AS_PLURAL.get((lemma, plain(words[verb])), lemma)
                for verb in verbs[at]
                if syntax[verb].tag == "VBZ" or plain(words[verb]) == "was"
                for lemma in [syntax[verb].lemma]
            }
            is_right = mention is not None and changed_words(document.text, mention) == wanted
            yield "all verbs of he and she, retold as they", is_right, span
            if wanted:
                yield "the same, where a verb must change", is_right, span


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--errors", action="store_true", help="print each one")
    options = parser.parse_args()
    documents = actions.read_documents(options.folder)
    with actions.Models() as models:
        analyses = models.analyse([document.bare() for document in documents], ())
    ways = {
        "rules": [actions.find_pronouns(document.text) for document in documents],
        "tagger": list(map(actions.tagged_mentions, analyses)),
    }
    for way, by_document in ways.items():
        right, total = Counter(), Counter()
        for document, mentions in zip(documents, by_document, strict=True):
            for name, is_right, (start, _) in checks(document, mentions):
                total[name] += 1
                right[name] += is_right
                if options.errors and not is_right:
                    print(f"  {name}: {document.text[:start][-40:]}>>{document.text[start:][:110]}")
        for name, count in sorted(total.items()):
            print(f"{way}, {name}: {right[name]} of {count} ({right[name] / count:.1%})")


if __name__ == "__main__":
    main()
