"""Masks whatever names a person's account in a text: u/ names, handles, addresses and profiles."""

import html
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from urllib.parse import unquote

from pronoun_studio.domain.detokenize import join_words
from pronoun_studio.domain.documents import Document, TreebankSentence, with_words
from pronoun_studio.domain.identity import is_profile, split_id
from pronoun_studio.domain.ids import content_id
from pronoun_studio.domain.records import Match, Span
from pronoun_studio.domain.rewritten import Rewritten
from pronoun_studio.domain.threads import without_slug

MASK, EMAIL_MASK = "[user]", "[email]"

# What a reader does not see as written: escapes, emphasis, and invisible or wide characters.
# A pattern that opens with a class or a character is scanned for much faster than any other.
_DISGUISE = re.compile(
    r"[\\%&*`^~>!\xad\u200b-\u200f\u2044\u2060-\u2064\u2215\ufeff\uff01-\uff5e](?:"
    r"(?<=\\)\\{0,3}[!-/:-@\[\]-`{-~]"
    r"|(?<=%)(?:25)*[0-9A-Fa-f]{2}(?:%(?:25)*[0-9A-Fa-f]{2})*"
    r"|(?<=&)(?:amp;)*#?\w{2,8};"
    r"|(?<=[*`^])[*`^]*|(?<=~)~|(?<=>)!|(?<=!)<"
    r"|(?<=[\xad\u200b-\u200f\u2060-\u2064\ufeff])[\xad\u200b-\u200f\u2060-\u2064\ufeff]*"
    r"|(?<=[\uff01-\uff5e\u2044\u2215]))"
)
_SITES_BY_PATH = (
    "twitter.com x.com nitter.net instagram.com facebook.com fb.com fb.me tiktok.com tumblr.com "
    "youtube.com twitch.tv github.com gitlab.com linktr.ee t.me patreon.com ko-fi.com vk.com "
    "deviantart.com artstation.com toyhou.se letterboxd.com soundcloud.com pinterest.com about.me "
    "paypal.me venmo.com cash.app onlyfans.com"
)
_BEFORE_NAMES = r"#!/|\$|(?:c|p|s|stories|sponsors|channel|user|people|blog(?:/view)?)/"
_NOT_NAMES = r"(?:post|watch|shorts|embed|playlist|results|profile\.php)\b"
_PROFILE_PATHS = (
    "linkedin.com/in/ linkedin.com/pub/ steamcommunity.com/id/ snapchat.com/add/ /paypalme/ "
    "etsy.com/shop/ flickr.com/photos/ /pseuds/ /user: /user_talk: /profile.php?id="
)
_SITES_BY_HOST = (
    "tumblr.com carrd.co bsky.social wordpress.com blogspot.com substack.com medium.com github.io "
    "bandcamp.com neocities.org deviantart.com livejournal.com dreamwidth.org itch.io straw.page"
)


def _any_of(sites: str) -> str:
    return "|".join(map(re.escape, sites.split()))


def _searches_for(hints: Iterable[str]) -> dict[str, re.Pattern[str]]:
    """Patterns that find the hints, each under the punctuation mark at which alone it looks."""
    by_mark: dict[str, list[str]] = {}
    for hint in hints:
        at = next(at for at, character in enumerate(hint) if not character.isalpha())
        rest = f"{re.escape(hint[at + 1 :])}(?<={re.escape(hint)})"
        by_mark.setdefault(hint[at], []).append(rest)
    return {m: re.compile(f"{re.escape(m)}(?:{'|'.join(rests)})") for m, rests in by_mark.items()}


_NO_LETTER = r"(?<![a-z0-9À-ɏ])"
"""Of the Latin script only, since some others put no space before a name."""
_REDDIT_NAME = r"[a-z0-9_-]+"
_NAME = r"[\w-]+(?:\.[\w-]+)*"
_HOST = r"(?<![\w-])(?:[\w-]{1,63}\.){1,5}[a-z]{2,24}"
# Each form holds no space, and one of its hints in lower case. Those are far quicker to look for.
_FORMS = {
    rf"{_NO_LETTER}u/\[?(?!user\])((?:\d+/)?{_REDDIT_NAME})": ("u/",),
    rf"{_NO_LETTER}(?<![a-z0-9]_)u_((?=[\w-]{{3}}){_REDDIT_NAME})": ("u_",),
    rf"{_NO_LETTER}/user/({_REDDIT_NAME})": ("/user/",),
    rf"[?&](?:to(?==[\w-]{{3}})|user|username|author|screen_name)=(?![ur]/)({_NAME})": (
        *("to=", "er=", "or=", "ame="),
    ),
    rf"{_NO_LETTER}(?<!@)@((?=[\d_.-]*[^\W\d_]){_NAME})": ("@",),
    r"(?<![\w.#/-])([^\W\d][\w.]{1,31}#\d{4})(?!\w)": ("#",),  # a tag on Discord
    rf"{_HOST}/(?:(?:users?|profiles?|people|members?)/|~)((?:show/|\d+/)?{_NAME})": (
        *("/user", "/profile", "/people/", "/member", "/~"),
    ),
    rf"(?:{_any_of(_PROFILE_PATHS)})({_NAME})": tuple(_PROFILE_PATHS.split()),
    rf"(?<![\w-])(?<!media\.)(?:[fv]x)?(?:{_any_of(_SITES_BY_PATH)})/(?:{_BEFORE_NAMES})?+"
    rf"(?!{_NOT_NAMES})({_NAME})": tuple(_SITES_BY_PATH.split()),
    rf"(?<![\w-])(?!www\.|media\.)([\w-]+)\.(?:{_any_of(_SITES_BY_HOST)})(?![\w-])": tuple(
        _SITES_BY_HOST.split()
    ),
}
_ACCOUNTS = {re.compile(form, re.IGNORECASE): hints for form, hints in _FORMS.items()}
_AT, _DOT = r" ?[\[({]at[\])}] ?", r" ?[\[({]dot[\])}] ?| dot "
_EMAIL = re.compile(
    rf"(?<![\w.+%-])[\w.+%'-]{{1,64}}(?:(?:@|{_AT})[\w-]+(?:(?:\.|{_DOT})[\w-]+)*?(?:\.|{_DOT})"
    r"[^\W\d_]{2,}(?:\.[^\W\d_]{2,})*"
    rf"| at (?!the )[\w-]+(?:{_DOT})(?:com|org|net|edu))(?![^\W_])",
    re.IGNORECASE,
)
_EMAIL_HINTS = ("@", "at]", "at)", "at}", "dot]", "dot)", "dot}")
_HINT_SEARCHES = _searches_for(chain(_EMAIL_HINTS, *_FORMS.values()))
_LINK = re.compile(
    r"\[(?P<words>[^\[\]\n]{1,200})\] ?\( ?<?(?P<target>[^\s()]{1,2000})"
    r"|<a [^<>]{0,200}?href=[\"']?(?P<href>[^\s\"'<>]{1,2000}+)[^<>]{0,200}>"
    r"(?P<shown>[^<>]{1,200})<"
)
_REFERENCE = re.compile(r"\[(?P<words>[^\[\]\n]{1,200})\] ?\[(?P<label>[^\[\]\n]{1,50})\]")
_DEFINITION = re.compile(r"\[(?P<label>[^\[\]\n]{1,50})\]: *<?(?P<target>[^\s>]{1,2000})")
_OWN_PAGE = re.compile(r"[^/]*(?:/(?:overview|comments|submitted|posts))?/?(?:[?#].*)?")
"""What may follow the name in a link to a profile, as against one to a post on it."""
_LONGEST_TARGET = 2000
"""As in the patterns above. A longer name would be read again for each reference to it."""
_FEW_NAMES = 8
_WORD = re.compile(r"[\w-]+")
_UNMISTAKABLE = re.compile(r"(?=.{4})(?=.*[^\W\d_]).*(?:[\d_]|[a-z][A-Z])")
"""A name that cannot also be an ordinary word or a given name."""


@lru_cache(maxsize=64)
def mask(text: str) -> Rewritten:
    """The text with its names masked. Cached, since a post is masked for each of its matches."""
    return Rewritten(text, _masks(text))


def mask_text(text: str) -> str:
    """The masked text alone, where no offsets are needed."""
    return mask(text).text


def text_keys(text: str, shortest: int = 0) -> set[str]:
    """Keys that a text shares with its copies, which formats respace and exports mask.

    A text of fewer than `shortest` characters, not counting spaces, has none.
    """
    unspaced = ("".join(version.split()) for version in {text, mask_text(text)})
    return {content_id("text", letters) for letters in unspaced if len(letters) >= shortest}


def mask_match(match: Match) -> Match:
    """The match in its masked post, with its span moved to fit.

    The permalink loses its slug, which is a title that cannot be masked.
    """
    post, hidden = match.post, mask(match.post.text)
    source_id = post.source_id if split_id(post.source_id) else mask_text(post.source_id)
    shown = hidden.text, mask_subreddit(post.subreddit), source_id
    if shown == (post.text, post.subreddit, post.source_id) and not post.permalink:
        return match
    post = replace(post, text=shown[0], subreddit=shown[1], source_id=shown[2], breaks=None)
    post = replace(post, permalink=without_slug(post.permalink))
    return replace(match, post=post, span=hidden.span(match.span))


def mask_document(document: Document) -> Document:
    """The document with its names masked word for word, so that the chains stay in place."""
    hidden, key = mask(document.text), _masked_title(document)
    if key != document.key:  # ids are often made from it
        document = replace(document, key=key, heading="", treebank=())
    if hidden.text == document.text:
        return document
    text, spans = hidden.text, list(map(hidden.span, document.spans))
    changed = {
        at: text[slice(*new)]
        for at, (old, new) in enumerate(zip(document.spans, spans, strict=True))
        if text[slice(*new)] != document.text[slice(*old)]
    }
    sentences = with_words(document.sentences or (), changed)
    syntax = document.syntax and tuple(
        replace(word, lemma="") if at in changed else word
        for at, word in enumerate(document.syntax)
    )
    if any(map(Span.overlaps, spans, spans[1:])):  # a name that was split into several words
        text, spans = join_words(sentences)
    treebank = tuple(TreebankSentence(mask_text(sentence.id)) for sentence in document.treebank)
    words = replace(document, text=text, sentences=sentences, spans=tuple(spans))
    return replace(words, syntax=syntax, treebank=treebank)


def _masked_title(document: Document) -> str:
    """A title that is the text's first words may end before what shows them to be a name."""
    opening, dots, rest = document.key.partition("…")
    line = " ".join(document.text[: 20 * len(opening)].split())
    if dots and line.startswith(opening):
        hidden = mask(line)
        return hidden.text[: hidden.span(Span(0, len(opening))).end] + dots + rest
    return mask_text(document.key)


@lru_cache(maxsize=1 << 16)
def mask_subreddit(name: str | None) -> str | None:
    """A subreddit's name, or a mask if it is a user's profile."""
    if name and (is_profile(name) or mask_text(name) != name):
        return f"u_{MASK}"
    return name


def _hinted_words(lowered: str) -> Iterator[Span]:
    """The stretches between spaces that hold a hint of a name."""
    searches = (search for mark, search in _HINT_SEARCHES.items() if mark in lowered)
    end = 0
    for at in sorted(hint.start() for search in searches for hint in search.finditer(lowered)):
        if at >= end:
            start, end = lowered.rfind(" ", 0, at) + 1, lowered.find(" ", at)
            end = end if end >= 0 else len(lowered)
            yield Span(start, end)


def _masks(text: str) -> list[tuple[Span, str]]:
    """Names are looked for in the text as it is shown, and in the text as it is written."""
    names = list(_names_in(text))
    plain, disguises = _DISGUISE.subn(lambda disguise: _shown(disguise[0]), text)
    if disguises and (disguised := list(_names_in(plain))):
        changes = ((Span(*each.span()), _shown(each[0])) for each in _DISGUISE.finditer(text))
        shown = Rewritten(text, changes)
        names += [(shown.original_span(span), mask) for span, mask in disguised]
    masks: list[tuple[Span, str]] = []
    for span, mask in sorted(names, key=lambda name: (name[0].start, -name[0].end, name[1])):
        if masks and span.start <= masks[-1][0].end:
            (start, end), mask = masks.pop()
            span = Span(start, max(end, span.end))
        masks.append((span, mask))
    return masks


def _shown(disguise: str) -> str:
    match disguise[0]:
        case "\\":
            return disguise[-1]
        case "%":
            return unquote(re.sub("%(?:25)+(?=[0-9A-Fa-f]{2})", "%", disguise))
        case "&":
            return html.unescape(re.sub("&(?:amp;)+(?=.)", "&", disguise))
        case "\u2044" | "\u2215":
            return "/"
    return chr(ord(disguise) - 0xFEE0) if "\uff01" <= disguise[0] <= "\uff5e" else ""


def _names_in(text: str) -> Iterator[tuple[Span, str]]:
    lowered = text.replace("İ", "i").lower()  # the one letter that would become two
    accounts, may_have_address = list[Span](), " dot " in lowered
    for word in _hinted_words(lowered):
        has = lowered[word.start : word.end].__contains__
        forms = (form for form, hints in _ACCOUNTS.items() if any(map(has, hints)))
        accounts += (Span(*name.span(1)) for form in forms for name in form.finditer(text, *word))
        may_have_address = may_have_address or any(map(has, _EMAIL_HINTS))
    addresses = [Span(*each.span()) for each in _EMAIL.finditer(text)] if may_have_address else []
    yield from ((span, EMAIL_MASK) for span in addresses)
    yield from ((span, MASK) for span in accounts)
    if accounts or addresses:
        yield from ((span, MASK) for span in _link_words(text, sorted(accounts + addresses)))
        yield from ((span, MASK) for span in _repeats(text, {text[a:b] for a, b in accounts}))


def _link_words(text: str, names: list[Span]) -> Iterator[Span]:
    """The visible words of links to a person: all of them if they are a name, or else the name."""
    for words, (start, end) in _links(text):
        linked = names[bisect_left(names, (start, start)) : bisect_left(names, (end, end))]
        own = names[bisect_left(names, (words.start, 0)) : bisect_left(names, (words.end, 0))]
        if not linked or own:
            continue
        shown = text[slice(*words)]
        letters = {_letters(text[a:b]) for a, b in linked if b - a <= _LONGEST_TARGET}
        is_profile_itself = _OWN_PAGE.fullmatch(text, linked[-1].end, end)
        if (is_profile_itself and not _is_sentence(shown)) or _letters(shown) in letters:
            yield words
        for word in _WORD.finditer(text, *words):
            if _letters(word[0]) in letters:
                yield Span(*word.span())


def _links(text: str) -> Iterator[tuple[Span, tuple[int, int]]]:
    """The visible words and the target of each link in Markdown or HTML."""
    for link in _LINK.finditer(text):
        words, target = ("words", "target") if link["words"] else ("shown", "href")
        yield Span(*link.span(words)), link.span(target)
    targets = {
        definition["label"].casefold(): definition.span("target")
        for definition in _DEFINITION.finditer(text)
    }
    for link in _REFERENCE.finditer(text):
        if defined := targets.get(link["label"].casefold()):
            yield Span(*link.span("words")), defined


def _is_sentence(words: str) -> bool:
    """A sentence may hold a match, and is more than a name."""
    _, *later = words.split() or [""]
    return len(later) > 4 or (len(later) > 1 and not any(word[0].isupper() for word in later))


def _repeats(text: str, names: set[str]) -> Iterator[Span]:
    """A name where it stands without its u/ or @, unless it may just be a word."""
    folded = {name.casefold() for name in names} - {MASK[1:-1]}
    if len(folded) <= _FEW_NAMES:  # counting is quicker than going through the words
        folded = {name for name in folded if text.casefold().count(name) > 1}
    for word in _WORD.finditer(text) if folded else ():
        if word[0].casefold() in folded:
            start, end = word.span()
            is_link = text[start - 1 : start] == "[" and text[end : end + 1] == "]"
            if is_link or _UNMISTAKABLE.match(word[0]):
                yield Span(start, end)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
