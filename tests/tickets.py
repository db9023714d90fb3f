"""Made-up texts whose labels a few words decide, for the tests of wrong labels."""

import csv
import random

WORDS = {
    "billing": ["invoice", "charged", "refund", "receipt", "payment"],
    "delivery": ["parcel", "courier", "tracking", "shipped", "address"],
    "login": ["password", "locked", "username", "reset", "signin"],
}
_FILLERS = ["please", "today", "again", "my", "the", "why", "help", "still", "now", "order", "problem", "with"]


def ticket(rng, *labels):
    words = [word for label in labels for word in rng.sample(WORDS[label], 3)] + rng.sample(_FILLERS, 3)
    return " ".join(rng.sample(words, len(words)))


def tickets(count=150, wrong=(), seed=0):
    """[text, label] rows. Those at the indices `wrong` have the next label instead of their own."""
    rng = random.Random(seed)
    names = [*WORDS]
    return [[ticket(rng, names[at % 3]), names[(at + (at in wrong)) % 3]] for at in range(count)]


def write_csv(path, rows, header=("text", "category")):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path
