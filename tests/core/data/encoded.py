"""What an encoder makes of an example, as text."""

import re
from importlib.resources import files
from itertools import groupby

from core.data.examples import IGNORE_INDEX
from tests.tiny import make_tokenizer


def trained(encoder, sequences):
    """Each stretch of trained tokens as (the text before it, its text)."""
    stretches = []
    for sequence in sequences:
        for is_trained, group in groupby(enumerate(sequence.labels), lambda pair: pair[1] != IGNORE_INDEX):
            places, labels = zip(*group, strict=True)
            if is_trained:
                assert list(labels) == sequence.input_ids[places[0] : places[-1] + 1]
                stretches.append(tuple(map(encoder.tokenizer.decode, (sequence.input_ids[: places[0]], list(labels)))))
    return stretches


def flags(encoder, example):
    encoder.render(example, found := set())
    return found


def published(family, *more_tokens):
    """TRL ships many models' own templates."""
    template = (files("trl") / "chat_templates" / f"{family}.jinja").read_text()
    return make_tokenizer(template, sorted({*more_tokens, *re.findall(r"<[|｜][\w▁]+[|｜]>|<\w+_of_turn>", template)}))


def answers(encoder, messages):
    return [answer for _, answer in trained(encoder, encoder.encode(messages))]


def weighted(encoder, example):
    [sequence] = encoder.encode(example)
    return [(encoder.tokenizer.decode(sequence.input_ids[start:end]), weight) for start, end, weight in sequence.spans]
