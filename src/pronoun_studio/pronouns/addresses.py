"""Reads pronouns.page and pronoun.is addresses, from the address alone."""

import re
from contextlib import suppress
from urllib.parse import unquote

from pronoun_studio.pronouns.people import Entry, EntryType
from pronoun_studio.pronouns.sets import CASES, PronounSet, stem_kind
from pronoun_studio.pronouns.slashes import ChainReader, Reading, unconfirmed
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import one_line

ADDRESS = r"(?:https?://)?(?:[\w-]+\.)?(?:pronouns\.page|pronoun\.is)\b(?:/\S*[^\s,;.)])?/?"
_PAGES: dict[str, EntryType] = {
    "any": "any",
    "ask": "ask",
    "avoiding": "none",
    "mirror": "mirror",
    "null": "none",
}


def read_address(address: str, chains: ChainReader) -> list[Reading]:
    host, _, rest = re.sub(r"(?i)^https?://", "", address).partition("/")
    path, _, query = rest.partition("#")[0].partition("?")
    path = path.strip("/")
    if not path or _unquoted(path).startswith(("@", "u/")):
        return [
            unconfirmed(address, "A profile is never fetched. Type the pronouns that it shows.")
        ]
    if host.lower().removesuffix("pronouns.page").removesuffix("pronoun.is") not in (
        "",
        "en.",
        "www.",
    ):
        return [unconfirmed(address, "Only English sets can be applied. This is kept as typed.")]
    # The site's he&they page is for sets that are used interchangeably.
    parts = _unquoted(path).split("&")
    readings = [reading for part in parts if part for reading in _read_part(part, chains)]
    if len(parts) > 1:
        readings = [reading.changed(role="alternating") for reading in readings]
    for other in re.findall(r"(?:^|&)or=([^&]+)", query):
        readings += _read_part(_unquoted(other), chains)
    return readings or [unconfirmed(address, "This address names no set.")]


def _read_part(part: str, chains: ChainReader) -> list[Reading]:
    if part.lower() in _PAGES:
        return [Reading(Entry(_PAGES[part.lower()]))]
    fields = part.split(",")
    with suppress(InputError):
        if part.startswith(":"):  # the site's page for no pronouns, shown with a name
            question = f"Is “{part[1:]}” a name to use instead of pronouns, or the stem of a set?"
            return [
                unconfirmed(
                    part[1:] or part, question, [Entry("none"), PronounSet.from_stem(part[1:])]
                )
            ]
        if len(fields) >= len(CASES):  # five forms, then 1 if verbs are plural
            (typed, *_) = chains.read("/".join(fields[: len(CASES)]))
            kind = typed.entry.pronouns.kind if typed.entry.pronouns else "neo"
            one = PronounSet.of(fields[: len(CASES)], kind, plural=fields[5:6] == ["1"])
            return [Reading(Entry("set", one))]
    if stem_kind(part) == "emojiself":
        part = f"{part}/{part}self"
    return chains.read(part.replace("/.../", "/"))


def _unquoted(text: str) -> str:
    """%00 and %0A must not bring in what a typed field cannot hold."""
    return one_line(unquote(text))
