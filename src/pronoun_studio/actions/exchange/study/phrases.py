"""Phrases that the card, the report and the methods paragraphs share. All are plain text."""

from collections.abc import Collection
from datetime import date

from pronoun_studio.runtime.wording import counted, listed
from pronoun_studio.store.tallies import Posts

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
FEW, MANY = 6, 100
"""How long a list may be in a methods paragraph, and elsewhere."""


def sentences(*parts: object) -> str:
    """Join those of the sentences that are not false or empty."""
    return " ".join(str(part) for part in parts if part)


def number(count: int) -> str:
    """A word below ten, and else digits."""
    return _NUMBERS[count] if count < len(_NUMBERS) else f"{count:,}"


def spelt(count: int, noun: str) -> str:
    """As `counted`, with such a `number`."""
    return f"{number(count)} {counted(count, noun).partition(' ')[2]}"


def share(part: int, whole: int) -> str:
    """As “12 (20%)”. It rounds neither a few to 0% nor nearly all to 100%."""
    if not part:
        return "none"
    rounded = f"{part / whole:.0%}"
    inexact = {"0%": "under 1%", "100%": "over 99%"} if part < whole else {}
    return f"{part:,} ({inexact.get(rounded, rounded)})"


def period(days: Collection[str] | Collection[date]) -> str:
    """The first and the last of some days, or the one."""
    texts = sorted(set(map(str, days)))
    return " to ".join(texts[:1] + texts[1:][-1:])


def during(days: Collection[str] | Collection[date]) -> str:
    """As “ on DAY” or “ from DAY to DAY”, to follow a clause. Empty for no days."""
    return f" {'from' if len(set(days)) > 1 else 'on'} {period(days)}" if days else ""


def credit(name: str, simulated: Collection[str]) -> str:
    """A name, marked if it is no person's."""
    return f"{name} (simulated)" if name in simulated else name


def describe_team(names: set[str], simulated: set[str], role: str = "annotator") -> str:
    """As “three annotators (one of them simulated)”."""
    if names <= simulated:
        return spelt(len(names), f"simulated {role}")
    some = number(len(names & simulated))
    return spelt(len(names), role) + (f" ({some} of them simulated)" if names & simulated else "")


def describe_posts(posts: Posts, *, in_full: bool, unit: str = "item") -> str:
    """How many they are, from where and from when. `in_full` counts each subreddit's `unit`s."""
    known = [(f"r/{name}", counted(items, unit)) for name, items in posts.subreddits if name]
    names = (f"{name} ({items})" if in_full else name for name, items in known)
    where = listed(names, MANY if in_full else FEW)
    if len(known) < len(posts.subreddits):
        where = f"{where}, or with no recorded subreddit" if known else ""
    said = counted(posts.size, "post") + (f" in {where}" if where else "")
    if not posts.days:
        return f"{said}, with no recorded {'date' if where else 'subreddit or date'}"
    said += "" if where else " with no recorded subreddit"
    undated = f" ({posts.undated:,} without a date)" if posts.undated else ""
    return f"{said}, written{during(posts.days)}{undated}"
