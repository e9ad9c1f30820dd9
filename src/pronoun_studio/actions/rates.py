"""How often a task's matches occur in a million words, by subreddit, month or year."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import islice

from pronoun_studio.actions.gold import standing
from pronoun_studio.actions.projects import busiest_task
from pronoun_studio.actions.rates_result import Frequencies, Rate
from pronoun_studio.actions.sets import set_index, sets_of_matches
from pronoun_studio.actions.words_read import Denominators, Words
from pronoun_studio.domain.counts import WORD_FINDER
from pronoun_studio.domain.groupings import GROUPINGS
from pronoun_studio.domain.masking import MASK, mask_match, mask_subreddit
from pronoun_studio.domain.records import token_type
from pronoun_studio.metrics import rates
from pronoun_studio.metrics.proportions import Share
from pronoun_studio.pronouns.sets import PronounSet
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.progress import stop_if
from pronoun_studio.runtime.wording import counted, one_line
from pronoun_studio.store.evidence import Evidence, Find
from pronoun_studio.store.project import Project
from pronoun_studio.tasks import neopronoun

UNITS = ("type", "set", "all")
_PLOTTED = 4
_MOST_ZEROS = 10_000
_NO_COUNTS = "Mining has not counted the words that these matches were found in."
_NO_WORDS = "Too few of this group’s posts were counted. `mine --exact-counts` counts all."
_NO_LABELS = "There are no gold labels to go by. Label some of these matches."
_REMEDY = "Mine the same files again to get the counts: no label is lost."


def frequencies(
    project: Project,
    by: str = "year",
    *,
    task: str | None = None,
    types: str | Sequence[str] = (),
    subreddit: str | None = None,
    unit: str = "type",
    label: str | None = None,
    corrected: bool = False,
) -> Frequencies:
    """The rates of the project's matches in the words that mining read, with 95% intervals.

    `by` is "subreddit", "month" or "year". `task`, `types` and `subreddit` narrow what is counted.
    `unit` is "type", "set" to join each pronoun set's forms, or "all" to join all. With a `label`,
    only matches with that gold label count. `corrected` also counts the unlabelled ones, at the
    share that the label has among the labelled; the label is then by default the task's first.
    """
    for name, value, known in (("by", by, GROUPINGS), ("unit", unit, UNITS)):
        if value not in known:
            raise InputError(f"“{name}” is one of: {', '.join(known)}.")
    task = task or busiest_task(project)
    scheme, evidence = project.setup.scheme(task), Evidence(project.database)
    if label or corrected:
        label = scheme.find("label", label or scheme.names("label")[0]).name
    wanted = list(dict.fromkeys(map(token_type, [types] if isinstance(types, str) else types)))
    read, stored = Denominators(evidence, task, by, subreddit), evidence.finds(task, by, subreddit)
    if by == "subreddit":  # all users' profiles are counted as one
        stored = (find._replace(group=mask_subreddit(find.group)) for find in stored)
    finds = list(map(read.weighted, stored))
    series = _series(project, task, [find for find in finds if not find.is_flair], unit, wanted)
    counter = _Counter(project, task, by, subreddit, label, corrected, finds, read)
    # A word that was searched for and never found has a rate too.
    successful = {finder for find in finds for finder in find.finders}
    for word, finder in counter.words_searched.items():
        if unit == "type" and finder not in successful and (word in wanted or not wanted):
            series.setdefault(word, [])
    sizes = {name: sum(f.group is not None for f in finds) for name, finds in series.items()}
    names = sorted(series, key=lambda name: (-sizes[name], name))
    listed = [
        rate
        for name in names
        if sizes[name] or wanted or not series[name]
        for rate in counter.rates(name, series[name], all_zeros=bool(wanted))
    ]
    warnings = counter.warnings()
    if flair := sum(find.is_flair and find.group is not None for find in finds):
        warnings.append(
            f"Left out {counted(flair, 'match')} in flair, whose words are not counted."
        )
    if absent := set(wanted).difference(series, (f.type for fs in series.values() for f in fs)):
        warnings.append(f"The task has no match of: {one_line(', '.join(sorted(absent)))}.")
    elif not listed:
        warnings.append(
            f"The {task} task has no matches{' in that subreddit' if subreddit else ''}."
        )
    rated = dict.fromkeys(rate.type for rate in listed if rate.group and not rate.reason)
    plotted = {name: _masked(project, name, series[name]) for name in islice(rated, _PLOTTED)}
    return Frequencies(
        by, listed, counter.caption(listed), warnings, bool(counter.searches), plotted
    )


def _series(
    project: Project, task: str, finds: Sequence[Find], unit: str, wanted: Sequence[str]
) -> dict[str, list[Find]]:
    """The finds under the names that they are counted by. A set is wanted if any form of it is."""
    if unit == "all":
        chosen = [find for find in finds if find.type in wanted or not wanted]
        return {" + ".join(wanted) or "all": chosen} if chosen else {}
    sets = _sets(project, task, finds) if unit == "set" else {}
    series, kept = defaultdict[str, list[Find]](list), set(wanted)
    for find in finds:
        for name in {pronouns.short for pronouns in sets.get(find.id, ())} or [find.type]:
            series[name].append(find)
            if find.type in wanted:
                kept.add(name)
    return {name: series[name] for name in series if name in kept or not wanted}


def _sets(project: Project, task: str, finds: Sequence[Find]) -> Mapping[str, Sequence[PronounSet]]:
    """Each match's sets. Only a neopronoun's post is read to tell sets that share a form apart."""
    if task == neopronoun.TASK.name:
        return sets_of_matches(project)
    having = cache(set_index(project).having)
    return {find.id: having(find.type)[:1] for find in finds}


def _masked(project: Project, name: str, finds: Sequence[Find]) -> str:
    """A type's name, unless each of its matches is part of a user's name."""
    pages = (project.corpus.matches([find.id]) for find in finds)
    is_word = (mask_match(match).type == match.type for page in pages for match in page)
    return name if not finds or any(is_word) else MASK


class _Counter:
    """Works out each type's rates, and gathers what a reader must be told of them."""

    def __init__(
        self,
        project: Project,
        task: str,
        by: str,
        subreddit: str | None,
        label: str | None,
        corrected: bool,
        finds: Iterable[Find],
        read: Denominators,
    ) -> None:
        self._database, self._by, self._subreddit = project.database, by, subreddit
        self._label, self._corrected = label, corrected
        self._read, self.searches = read, read.searches
        self._gold = dict(standing(project, task).gold.items()) if label else {}
        self.words_searched = {
            token_type(finder.removeprefix(WORD_FINDER)): finder
            for finders in self.searches.values()
            for finder in finders
            if finder.startswith(WORD_FINDER)
        }
        self._sample_weights = {
            finder: find.weight for find in finds if find.weight > 1 for finder in find.finders
        }
        self._zeros_left = _MOST_ZEROS
        self._facts: Counter[str] = Counter()

    def rates(self, name: str, finds: Sequence[Find], *, all_zeros: bool) -> list[Rate]:
        """The rates of one type or set, whose `finds` are those of every subreddit."""
        stop_if(self._database.cancelled)
        finders = {finder for find in finds for finder in find.finders}
        finders.update(filter(None, [self.words_searched.get(name)]))
        words = self._read.words(finders)
        if len(finders) > 1:
            alone = (self._read.words([finder]) for finder in finders)
            self._facts["uneven"] += any(read is not words and read != words for read in alone)
        groups = defaultdict[str, list[Find]](list)
        for find in finds:
            if find.group is not None:
                groups[find.group.casefold()].append(find)
        zeros = len(words) - sum(group in words for group in groups)
        self._zeros_left -= zeros
        has_zeros = all_zeros or self._zeros_left >= 0
        self._facts["without zeros"] += bool(zeros and not has_zeros)

        mined = [find for find in finds if find.finders]
        shares = self._shares(mined)
        usual, weight = rates.usual_thread(mined), max((f.weight for f in mined), default=0)
        if not weight:  # a sample may have missed the type, and one match would stand for many
            beside = (finder for run in self.searches.values() if run & finders for finder in run)
            usual = weight = max((self._sample_weights.get(f, 1) for f in beside), default=1)
        listed = [
            self._rate(name, groups.get(group, []), words.get(group), usual, shares, weight > 1)
            for group in sorted({*groups, *words} if has_zeros else groups)
        ]
        if self._by == "subreddit":
            listed.sort(key=lambda rate: (-rate.matches, -(rate.words or 0)))
        return listed

    def _shares(self, finds: Iterable[Find]) -> dict[str, Share]:
        """By token type, the label's share of the gold that was given one by one."""
        shares = defaultdict[str, Share](Share)
        for find in finds if self._corrected else ():
            if (gold := self._gold.get(find.id)) and gold.basis != "bulk":
                shares[find.type] += Share(gold.label.label == self._label, 1)
        return shares

    def _rate(
        self,
        name: str,
        finds: Sequence[Find],
        words: Words | None,
        usual: float,
        shares: Mapping[str, Share],
        is_sampled: bool,
    ) -> Rate:
        gold, label, facts = self._gold, self._label, self._facts
        unlabelled = [find for find in finds if find.id not in gold] if label else []
        sure = [f for f in finds if not label or (f.id in gold and gold[f.id].label.label == label)]
        listed = finds if self._corrected else sure
        uncounted = sum(not find.finders for find in listed)
        facts["uncounted"] += uncounted
        facts["too few"] += not words and uncounted < len(listed)
        facts["unlabelled"] += len(unlabelled)
        facts["no thread"] += sum(not find.has_thread for find in listed if find.finders)
        facts["bulk"] += sum(gold[f.id].basis == "bulk" for f in finds if f.id in gold)
        doubtful = [find for find in unlabelled if find.finders and self._corrected]

        count = estimate = reason = None
        if not words:
            reason = _NO_WORDS if uncounted < len(listed) else _NO_COUNTS
        elif finds and not any(find.finders for find in finds):
            reason = _NO_COUNTS
        elif (doubtful and not shares) or (finds and unlabelled == finds and not self._corrected):
            reason = _NO_LABELS
        else:
            own = self._shares(find for find in finds if find.finders)
            count = rates.count_matches(sure, doubtful, usual, own, shares)
            estimate = rates.per_million(count, words.estimate)
        value, low, high = estimate or (None, None, None)
        return Rate(
            type=name,
            group=(words.group if words else finds[0].group) or None,
            matches=len(listed),
            threads=len({find.thread for find in listed}),
            words=round(words.estimate.value) if words else None,
            per_million=value,
            low=low,
            high=high,
            occurrences=count.value if count else None,
            uncounted=uncounted,
            unlabelled=len(unlabelled) if label else None,
            sampled_words=bool(words and words.is_sampled),
            sampled_matches=any(find.weight > 1 for find in finds) if finds else is_sampled,
            reason=reason,
        )

    def caption(self, listed: Sequence[Rate]) -> str:
        """What the rates are of, and what in them is an estimate."""
        where = (
            f" in r/{one_line(mask_subreddit(self._subreddit) or '')}" if self._subreddit else ""
        )
        what = f"Matches with the gold label “{self._label}”" if self._label else "Matches"
        said = [f"{what} per million words{where}, with 95% intervals that allow for threads."]
        if self._corrected:
            said.append("Unlabelled matches count at the label’s share among the labelled.")
        elif unlabelled := self._facts["unlabelled"]:
            said.append(f"Not counted: {counted(unlabelled, 'match')} with no gold label.")
        if self._facts["no thread"]:
            said.append("A post whose thread is not known counts as a thread.")
        if any(rate.sampled_words for rate in listed):
            said.append("Words are estimated from a seeded sample of the posts.")
        if any(rate.sampled_matches for rate in listed):
            said.append("Matches are scaled up from a seeded sample.")
        return " ".join(said)

    def warnings(self) -> list[str]:
        """A sentence for each thing that the rates so far leave out or assume."""
        uncounted = (
            "Left out of the rates, since mining did not count the words around them: {match}. "
            "They were imported, added by hand, or mined by an older version."
            if self.searches
            else "This project lacks the counts of posts and words that rates need."
        )
        unlabelled = (
            "Estimated, since they have no gold label: {match}. The share holds only if the "
            "queue was labelled in random order."
            if self._corrected
            else "Not counted, since they have no gold label yet: {match}. The rates are too low "
            "until they have, or are corrected by the labelled share."
        )
        sentences = {
            "uncounted": f"{uncounted} {_REMEDY}",
            "too few": "No rate on {line}, since too few of the group’s posts were counted. Mine "
            "again with exact counts (--exact-counts) to get one.",
            "unlabelled": unlabelled,
            "bulk": "Labelled in bulk, and taken as labelled: {match}.",
            "no thread": "No thread is known for {match}, so each post counts as a thread. If "
            "they share threads, the intervals are too narrow.",
            "uneven": "For {type}, some finders were not run on all the posts, which lowers the "
            "rates. Mine the same files with all of them.",
            "without zeros": "Groups without a match are left out for the {type} that occur "
            "least. Choose a type to get all its groups.",
        }
        return [
            sentence.format(**{noun: counted(size, noun) for noun in ("match", "type", "line")})
            for fact, sentence in sentences.items()
            if (size := self._facts[fact])
        ]
