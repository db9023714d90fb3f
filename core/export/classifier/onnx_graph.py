"""The ONNX format: the classifier as one graph, for any batch size and length, verified in onnxruntime."""

import copy
import gc
from pathlib import Path
from typing import Any

import numpy as np
import onnx_ir
import onnxruntime
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from tokenizers import Tokenizer
from torch.nn.functional import linear
from transformers.exporters import OnnxConfig, OnnxExporter

from core.export.classifier.check import BATCH_SIZE, ProbabilityCheck
from core.export.classifier.companions import add_labels, prepare_tokenizer, save_tokenizer
from core.export.context import ExportContext
from core.export.merged import load_trained, merge_adapter
from core.export.saving import remove_local_paths
from core.inference.loaded_model import LoadedModel
from core.model.label_head import label_head_of
from core.model.pooling import pool
from core.problems import Problem, UserError

FILE = "model.onnx"
_OPSET = 18
_MAX_SINGLE_FILE_BYTES = 1.9e9  # Protobuf holds 2 GiB at most.
_INPUTS = ("input_ids", "attention_mask")


class _Graph(torch.nn.Module):
    """The model, the pooling and the calibrated head."""

    def __init__(self, trained: Any) -> None:
        super().__init__()
        head = label_head_of(trained)
        self.settings = head.settings
        self.model = trained.base_model
        weight, bias = head.folded()
        self.weight = torch.nn.Parameter(weight)
        self.bias = None if bias is None else torch.nn.Parameter(bias)

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> dict[str, torch.Tensor]:
        no_cache = {"use_cache": False} if self.settings.pooling == "last" else {}
        states = self.model(input_ids=input_ids, attention_mask=attention_mask, **no_cache)[0]
        pooled = pool(self.model, states, attention_mask, self.settings.pooling)
        logits = linear(pooled, self.weight, self.bias)
        probabilities = logits.sigmoid() if self.settings.labels.is_multi else logits.softmax(-1)
        return {"logits": logits, "probabilities": probabilities}


def export(context: ExportContext) -> None:
    loaded = load_trained(context, "float32")
    check = ProbabilityCheck(context, loaded)
    merge_adapter(context, loaded)

    context.phase("writing")
    tokenizer = loaded.encoder.tokenizer
    prepare_tokenizer(tokenizer, check.settings)
    _save(_traced(loaded), context.staging / FILE)
    config = copy.deepcopy(loaded.model.config)
    add_labels(config, check.settings)
    config.save_pretrained(context.staging)
    save_tokenizer(tokenizer, context.staging)
    remove_local_paths(context.staging)
    del loaded.model
    gc.collect()

    context.phase("reloading")
    session_options = onnxruntime.SessionOptions()
    session_options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(context.staging / FILE, session_options, ["CPUExecutionProvider"])
    reader = Tokenizer.from_file(str(context.staging / "tokenizer.json"))
    reader.encode_special_tokens = context.summary["classifier"]["split_special_tokens"]
    context.phase("verifying")

    def probabilities(texts: list[str]) -> np.ndarray:
        rows = reader.encode_batch(texts)
        inputs = ([row.ids for row in rows], [row.attention_mask for row in rows])
        return session.run(["probabilities"], dict(zip(_INPUTS, inputs, strict=True)))[0]

    batches = [check.texts[start : start + BATCH_SIZE] for start in range(0, len(check.texts), BATCH_SIZE)]
    check.verify(np.concatenate([*map(probabilities, batches)]), probabilities(check.texts[:1]), "float32")
    context.summary["dtype"] = "float32"


def _traced(loaded: LoadedModel) -> Any:
    """The graph, as an `onnx_ir.Model`."""
    # With padding, and with no size of 1: the trace would take either for a constant.
    mask = (torch.arange(5) < torch.tensor([[5], [3], [2]])).long()
    sample = dict(zip(_INPUTS, (torch.full_like(mask, loaded.encoder.tokenizer.encode("a")[-1]), mask), strict=True))
    shapes = {name: dict.fromkeys((0, 1), torch.export.Dim.DYNAMIC) for name in _INPUTS}
    config = OnnxConfig(dynamic_shapes=shapes, opset_version=_OPSET)
    try:
        program = OnnxExporter().export(_Graph(loaded.model).cpu().eval(), sample, config).program
    except (RuntimeError, ValueError, TypeError, NotImplementedError) as error:
        reason = str(error).strip().partition("\n")[0][:300]
        raise UserError(
            Problem("onnx_untraceable", "format", kind=loaded.model.config.model_type, reason=reason)
        ) from error
    ClearMetadataAndDocStringPass()(program)  # Each node has its stack trace, with this machine's paths.
    for value in program.graph.inputs:
        value.shape = onnx_ir.Shape(["batch", "length"])
    for value in program.graph.outputs:
        value.shape = onnx_ir.Shape(["batch", value.shape[1]])
    return program


def _save(program: Any, file: Path) -> None:
    size = sum(value.const_value.nbytes for value in program.graph.initializers.values())
    onnx_ir.save(program, file, external_data=None if size < _MAX_SINGLE_FILE_BYTES else f"{file.name}.data")
