"""A reward model: a decoder, and a value head that scores a text from its last token's hidden state."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from core.data.tokens.encoded import Encoded
from core.data.tokens.vision import Vision
from core.locale import text
from core.model.batches import length_batches, padded_batch
from core.model.embeddings import has_tied_embeddings
from core.model.heads import attach_head, without_peft
from core.model.inputs import TrainingInputs

FILE = "value_head.safetensors"
_PREFIX = "v_head.summary."
_BATCH_TOKENS = 2048


def add_head(model: Any, saved_in: Path | None) -> None:
    """Put a value head on the model: a new one, or the one saved in a folder."""
    base = without_peft(model)
    lm_head = base.get_output_embeddings()
    hidden_size = lm_head.weight.shape[1]
    head = torch.nn.Linear(hidden_size, 1, device=lm_head.weight.device)
    torch.nn.init.normal_(head.weight, std=1 / (hidden_size + 1))
    torch.nn.init.zeros_(head.bias).requires_grad_(False)  # Only differences between scores are trained.
    if saved_in:
        saved = load_file(saved_in / FILE)
        head.load_state_dict({name.removeprefix(_PREFIX): weight for name, weight in saved.items()})
    if not has_tied_embeddings(base):
        lm_head.requires_grad_(False)  # Nothing uses its output.
    attach_head(base, "v_head", torch.nn.ModuleDict({"summary": head}))


def scores_of(model: Any, last_states: torch.Tensor) -> torch.Tensor:
    """The scores (rows, 1) for the hidden states (rows, hidden) of the rows' last tokens, outside autocast."""
    head = without_peft(model).v_head.summary
    with torch.autocast(last_states.device.type, enabled=False):
        return head(last_states.to(head.weight))


@contextmanager
def scores_as_logits(model: Any, attention_mask: torch.Tensor) -> Iterator[None]:
    """For the batch with this mask, make the model's `logits` its scores (rows, 1), as a sequence classifier's are."""
    base = without_peft(model)
    scores = []

    def score_last_tokens(lm_head: torch.nn.Module, args: tuple[torch.Tensor]) -> torch.Tensor:
        [hidden] = args  # (rows, length, hidden)
        # A negative index, since prompt tuning's virtual tokens may precede each row.
        last = attention_mask.sum(1) - attention_mask.shape[1] - 1
        scores.append(scores_of(model, hidden[torch.arange(len(hidden)), last.to(hidden.device)]))
        return hidden[:, :0]  # The LM head is left with nothing to compute.

    def replace_logits(module: torch.nn.Module, args: Any, output: Any) -> None:
        output.logits = scores.pop()

    with (
        base.get_output_embeddings().register_forward_pre_hook(score_last_tokens),
        model.register_forward_hook(replace_logits),
    ):
        yield


class ValueHead:
    """The `Head` of a reward model."""

    def create(self, model: Any, inputs: TrainingInputs) -> None:
        add_head(model, None)

    def load(self, model: Any, folder: Path) -> None:
        add_head(model, folder)

    def save(self, model: Any, folder: Path) -> None:
        state = without_peft(model).v_head.summary.state_dict()
        weights = {_PREFIX + name: weight.contiguous() for name, weight in state.items()}
        save_file(weights, folder / FILE, {"format": "pt"})

    @torch.no_grad()
    def logits(self, model: Any, sequences: Sequence[Encoded], vision: Vision | None) -> torch.Tensor:
        scores = torch.zeros(len(sequences), 1)
        for indices in length_batches(sequences, _BATCH_TOKENS):
            batch = padded_batch([sequences[index] for index in indices], model, vision)
            with scores_as_logits(model, batch["attention_mask"]):
                scores[indices] = model(**batch, use_cache=False).logits.float().cpu()
        return scores

    def describe(self, model: Any, logits: torch.Tensor) -> str:
        return text("export.score", score=logits.item())


VALUE_HEAD = ValueHead()
