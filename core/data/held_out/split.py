"""Choose the held-out examples: whole prompts, in the order of a seeded hash, stratified where the answers are labels.

Nothing here depends on the order of the rows, or on tokens.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from core.config.declaration import AUTO
from core.data.held_out.prompts import NO_HASHES, Prompts
from core.data.labels import LabelForm, LabelSet
from core.data.repeats.wordings import content_stems, is_new_wording

FEWEST_TO_SPLIT = 40
_AUTO_SHARE = 0.05
AUTO_LEAST = 8
_AUTO_MOST = 200
_AUTO_LARGEST_GROUP = 0.25  # of the examples
# An opening that more chats than this go on from, or a question under more system prompts, does not tell rows apart.
_COMMON = 8
_REPEATING_LABELS = 0.8  # The answers are labels if this share of the prompts has an answer that another has too.
_LAST_KEY = np.iinfo(np.uint64).max


@dataclass(frozen=True)
class Groups:
    """The examples that must stay on one side together: those that share their first prompt that is not an opening.

    An opening is a start that many different chats share, such as "Hi". A generic question is one whose content is in
    its system prompt, such as "Summarise it", and so it makes a group for each system prompt.
    """

    hashes: np.ndarray  # for each example, that of its group
    is_opening: np.ndarray  # for each turn
    generic: np.ndarray  # hashes of questions

    @staticmethod
    def of(prompts: Prompts) -> "Groups":
        is_opening = _openings(prompts)
        openings = np.bincount(prompts.owners[is_opening], minlength=len(prompts.counts))
        deciding = np.minimum(prompts.last - prompts.counts + 1 + openings, prompts.last)
        generic = _generic_questions(prompts.turns[deciding])
        return Groups(prompts.identities(generic)[deciding], is_opening, generic)


def wanted_count(val_size: float | str, total: int, of_facts: bool = False) -> int:
    """How many of `total` examples `val_size` asks for.

    Small data can spare no row for validation. But it can spare a wording of a fact, since the fact is still trained.
    """
    if isinstance(val_size, str):
        if total < FEWEST_TO_SPLIT:
            return min(AUTO_LEAST, int(_AUTO_LARGEST_GROUP * total)) if of_facts else 0
        return min(max(round(_AUTO_SHARE * total), AUTO_LEAST), _AUTO_MOST)
    return max(1, round(val_size * total)) if 0 < val_size < 1 else int(val_size)


def hold_out(
    prompts: Prompts,
    groups: Groups,
    val_size: float | str,
    seed: int,
    datasets: np.ndarray | None = None,
    trained_before: np.ndarray = NO_HASHES,
    is_claimed: np.ndarray | None = None,
    is_trained: np.ndarray | None = None,
) -> np.ndarray:
    """The indices of the held-out examples. `datasets` numbers each example's dataset.

    No label and no dataset loses its last group, and no prompt that is among `trained_before` is held out.
    A drawn group with an example that `is_claimed` gives its place to the next, and changes nothing else.
    One with an example that `is_trained` is not drawn at all.
    """
    total = len(prompts.counts)
    wanted = wanted_count(val_size, total)
    if is_claimed is None:
        is_claimed = np.zeros(total, bool)
    if not 0 < wanted < total:
        return np.flatnonzero(~np.isin(groups.hashes, groups.hashes[is_claimed]) & (wanted > 0))
    keys, members, sizes = np.unique(_shuffled(groups.hashes, seed), return_inverse=True, return_counts=True)

    # From here on a group is its index in `keys`, and so groups are in a random order.
    was_trained = prompts.any_turn(prompts.found_in(trained_before) & ~groups.is_opening)
    must_train = was_trained | groups.is_opening[prompts.last]
    if is_trained is not None:
        must_train |= is_trained
    is_free = np.bincount(members[must_train], minlength=len(keys)) == 0
    largest = max(wanted, 2 * np.median(sizes))
    is_free &= sizes <= (min(largest, _AUTO_LARGEST_GROUP * total) if val_size == AUTO else largest)
    labels = _labels(prompts.turns["label"][prompts.last], members, len(keys))
    for kinds in (labels, np.zeros(total, np.int64) if datasets is None else datasets):
        is_free[_last_groups(kinds, members, is_free)] = False

    order = np.flatnonzero(is_free)
    strata = _strata(labels, members, len(keys), wanted / total)
    if strata.any():
        order = _interleaved(order, strata[order])
    elif val_size == AUTO:  # Under a fixed threshold, no new row can move an old one from training to the other side.
        below = sizes[is_free & (keys < np.uint64(_AUTO_SHARE * _LAST_KEY))].sum()
        wanted = min(max(below, AUTO_LEAST), _AUTO_MOST)
    drawn = _first_groups(order, sizes, wanted)
    unclaimed = order[~np.isin(order, members[is_claimed])]
    is_held = np.zeros(len(keys), bool)
    is_held[_first_groups(unclaimed, sizes, sizes[drawn].sum())] = True
    return np.flatnonzero(is_held[members])


def trained_wordings(facts: Sequence[str], questions: Iterable[str], groups: Groups, seed: int) -> np.ndarray:
    """For each example, whether it must be trained for the sake of its fact.

    A fact can spare one wording, if there is another to learn it from: the first, in the draw's order, that is new
    beside all the others. One that nearly repeats a trained one would only show that the model has that by heart.
    """
    keys = _shuffled(groups.hashes, seed).tolist()
    wordings: dict[str, dict[int, set[str]]] = {}
    for fact, key, question in zip(facts, keys, questions, strict=True):
        if fact:
            wordings.setdefault(fact, {})[key] = content_stems(question)
    spared = {fact: _first_new_wording(own) for fact, own in wordings.items() if len(own) > 1}
    return np.array([bool(fact) and spared.get(fact) != key for fact, key in zip(facts, keys, strict=True)], bool)


def _first_new_wording(wordings: dict[int, set[str]]) -> int | None:
    """`wordings` has the stems of each by its key."""
    for key in sorted(wordings):
        if is_new_wording(wordings[key], (stems for other, stems in wordings.items() if other != key)):
            return key
    return None


def _first_groups(order: np.ndarray, sizes: np.ndarray, wanted: int) -> np.ndarray:
    """As many of the first groups as have the nearest to `wanted` examples, and at least one."""
    return order[: np.abs(np.cumsum(sizes[order]) - wanted).argmin() + 1] if len(order) else order


def leaving_every_label(held_out: np.ndarray, answers: list[str], label_form: LabelForm, groups: Groups) -> np.ndarray:
    """The held-out examples without the groups that have a label's only rows, which a classifier could never give."""
    trained = np.setdiff1d(np.arange(len(answers)), held_out)
    labels = LabelSet.of(map(answers.__getitem__, trained.tolist()), *label_form)
    needed = [at for at in held_out if None in map(labels.index, labels.read(answers[at]))]
    return held_out[~np.isin(groups.hashes[held_out], groups.hashes[needed])] if len(trained) else held_out


def _openings(prompts: Prompts) -> np.ndarray:
    """For each turn, whether many different chats pass through it. A chat that another one continues is not counted."""
    if len(prompts.turns) == len(prompts.counts):
        return np.zeros(len(prompts.turns), bool)
    distinct, nodes = np.unique(prompts.turns["question"], return_inverse=True)
    is_continued = np.zeros(len(distinct), bool)
    is_continued[np.delete(nodes, prompts.last)] = True
    ends, examples = np.unique(nodes[prompts.last], return_index=True)
    is_counted = np.zeros(len(prompts.counts), bool)
    is_counted[examples[~is_continued[ends]]] = True
    return np.bincount(nodes[is_counted[prompts.owners]], minlength=len(distinct))[nodes] > _COMMON


def _generic_questions(turns: np.ndarray) -> np.ndarray:
    """The questions that come with many system prompts, and with more of those than each of those has questions."""
    pairs = turns[np.unique(turns["full"], return_index=True)[1]]
    questions, question_of, settings_each = np.unique(pairs["question"], return_inverse=True, return_counts=True)
    if len(questions) == len(pairs):
        return NO_HASHES
    settings = pairs["full"] ^ pairs["question"]
    _, setting_of, questions_each = np.unique(settings, return_inverse=True, return_counts=True)
    mean_questions = np.bincount(question_of, questions_each[setting_of]) / settings_each
    return questions[settings_each > np.maximum(min(_COMMON, len(questions)), mean_questions)]


def _shuffled(hashes: np.ndarray, seed: int) -> np.ndarray:
    """A key for each hash, uniform and unrelated to that of another seed. It is SplitMix64's output function."""
    keys = hashes + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    keys = (keys ^ keys >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ keys >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return keys ^ keys >> np.uint64(31)


def _labels(answers: np.ndarray, members: np.ndarray, group_count: int) -> np.ndarray:
    """For each example, the number of its label; 0 for all if the answers are not labels."""
    distinct, labels = np.unique(answers, return_inverse=True)
    of_group = _label_of_each_group(labels, members, group_count)
    repeats = (np.bincount(of_group)[of_group] > 1) & (distinct[of_group] != 0)
    return labels if repeats.mean() >= _REPEATING_LABELS else np.zeros_like(labels)


def _label_of_each_group(labels: np.ndarray, members: np.ndarray, group_count: int) -> np.ndarray:
    of_group = np.zeros(group_count, np.int64)
    np.maximum.at(of_group, members, labels)
    return of_group


def _last_groups(kinds: np.ndarray, members: np.ndarray, is_free: np.ndarray) -> np.ndarray:
    """For each kind of example that only free groups have, the last of those groups."""
    last = np.full(kinds.max() + 1, -1)
    np.maximum.at(last, kinds, np.where(is_free[members], members, len(is_free)))
    return last[(last >= 0) & (last < len(is_free))]


def _strata(labels: np.ndarray, members: np.ndarray, group_count: int, share: float) -> np.ndarray:
    """For each group, its stratum. The labels too rare to be due a held-out prompt make one stratum together."""
    of_group = _label_of_each_group(labels, members, group_count)
    is_due = np.bincount(of_group)[of_group] * share >= 1
    return np.unique(np.where(is_due, of_group, -1), return_inverse=True)[1]


def _interleaved(groups: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Reorder the groups so that any first part has each stratum in proportion, by the Sainte-Laguë method."""
    by_stratum = np.argsort(strata, kind="stable")
    sizes = np.bincount(strata)
    ranks = np.empty(len(groups))
    ranks[by_stratum] = np.arange(len(groups)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return groups[np.argsort((ranks + 0.5) / sizes[strata], kind="stable")]
