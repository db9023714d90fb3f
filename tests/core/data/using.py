"""Short ways to the parts of the data path."""

from core.config.check import check_options
from core.data.examples import RawText, Tokens
from core.data.sets.resolve import all_sets, locate
from core.data.source import Source
from core.data.tokens.encode import Encoder
from tests.driving import ANYWHERE


def options_for(dataset="example:support_tickets", **values):
    names = [*map(str, dataset)] if isinstance(dataset, list) else [str(dataset)]
    return locate(check_options({"model_name_or_path": "a/b", "dataset": names, **values}), ANYWHERE)


def encoder_for(tokenizer, today=None, **values):
    return Encoder(tokenizer, options_for(**values), today)


def source_of(dataset, **values):
    options = options_for(dataset, **values)
    return Source(all_sets(options)[0], options)


def entries_of(dataset, **values):
    return list(source_of(dataset, **values).entries())


def words_of(example):
    if isinstance(example, Tokens):
        return example.ids, example.loss_mask
    if isinstance(example, RawText):
        return tuple(filter(None, (example.prompt, example.answer)))
    return tuple(message["content"] for message in example.messages)


def pairs(dataset, **values):
    return [words_of(entry.example) if entry.example else str(entry.reason) for entry in entries_of(dataset, **values)]
