"""Near-duplicates: examples with one prompt, but for its form and typos, and the same or nearly the same answer.

Candidates are found by hashes, so the time is linear, and each pair is then compared word by word.
"""

import json
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from core.data.examples import Conversation, Example, RawText
from core.data.images import image_content
from core.data.labels import label_key
from core.data.repeats.texts import WORDS_A_CHANGE, Prose, differ_by_few_words, differ_by_typos, outline
from core.data.repeats.words import verbatim_parts, words_of

BANDS = 4  # of MinHash, over pairs of words
_HASHES_A_BAND = 3
_MULTIPLIERS = np.random.RandomState(0).randint(0, 2**63, (BANDS * _HASHES_A_BAND, 1), np.uint64) * np.uint64(2) + 1
_HASHED_CHARACTERS = 2000  # from a text's middle, where no header or footer is
# More different rows than this under one hash come from a template. Words that fill its slot may look like typos.
_MOST_COMPARED = 4
_REWRITTEN_SHARE = 0.6  # An answer with this share of its words from the prompt may be a correction of it.


class _Parts(NamedTuple):
    """An example, by how freely each part may differ."""

    fixed: int  # a hash of all that must be equal: short answers, system prompt, tools, calls, images, weights
    prompts: list[str]  # may differ in form, and by typos
    prose: list[Prose]  # long answers and documents, which may differ in a few words


class NearDuplicates:
    """The examples that are kept so far, to tell whether another is a copy or a near-duplicate of one of them.

    >>> kept = NearDuplicates()
    >>> [kept.add(RawText(text, "card")) for text in ("Where is my card?", "where is my card", "Where is my PIN?")]
    [None, 0, None]

    With `documents`, plain text may differ in a few words. Otherwise it may be a prompt and its answer in one.
    """

    def __init__(self, documents: bool = False, capacity: int | None = None) -> None:
        self._documents = documents
        self._capacity = capacity  # Beyond this many kept examples, further ones are compared but not kept.
        self._offered = 0
        self._by_words: dict[int, int] = {}
        self._by_key: dict[int, list[tuple[int, _Parts]]] = {}

    def add(self, example: Example, always: bool = False) -> int | None:
        """The place, among all that were added, of the example that this one repeats. If there is none, it is kept."""
        return self._look_up(example, keep=True, always=always)

    def find(self, example: Example) -> int | None:
        """Like `add`, but the example is not kept, and takes no place."""
        return self._look_up(example, keep=False)

    def _look_up(self, example: Example, keep: bool, always: bool = False) -> int | None:
        parts = _parts_of(example, self._documents)
        prompts = [*map(words_of, parts.prompts)]
        prose = [text.words for text in parts.prose]
        same_words = _hash("\n".join([*map(" ".join, prompts), *prose]), parts.fixed)
        place = self._offered
        self._offered += keep
        if (original := self._by_words.get(same_words)) is not None:
            return original
        key = _hash("\n".join(map(outline, prompts)), parts.fixed)
        keys = [key ^ band for band in _bands(_middle(" ".join(prose)).split())] if prose else [key]
        candidates = dict(pair for key in keys for pair in self._by_key.get(key, ()))
        original = next((number for number, other in sorted(candidates.items()) if _are_alike(parts, other)), None)
        has_room = self._capacity is None or len(self._by_words) < self._capacity
        if keep and has_room and (always or original is None):
            self._by_words[same_words] = place
            for key in keys:
                if len(bucket := self._by_key.setdefault(key, [])) < _MOST_COMPARED:
                    bucket.append((place, parts))
        return original


def coarse_keys(example: Example, documents: bool) -> list[int]:
    """`BANDS` hashes, of which near-duplicates share at least one. Quicker than a comparison, as it reads no answer."""
    if isinstance(example, Conversation):
        prompts = [message["content"] for message in example.messages if message["role"] == "user"]
    elif not isinstance(example, RawText):
        return [_hash(repr(example.ids))] * BANDS
    elif _is_document(example, documents):
        return _bands(words_of(_middle(example.answer)))
    else:
        prompts = [example.prompt or example.answer]
    return [_hash("\n".join([outline(words_of(prompt)) for prompt in prompts]))] * BANDS


def _parts_of(example: Example, documents: bool) -> _Parts:
    if isinstance(example, Conversation):
        fixed, prompts, answers = _conversation_parts(example)
    elif not isinstance(example, RawText):
        return _Parts(_hash(repr(example)), [], [])
    elif _is_document(example, documents):
        prose = [Prose(example.answer, " ".join(words_of(example.answer)))]
        return _Parts(_hash(json.dumps(verbatim_parts(example.answer))), [], prose)
    elif not example.prompt:
        return _Parts(_hash(json.dumps(verbatim_parts(example.answer))), [example.answer], [])
    else:
        fixed, prompts, answers = [], [example.prompt], [example.answer]
    fixed += map(verbatim_parts, prompts)
    prose = []
    asked = " ".join(prompts)
    asked_words = words_of(asked)
    for answer in answers:
        words = words_of(answer)
        if _is_rewrite(words, asked_words):  # The prompt's case, punctuation and typos may be the very task.
            fixed += [asked.strip(), answer.strip()]
        elif answer.lstrip().startswith(("{", "[")) or "```" in answer or answer.casefold() in asked.casefold():
            fixed.append(answer.strip())
        elif len(words) < WORDS_A_CHANGE:
            fixed.append(label_key(answer).rstrip(".。"))
        else:
            fixed.append(verbatim_parts(answer))
            prose.append(Prose(answer, " ".join(words)))
    return _Parts(_hash(json.dumps(fixed, sort_keys=True)), prompts, prose)


def _conversation_parts(conversation: Conversation) -> tuple[list[Any], list[str], list[str]]:
    """What must be equal, the user's texts, and the assistant's."""
    images = [xxh3_64_intdigest(image_content(image)) for image in conversation.images]
    cells = (conversation.metadata or {}).get("cells")  # which a reward function may read
    fixed: list[Any] = [conversation.tools, images, conversation.is_desirable, cells]
    prompts = []
    answers = []
    for message in filter(None, [*conversation.messages, conversation.rejected]):
        calls = [call["function"] for call in message.get("tool_calls", ())]  # Their ids are arbitrary.
        fixed += [message["role"], message.get("weight"), calls, "reasoning_content" in message]
        texts = [*filter(None, (message.get("reasoning_content"), message["content"]))]
        if message["role"] == "user":
            prompts += texts
        elif message["role"] == "assistant" and not conversation.rejected:  # A pair may turn on a single word.
            answers += texts
        else:
            fixed += [text.strip() for text in texts]
    return fixed, prompts, answers


def _is_document(text: RawText, documents: bool) -> bool:
    return documents and not text.prompt and not text.cells


def _is_rewrite(answer: list[str], prompt: list[str]) -> bool:
    if len(answer) < 2 or 3 * len(answer) < len(prompt):
        return False
    known = set(prompt)
    return sum(word in known for word in answer) >= _REWRITTEN_SHARE * len(answer)


def _are_alike(first: _Parts, second: _Parts) -> bool:
    """Whether the prompts differ by typos, or the answers by a few words. Both at once may be a template's slot."""
    prompts = [*zip(first.prompts, second.prompts, strict=True)]
    prose = [(one, other) for one, other in zip(first.prose, second.prose, strict=True) if one.words != other.words]
    if not prose:
        return all(differ_by_typos(*pair) for pair in prompts)
    return all(_have_same_words(*pair) for pair in prompts) and all(differ_by_few_words(*pair) for pair in prose)


def _have_same_words(first: str, second: str) -> bool:
    return first == second or words_of(first) == words_of(second)


def _middle(text: str) -> str:
    start = max(len(text) - _HASHED_CHARACTERS, 0) // 2
    return text[start : start + _HASHED_CHARACTERS]


def _bands(words: list[str]) -> list[int]:
    """The MinHash bands. Texts that share nine in ten of their pairs of words have one in common 99 times in 100."""
    encoded = " ".join(["^", *words, "$"]).encode(errors="surrogatepass").split()
    each = np.fromiter(map(xxh3_64_intdigest, encoded), np.uint64)
    hashes = each[:-1] ^ each[1:] >> np.uint64(1)
    least = (hashes * _MULTIPLIERS).min(axis=1)
    return [xxh3_64_intdigest(band.tobytes()) for band in least.reshape(BANDS, _HASHES_A_BAND)]


def _hash(text: str, seed: int = 0) -> int:
    return xxh3_64_intdigest(text.encode(errors="surrogatepass"), seed)
