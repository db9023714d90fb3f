"""A classifier's merged format: a stock sequence classifier, verified through `pipeline("text-classification")`."""

import copy
import gc
from typing import Any

import numpy as np
import torch
from transformers import MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING, AutoModelForSequenceClassification, pipeline

from core.config.declaration import AUTO
from core.export.classifier.architectures import POOLING_ENCODERS
from core.export.classifier.check import BATCH_SIZE, ProbabilityCheck
from core.export.classifier.companions import add_labels, prepare_tokenizer, save_tokenizer
from core.export.classifier.mean_pooling import with_mean_pooling
from core.export.context import ExportContext
from core.export.merged import load_trained, merge_adapter
from core.export.saving import remove_local_paths
from core.model.label_head import label_head_of
from core.problems import Problem, UserError


def export(context: ExportContext) -> None:
    training_dtype = context.model_ref.dtype
    dtype = training_dtype if context.options.export_dtype == AUTO else context.options.export_dtype
    loaded = load_trained(context, "float32" if dtype == "float32" else training_dtype)
    merge_dtype = str(loaded.model.dtype).removeprefix("torch.")
    if context.options.export_dtype == AUTO:
        dtype = merge_dtype  # It may have overflowed in float16, and been moved.
    check = ProbabilityCheck(context, loaded)
    merge_adapter(context, loaded)

    context.phase("writing")
    device = loaded.model.device
    tokenizer = loaded.encoder.tokenizer
    prepare_tokenizer(tokenizer, check.settings)
    model = _stock_classifier(loaded.model, tokenizer.pad_token_id).to(getattr(torch, dtype))
    add_labels(model.config, check.settings)
    model.save_pretrained(context.staging, max_shard_size=int(context.options.export_size * 1e9))
    save_tokenizer(tokenizer, context.staging)
    remove_local_paths(context.staging)
    del model, loaded.model
    gc.collect()

    context.phase("reloading")
    classify = pipeline("text-classification", str(context.staging), device=device, trust_remote_code=False)
    context.phase("verifying")

    def probabilities(texts: list[str]) -> np.ndarray:
        rows = classify(texts, top_k=None, truncation=True, batch_size=min(len(texts), BATCH_SIZE))
        scores = [{entry["label"]: entry["score"] for entry in row} for row in rows]
        return np.array([[row.get(name, np.nan) for name in check.settings.labels.names] for row in scores])

    check.verify(probabilities(check.texts), probabilities(check.texts[:1]), merge_dtype, dtype)
    context.summary["dtype"] = dtype


def _stock_classifier(trained: Any, pad_token_id: int) -> Any:
    """transformers' own classifier of the architecture, with the calibrated head. A decoder's shares the weights."""
    weight, bias = label_head_of(trained).folded()
    config = trained.config
    if bias is not None and config.model_type in POOLING_ENCODERS:
        return with_mean_pooling(trained, weight, bias)
    if bias is not None or type(config) not in MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING:
        raise UserError(Problem("no_stock_classifier", "format", kind=config.model_type))
    config = copy.deepcopy(config)
    config.num_labels = len(weight)
    config.pad_token_id = pad_token_id
    with torch.device("meta"):
        model = AutoModelForSequenceClassification.from_config(config)
    setattr(model, model.base_model_prefix, trained.base_model)
    [score] = (child for child in model.children() if isinstance(child, torch.nn.Linear))
    score.weight = torch.nn.Parameter(weight)
    if score.bias is not None:
        score.bias = torch.nn.Parameter(weight.new_zeros(len(weight)))
    return model
