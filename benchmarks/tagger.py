"""What the tagger finds, and what it should not.

python benchmarks/tagger.py FOLDER_OF_CONLLU [--gicoref FILE] [--errors]
python benchmarks/tagger.py FOLDER_OF_CONLLU --bonuses
"""

import argparse
import random
from collections.abc import Sequence
from itertools import cycle
from unittest.mock import patch

from pronoun_studio import actions
from pronoun_studio.domain.documents import Document
from pronoun_studio.english.treebank import case_of
from pronoun_studio.formats.corpora.stories import shipped_stories
from pronoun_studio.models.caches import LruCache
from pronoun_studio.models.engine import Engine
from pronoun_studio.models.tagger import BONUSES
from pronoun_studio.pronouns.invented import INVENTED_KINDS, Inventor
from pronoun_studio.pronouns.sets import shipped_sets
from pronoun_studio.runtime.progress import unreported
from pronoun_studio.studies.delexicalization import retell_words

# The neopronouns among the one-word mentions of the GICoref documents that were measured.
GICOREF_FORMS = "ae aer ey hir hirself hy hym ne nem nir xe xir xirs ze zie zir"
FIVE_FORMS = "I thanked {1} for {2} cake . The idea was {3} , and {0} baked it {4} ."


class Benchmark:
    def __init__(self, show_errors: bool) -> None:
        self._engine, self._show_errors = Engine(actions.ModelOptions()), show_errors
        self._engine.cache = LruCache(1 << 30, lambda features: features.nbytes)

    def tag(
        self, documents: Sequence[Document], *, known_sets: bool = True
    ) -> list[actions.Analysis]:
        knowledge = actions.Knowledge() if known_sets else None
        return self._engine.tag(documents, knowledge, unreported)

    def error(self, document: Document, at: int) -> None:
        if self._show_errors:
            start, end = document.spans[at]
            text = document.text
            print(f"  {text[:start][-50:]}[{text[start:end]}]{text[end:][:40]}")

    def false_pronouns(self, analyses: Sequence[actions.Analysis]) -> None:
        false = 0
        for analysis in analyses:
            document = analysis.document
            for at in found(analysis):
                if not case_of(document.words[at], document.syntax[at]):
                    false += 1
                    self.error(document, at)
        words = sum(len(analysis.document.words) for analysis in analyses)
        print(f"false pronouns: {false} in {words:,} words ({false / words * 1000:.2f} in 1,000)")

    def unseen_sets(self, analyses: Sequence[actions.Analysis]) -> None:
        inventor = Inventor([a.document for a in analyses], random.Random(1), held_out=True)
        for kind in INVENTED_KINDS:
            told = [retell_words(analysis, kind, inventor) for analysis in analyses]
            total = hits = right = 0
            for (document, changed, _), analysis in zip(
                told, self.tag([t[0] for t in told]), strict=True
            ):
                cases = found(analysis)
                for at, pronoun in changed.items():
                    if kind == "nameself" and document.words[at] == pronoun.source.subjective:
                        continue  # a bare name is a name
                    total += 1
                    hits += at in cases
                    right += cases.get(at) == pronoun.case
                    if at not in cases:
                        self.error(document, at)
            print(f"unseen {kind}: found {share(hits, total)}, in the right case {right}")

    def gicoref(self, documents: Sequence[Document]) -> None:
        for title, known_sets in (("with the known sets", True), ("by context alone", False)):
            results = []
            for analysis in self.tag(documents, known_sets=known_sets):
                document, cases = analysis.document, found(analysis)
                for first, last in {phrase for chain in document.chains for phrase in chain}:
                    if first == last and document.words[first].lower() in GICOREF_FORMS.split():
                        results.append(first in cases)
            print(f"GICoref, {title}: {share(sum(results), len(results))}")

    def bonuses(self, documents: Sequence[Document]) -> None:
        """Switch off each bonus in turn. Sentences stand alone, where context helps least."""
        alone = [Document.from_sentences(d.key, [s]) for d in documents for s in d.sentences]
        inventor = Inventor(documents, random.Random(2), held_out=True)
        sets = cycle(one for one in shipped_sets() if not one.is_standard)
        kinds, nothing = cycle(INVENTED_KINDS[:4]), actions.Knowledge()
        cases = {"stories": [], "known": [], "unseen": [], "stated": [], "five forms": []}
        for story in shipped_stories("dev"):
            told = story.over(self._engine.in_words(Document(story.key, story.text)))
            people = map(actions.read_statement, story.stated)
            forms = {f for p in people for one in p.sets if not one.is_standard for f in one.key}
            mentions = (first for chain in told.chains for first, last in chain if first == last)
            gold = {at for at in mentions if told.words[at].lower() in forms}
            cases["stories"].append((told, nothing, gold))
        for analysis in self.tag(alone):
            if retell_words(analysis, shipped_sets()[0], inventor)[1]:
                told, changed, _ = retell_words(analysis, next(sets), inventor)
                cases["known"].append((told, nothing, set(changed)))
                told, changed, stated = retell_words(analysis, next(kinds), inventor)
                cases["unseen"].append((told, nothing, set(changed)))
                cases["stated"].append((told, actions.Knowledge(statements=stated), set(changed)))
        inventor = Inventor(documents, random.Random(2), held_out=True)
        for kind in INVENTED_KINDS[1:4] * 15:
            words = FIVE_FORMS.format(*inventor.invent(kind).forms).split()
            gold = {at for at, word in enumerate(FIVE_FORMS.split()) if "{" in word}
            cases["five forms"].append((Document.from_sentences(kind, [words]), nothing, gold))
        print({name: sum(len(gold) for *_, gold in some) for name, some in cases.items()})
        for switched_off in ([], *([name] for name in BONUSES), list(BONUSES)):
            with patch.dict(BONUSES, dict.fromkeys(switched_off, 0.0)):
                hits = dict.fromkeys(cases, 0)
                for name, some in cases.items():
                    for told, knowledge, gold in some:
                        (analysis,) = self._engine.tag([told], knowledge, unreported)
                        hits[name] += len(gold & found(analysis).keys())
                origins = [p.origin for a in self.tag(alone) for p in a.pronouns]
            false = origins.count("new") + origins.count("known")
            print(
                f"without {switched_off}: found {hits}; {false} in the text as written", flush=True
            )


def found(analysis: actions.Analysis) -> dict[int, str]:
    return {
        pronoun.word: pronoun.case for pronoun in analysis.pronouns if pronoun.origin != "other"
    }


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--gicoref", metavar="FILE")
    parser.add_argument("--errors", action="store_true", help="print each one, but not GICoref's")
    parser.add_argument("--bonuses", action="store_true", help="what each bonus is worth")
    options = parser.parse_args()
    benchmark = Benchmark(options.errors)
    if options.bonuses:
        benchmark.bonuses(actions.read_documents(options.folder))
        return
    analyses = benchmark.tag(actions.read_documents(options.folder))
    benchmark.false_pronouns(analyses)
    benchmark.unseen_sets(analyses)
    if options.gicoref:
        benchmark.gicoref(actions.read_chains(options.gicoref))


if __name__ == "__main__":
    main()
