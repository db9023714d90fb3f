"""The baseline of an encoder, which cannot be prompted: logistic regression on its untuned, mean-pooled embeddings."""

from collections.abc import Callable, Sequence

import numpy as np
import torch

from core.evaluate.evaluated_model import EvaluatedModel
from core.inference.loaded_model import LoadedModel, max_sequence_length
from core.model.baselines import Labels, covering_order, feature_labels
from core.model.products import use_onednn

_MAX_TOKENS = 512
_MAX_PROMPT_CHARACTERS = 8 * _MAX_TOKENS
_MAX_CHARACTERS = 2_000_000  # in all that it learns from
_MAX_ROWS = 20_000
_BATCH_TOKENS = 4096


def embedding_labels(
    model: EvaluatedModel,
    prompts: Sequence[str],
    labels: Labels,
    new_prompts: Sequence[str],
    several: bool,
    progress: Callable[[float], None],
) -> list[list[str]]:
    rows = embedding_rows(prompts, labels)
    base = model.loaded
    use_onednn(base.model)
    features = embed(base, [*(prompts[row] for row in rows), *new_prompts], progress)
    return feature_labels(features[: len(rows)], [labels[row] for row in rows], features[len(rows) :], several)


def embedding_rows(prompts: Sequence[str], labels: Labels) -> list[int]:
    """The rows that it learns from: all, or as many as bound its time."""
    order = covering_order(labels)[:_MAX_ROWS]
    sizes = np.cumsum([min(len(prompts[row]), _MAX_PROMPT_CHARACTERS) for row in order])
    return order[: int(np.searchsorted(sizes, _MAX_CHARACTERS, "right"))]


@torch.inference_mode()
def embed(loaded: LoadedModel, texts: list[str], progress: Callable[[float], None]) -> np.ndarray:
    """The shape is (texts, hidden size). Batches are of similar lengths, so that little is padding."""
    tokenizer = loaded.encoder.tokenizer
    # RoBERTa's config counts two positions that no token can have.
    limit = min(_MAX_TOKENS, tokenizer.model_max_length, (max_sequence_length(loaded.model) or _MAX_TOKENS + 2) - 2)
    ids = tokenizer([text[:_MAX_PROMPT_CHARACTERS] for text in texts], truncation=True, max_length=limit)["input_ids"]
    order = sorted(range(len(texts)), key=lambda index: -len(ids[index]))
    pooled = []
    done = 0
    while done < len(order):
        batch = order[done : done + _BATCH_TOKENS // max(len(ids[order[done]]), 1)]
        inputs = tokenizer.pad({"input_ids": [ids[index] for index in batch]}, return_tensors="pt")
        inputs = inputs.to(loaded.model.device)
        mask = inputs["attention_mask"][..., None]
        states = loaded.model(**inputs).last_hidden_state.float()
        pooled.append(((states * mask).sum(1) / mask.sum(1).clamp(min=1)).cpu().numpy())
        done += len(batch)
        progress(done / len(order))
    return np.concatenate(pooled)[np.argsort(order)]
