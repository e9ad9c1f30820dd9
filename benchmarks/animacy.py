"""Makes resources/animacy.toml from a corpus with entity types, such as GUM's training split.

python benchmarks/animacy.py gum/train > resources/animacy.toml
"""

import sys
import textwrap
from collections import Counter

from pronoun_studio import actions
from pronoun_studio.english.heads import head_of

FEWEST = 3
HEADER = """\
# Which common nouns name people, and which name things. Nothing here says anyone's gender.
# benchmarks/animacy.py counts this from the entity types in GUM's training split (Zeldes 2017,
# CC BY 4.0). The rule-based resolver lets any pronoun refer to a noun that is in neither list.
"""


def main(path: str) -> None:
    kinds: dict[str, Counter[str]] = {}
    for document in actions.read_chains(path):
        for phrase, kind in document.entity_types.items():
            word = (document.syntax or ())[head_of(document, phrase)]
            if word.tag in ("NN", "NNS") and word.lemma.isalpha():
                kinds.setdefault(word.lemma.lower(), Counter())[kind] += 1
    seen = {noun: counts for noun, counts in kinds.items() if counts.total() >= FEWEST}
    people = [noun for noun, n in seen.items() if n["person"] > n.total() * 2 / 3]
    things = [noun for noun, n in seen.items() if n["person"] + n["animal"] < n.total() / 3]
    print(HEADER, end="")
    for name, nouns in (("people", people), ("things", things)):
        print(f'\n{name} = """\n{textwrap.fill(" ".join(sorted(nouns)), 100)}\n"""')


if __name__ == "__main__":
    main(sys.argv[1])
