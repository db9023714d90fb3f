"""One model's turn at an evaluation: its losses and its answers."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from core.config.job_options import EvaluateOptions
from core.data.encode import Encoded, Encoder
from core.data.examples import IGNORE, Passage
from core.evaluate.cases import Case
from core.evaluate.measures import Kind, Measure, mean, of_answers, of_likelihood
from core.model.generation import answer_all, room_in
from core.model.trained import Speaker

_GENERAL_TEXT = Path(__file__).with_name("general_text.txt")
_BATCH_TOKENS, _ROWS_AT_ONCE = 1024, 256


@dataclass(frozen=True)
class Sitting:
    """`answers` and `ended` are by case, None without a prompt. `likelihood` is of the cases that have sequences."""

    answers: list[str | None]
    ended: list[bool | None]
    likelihood: np.ndarray
    general: np.ndarray

    def measures(self, cases: list[Case], kind: Kind) -> dict[str, Measure]:
        found = of_likelihood(self.likelihood) if len(self.likelihood) else {}
        if pairs := self.pairs(cases):
            found |= of_answers([answer for answer, _ in pairs], [reference for _, reference in pairs], kind)
        ended = [ended for ended in self.ended if ended is not None]
        return found | ({"ended": mean(ended)} if ended else {})

    def pairs(self, cases: list[Case]) -> list[tuple[str, str]]:
        both = zip(self.answers, cases, strict=True)
        return [(answer or "", case.reference) for answer, case in both if case.reference is not None]


def sit(
    speaker: Speaker,
    cases: list[Case],
    written_by: Encoder,
    options: EvaluateOptions,
    progress: Callable[[float], None],
) -> Sitting:
    """`written_by` encoded the cases. `progress` is given the share that is done."""
    model, encoder = speaker.model, speaker.encoder
    limit = room_in(model) or sys.maxsize
    retell = _Retelling(written_by, encoder)
    sequences = [[retell.sequence(one).cut(limit) for one in case.sequences] for case in cases if case.sequences]
    likelihood = _likelihood(model, sequences, lambda share: progress(share / 3))
    # A base spells added tokens out. Its loss is for the same text, so it is divided by the same count.
    likelihood[:, 3] = [sum(sum(map(bool, one.weights)) for one in case.sequences) for case in cases if case.sequences]
    paragraphs = _GENERAL_TEXT.read_text(encoding="utf-8").strip().split("\n\n")
    general = [
        [one.cut(min(limit, len(one.input_ids) - 1)) for one in encoder.encode(Passage("", words))]
        for words in paragraphs
    ]
    asked = {at: retell.ids(case.prompt_ids)[1 - limit :] for at, case in enumerate(cases) if case.prompt_ids}
    batch = options.per_device_eval_batch_size
    said = answer_all(model, [*asked.values()], options, batch, lambda done: progress((1 + 2 * done / len(asked)) / 3))
    answers = dict(zip(asked, said, strict=True))
    return Sitting(
        [encoder.decode(answers[at].ids).strip() if at in answers else None for at in range(len(cases))],
        [answers[at].ended if at in answers else None for at in range(len(cases))],
        likelihood,
        _likelihood(model, general, lambda share: None),
    )


class _Retelling:
    """A base model lacks the tokens that a run has added, and reads them as it would spell them."""

    def __init__(self, written_by: Encoder, read_by: Encoder) -> None:
        known = read_by.tokenizer.get_vocab()
        added = {
            token: number for token, number in written_by.tokenizer.get_added_vocab().items() if token not in known
        }
        self._spelt = {
            number: read_by.tokenizer.encode(token, add_special_tokens=False) for token, number in added.items()
        }

    def ids(self, ids: list[int]) -> list[int]:
        return [piece for token in ids for piece in self._spelt.get(token, [token])]

    def sequence(self, sequence: Encoded) -> Encoded:
        ids = sequence.input_ids
        spans = [(len(self.ids(ids[:start])), len(self.ids(ids[:end])), 1.0) for start, end, _ in sequence.spans]
        return Encoded(self.ids(ids), spans)


@torch.no_grad()
def _likelihood(model: torch.nn.Module, rows: list[list[Encoded]], progress: Callable[[float], None]) -> np.ndarray:
    """The rows that `of_likelihood` takes."""
    totals, device = np.zeros((len(rows), 3)), next(model.parameters()).device
    waiting = sorted(
        ((row, one) for row, ones in enumerate(rows) for one in ones if one.spans), key=lambda pair: len(pair[1][0])
    )
    count = len(waiting)
    while waiting:
        width = len(waiting[-1][1].input_ids)
        batch = [waiting.pop() for _ in range(min(max(_BATCH_TOKENS // width, 1), len(waiting)))]
        kept = width - min(one.spans[0][0] for _, one in batch) + 1
        # Padding on the right cannot reach what precedes it.
        ids = torch.tensor([one.input_ids + [0] * (width - len(one.input_ids)) for _, one in batch], device=device)
        logits = model(input_ids=ids, use_cache=False, logits_to_keep=kept).logits[:, -kept:-1]
        for (row, one), scores in zip(batch, logits, strict=True):
            labels = torch.tensor(one.labels + [IGNORE] * (width - len(one.input_ids)), device=device)[1 - kept :]
            for part, wanted in zip(scores.split(_ROWS_AT_ONCE), labels.split(_ROWS_AT_ONCE), strict=True):
                loss = torch.nn.functional.cross_entropy(part.float(), wanted, reduction="sum")
                totals[row] += loss.item(), (part.argmax(1) == wanted).sum().item(), (wanted != IGNORE).sum().item()
        progress(1 - len(waiting) / count)
    return totals[:, [0, 1, 2, 2]]
