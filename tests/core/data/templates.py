"""The models' own chat templates that TRL ships, each on a tiny tokenizer that has its special tokens."""

import re
from datetime import datetime
from functools import cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from types import SimpleNamespace

from tokenizers.pre_tokenizers import ByteLevel

from core.config.options import Options
from core.data.tokens.encode import Encoder
from tests.tiny import make_tokenizer

FOLDER = Path(find_spec("trl").origin).with_name("chat_templates")
NAMES = sorted(file.stem for file in FOLDER.glob("*.jinja") if "_training" not in file.stem)
NAMES += [f"{name}+" for name in ("gemma3", "gemma4", "gemma4_v10", "mistral_medium_3_5", "qwen3_5_think", "qwen3_vl")]
TAKE_ONLY_PARTS = ("idefics2", "idefics3", "llava_next", "smolvlm")
_TAGS = r"<[|｜][\w▁\"]+[|｜]?>|<\w+\|>|<\w+_of_\w+>|\[/?[A-Z_]{4,}\]|</?(?:think|assistant|tool_call|tool_response)>"


def tokenizer_with(source, splits=False):
    """As in real vocabularies, two line breaks are one token. `splits` is GPT-2's way with a run of white space."""
    tokens = sorted({"</s>", *re.findall(_TAGS, source)})
    tokenizer = make_tokenizer(source, tokens, merges=["\n\n"], eos_token="</s>")
    tokenizer.backend_tokenizer.pre_tokenizer = ByteLevel(add_prefix_space=False, use_regex=splits)
    return tokenizer


# What the encoder uses of a vision-language model's processor, for a conversation without images
_SEEING = SimpleNamespace(token="<image>", expansions=lambda *_: [], expand=lambda text, _: text)


def encoder_with(source, sees=False, **options):
    options = Options.partial(**options)
    return Encoder(tokenizer_with(source), options, datetime.now(), _SEEING if sees else None)


@cache
def encoder_of(name, **options):
    """A name that ends with "+" gets its messages in parts, as from a vision-language model's processor."""
    sees = name in TAKE_ONLY_PARTS or name.endswith("+")
    return encoder_with((FOLDER / f"{name.removesuffix('+')}.jinja").read_text(), sees, **options)


def trained_ids(sequences):
    """Each stretch of trained tokens, with the tokens before it."""
    stretches = []
    for sequence in sequences:
        for weight, group in groupby(enumerate(sequence.weights), lambda pair: pair[1]):
            places = [place for place, _ in group]
            if weight:
                stretches.append((sequence.input_ids[: places[0]], sequence.input_ids[places[0] : places[-1] + 1]))
    return stretches


def trained_texts(encoder, conversation):
    return [encoder.decode(ids) for _, ids in trained_ids(encoder.encode(conversation))]


def call(name, **arguments):
    return {"type": "function", "function": {"name": name, "arguments": arguments}}


def user(text):
    return {"role": "user", "content": text}


def answer(text="", reasoning=None, *calls):
    fields = {"reasoning_content": reasoning, "tool_calls": list(calls)}
    return {"role": "assistant", "content": text} | {key: value for key, value in fields.items() if value}


def result(text):
    return {"role": "tool", "content": text}


_TYPES = {"part": "string", "code": "string", "count": "integer", "exact": "boolean", "bins": "array", "size": "object"}
_PROPERTIES = {name: {"type": kind, "description": "Its " + name} for name, kind in _TYPES.items()}
_PARAMETERS = {"type": "object", "properties": _PROPERTIES, "required": ["part"]}
TOOLS = [
    {"type": "function", "function": {"name": name, "description": "Tooltext", "parameters": _PARAMETERS}}
    for name in ("stock", "order_part")
]
