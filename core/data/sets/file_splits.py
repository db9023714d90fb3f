"""Tell from their names which files of a folder are training, validation and test data, or that a name is unclear."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from core.data.excerpts import first_few
from core.locale import phrase
from core.problems import Choice, Problem

TRAIN, VALIDATION, TEST, IGNORE = "train", "validation", "test", "ignore"
HELD_OUT = (VALIDATION, TEST)
UNNAMED = "unnamed"  # The name says nothing of a split, so it is trained.
UNCLEAR = "unclear"
_SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "validate", "dev", "devel", "eval", "evaluation"), VALIDATION),
    **dict.fromkeys(("test", "tests", "testing", "holdout", "heldout"), TEST),
}
# These are ordinary words too, so they name a split only beside training data: dev.csv may lie beside sales.csv.
_ORDINARY_WORDS = ("dev", "devel", "valid", "evaluation", "tests", "testing")
_FILLERS = ("set", "data", "dataset", "split", "part", "shard", "final", "v", "examples", "samples", "rows")
# Beside held-out files, a file of such a name may hold their rows too, or rows without answers.
_SUSPECT_WORDS = {
    "all",
    "full",
    "complete",
    "combined",
    "merged",
    "submission",
    "unsupervised",
    "unlabeled",
    "unlabelled",
}
# Beside training data, these often name rows to score on.
_SCORING_WORDS = {"unseen", "gold", "golden", "benchmark", "ood"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_A-Za-z]+")
_SHARD = re.compile(r"-\d+-of-\d+(-[0-9a-f]+)?$")
_TWO_WORDS = re.compile(r"(hold|held)[ _-]?out", re.IGNORECASE)
_SPLIT_PATTERN = "|".join(sorted(_SPLIT_WORDS, key=len, reverse=True))
_WITH_FILLER = re.compile(rf"({_SPLIT_PATTERN})({'|'.join(_FILLERS)})")
_JOINED_TRAINING = re.compile(r".{4,}train")  # not pretrain, retrain or strain
_ASKED_SINGLY = 3  # More unclear files than this are asked about together.


class _Name(NamedTuple):
    """The name of one folder or file, in lower-case words without numbers and fillers."""

    split_words: list[str]
    other_words: list[str]
    letters: str  # all of its words, joined


def assign_splits(files: Collection[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """Each file's split, or `UNNAMED` or `UNCLEAR`. `files` are relative paths, and `chosen` is the user's word."""
    paths = {file: _names_in(file) for file in files}
    names = [name for path in paths.values() for name in path]
    # What is left of each training name without that word: `imdb` of `imdb_train`, and nothing of `train`.
    stems = {re.sub("train(ing)?", "", name.letters, count=1) for name in names if _names_training(name)}
    splits = {file: chosen.get(file) or _split_of(path, stems) for file, path in paths.items()}
    if any(split in HELD_OUT for split in splits.values()):
        for file, path in paths.items():
            is_the_whole = len(path) == 1 and path[0].letters in stems
            is_suspect = any(_SUSPECT_WORDS.intersection(name.other_words) for name in path)
            if splits[file] == UNNAMED and (is_the_whole or is_suspect):
                splits[file] = UNCLEAR
    return splits


def split_question(unclear: Sequence[str], option: str) -> Problem:
    """Ask what the first unclear file is for; or all of them, if they are many."""
    asked = unclear if len(unclear) > _ASKED_SINGLY else unclear[:1]
    choices = [split_choice(asked, split) for split in (TRAIN, *HELD_OUT, IGNORE)]
    return Problem("split_unclear", option, files=first_few(asked)).asking(choices)


def split_choice(files: Sequence[str], split: str) -> Choice:
    return Choice(phrase(f"data.choices.{split}"), tuple(f"file_splits.{file}={split}" for file in files))


def _names_training(name: _Name) -> bool:
    """Whether a name has the word for training and no other split's, also joined to another, as in `imdbtrain`."""
    splits = {_SPLIT_WORDS[word] for word in name.split_words}
    return splits == {TRAIN} or (not splits and bool(_JOINED_TRAINING.fullmatch(name.letters)))


def _names_in(file: str) -> list[_Name]:
    path = PurePosixPath(file.removesuffix(".gz"))
    return [*map(_parse, (*path.parent.parts, path.stem))]


def _parse(name: str) -> _Name:
    name = _TWO_WORDS.sub(r"\1out", _SHARD.sub("", name))
    words = [word.lower() for word in _WORD.findall(re.sub("(?<=HOLD|HELD)out", "OUT", name))]
    words = [found[1] if (found := _WITH_FILLER.fullmatch(word)) else word for word in words]
    words = [word for word in words if word not in _FILLERS]
    split_words = [word for word in words if word in _SPLIT_WORDS]
    return _Name(split_words, [word for word in words if word not in _SPLIT_WORDS], "".join(words))


def _split_of(path: list[_Name], stems: set[str]) -> str:
    """The split that a path's names agree on. A clear name outweighs an unclear one, as in train/blood_test.csv."""
    said = [_split_of_name(name, stems) for name in path]
    clear = [split for split in said if split not in (UNNAMED, UNCLEAR)]
    if not clear:
        return UNCLEAR if UNCLEAR in said else UNNAMED
    return UNCLEAR if TRAIN in clear and len({*clear}) > 1 else clear[-1]


def _split_of_name(name: _Name, stems: set[str]) -> str:
    splits = {_SPLIT_WORDS[word] for word in name.split_words}
    if _names_training(name):
        return TRAIN
    if len(splits) > 1 or name.letters in ("trainval", "traintest", "traindev"):
        return UNCLEAR
    for word, split in _SPLIT_WORDS.items():  # It is a training file's name, but for this word.
        if split != TRAIN and word in name.letters and name.letters.replace(word, "", 1) in stems:
            return split
    if not splits:
        return UNCLEAR if stems and _SCORING_WORDS.intersection(name.other_words) else UNNAMED
    is_ordinary = name.split_words[0] in _ORDINARY_WORDS and not stems
    return UNCLEAR if name.other_words or is_ordinary else splits.pop()
