"""The lines that load an export and ask it a question, for the page, the terminal and the model card."""

import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from core.export.files import SHIPPED_BASE
from core.model.private.bitsandbytes import CPU_REPACKING_FLAG
from core.runs.record import RunRecord, State

_VLLM_RANKS = (8, 16, 32, 64, 128, 256, 320, 512)  # the values that --max-lora-rank takes
_DEQUANTIZING_CONFIGS = {
    "mxfp4": "Mxfp4Config",
    "fp8": "FineGrainedFP8Config",
    "compressed-tensors": "CompressedTensorsConfig",
}
# What `disable_cpu_repacking` does for Chat. Repacked weights round differently, and fail at some layer widths.
_NO_CPU_REPACKING = (
    "for layer in base.modules():  # or bitsandbytes rounds to bfloat16 on some CPUs",
    f"    layer.{CPU_REPACKING_FLAG} = False",
)
_QUESTION = "messages = [{'role': 'user', 'content': 'Hello'}]"

_TEXT = "Hello"


class Snippet(NamedTuple):
    language: str
    code: str


@dataclass(frozen=True)
class _Export:
    record: RunRecord
    summary: Mapping[str, Any]
    folder: str
    base: str  # an adapter's base model, unless it is shipped in the folder

    @property
    def is_adapter(self) -> bool:
        return self.record.format == "adapter"

    @property
    def is_of_first_release(self) -> bool:
        """Whether release 0.1 wrote it, which kept the base's sampling defaults and did not note grown embeddings."""
        return self.record.state == State.FINISHED and "digests" not in self.summary

    @property
    def ships_base(self) -> bool:
        return self.summary.get("base", {}).get("kind") == "shipped"


def local_snippet(record: RunRecord) -> Snippet:
    """The snippet for a finished export where it lies, on this machine."""
    summary = record.summary or {}
    base = summary.get("base", {})
    return _snippet(_Export(record, summary, record.export_dir, base.get("folder") or base.get("name") or record.model))


def portable_snippet(record: RunRecord, summary: Mapping[str, Any]) -> Snippet:
    """The snippet for any machine, to be run in the export's folder."""
    return _snippet(_Export(record, summary, ".", summary.get("base", {}).get("name", "")))


def _snippet(export: _Export) -> Snippet:
    record = export.record
    if record.format == "gguf":
        return Snippet("sh", "\n".join(_gguf(export)))
    if export.summary.get("for_vllm") or "new_embeddings.safetensors" in export.summary.get("files", ()):
        return Snippet("sh", _vllm(export))
    return Snippet("python", "\n".join(_USES[record.stage_spec.snippet or record.family_spec.snippet](export)))


def _gguf(export: _Export) -> list[str]:
    server = ["llama-server", "--model", f"{export.folder}/{export.summary['gguf_file']}"]
    if limit := export.summary.get("max_new_tokens"):
        server += ["--n-predict", str(limit)]
    create = ["ollama", "create", "tuned", "--file", f"{export.folder}/Modelfile"]
    return [shlex.join(server), "", shlex.join(create), "ollama run tuned"]


def _vllm(export: _Export) -> str:
    base = f"{export.folder}/{SHIPPED_BASE}" if export.ships_base else export.base
    command = ["vllm", "serve", base, "--tokenizer", export.folder, "--generation-config", export.folder]
    command += ["--enable-lora", "--lora-modules", f"tuned={export.folder}"]
    if rank := export.summary.get("lora_rank"):
        command += ["--max-lora-rank", str(next((step for step in _VLLM_RANKS if step >= rank), rank))]
    return shlex.join(command)


def _loading(export: _Export, *also_imported: str) -> list[str]:
    """The lines that define `model`, and `tokenizer` or `processor`."""
    family = export.record.family_spec
    summary = export.summary
    reader, reader_class = ("processor", "AutoProcessor") if family.takes_images else ("tokenizer", "AutoTokenizer")
    trust = ", trust_remote_code=True" if summary.get("needs_remote_code") else ""
    imported = [family.auto_class, reader_class, *also_imported]
    lines = [f"folder = {export.folder!r}", f"{reader} = {reader_class}.from_pretrained(folder{trust})"]
    if not export.is_adapter:
        lines.append(f"model = {family.auto_class}.from_pretrained(folder{trust})")
        return [f"from transformers import {', '.join(imported)}", "", *lines]

    arguments = f"folder + '/{SHIPPED_BASE}'" if export.ships_base else repr(export.base)
    if revision := summary.get("base", {}).get("revision"):
        arguments += f", revision={revision!r}"
    if settings := summary.get("base_settings"):
        arguments += f", {_keywords(settings)}"
    if quantization := summary.get("bitsandbytes"):
        imported.append("BitsAndBytesConfig")
        lines.append(f"quantization = BitsAndBytesConfig({_keywords(quantization)})")
        arguments += ", quantization_config=quantization"
    if config_class := _DEQUANTIZING_CONFIGS.get(summary.get("dequantized", "")):
        imported.append(config_class)
        arguments += f", quantization_config={config_class}(dequantize=True), dtype={summary['dtype']!r}"
    lines.append(f"base = {family.auto_class}.from_pretrained({arguments}{trust})")
    if summary.get("bitsandbytes_4bit"):
        lines += _NO_CPU_REPACKING
    if rows := summary.get("embedding_rows"):
        lines.append(f"base.resize_token_embeddings({rows})")
    elif export.is_of_first_release:
        vocabulary = "processor.tokenizer" if family.takes_images else "tokenizer"
        lines.append(f"base.resize_token_embeddings(max(len({vocabulary}), len(base.get_input_embeddings().weight)))")
    if family.generates and export.record.stage_spec.generates:
        imported.append("GenerationConfig")
        lines.append("base.generation_config = GenerationConfig.from_pretrained(folder)")
    lines.append("model = PeftModel.from_pretrained(base, folder)")
    return ["from peft import PeftModel", f"from transformers import {', '.join(sorted(imported))}", "", *lines]


def _keywords(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())


def _decoding(export: _Export) -> str:
    """Further arguments for `generate`, where the export's own defaults are not Chat's."""
    return ", do_sample=False, repetition_penalty=1.0, max_new_tokens=1024" if export.is_of_first_release else ""


def _chat(export: _Export) -> list[str]:
    return [
        *_loading(export, "pipeline"),
        "chat = pipeline('text-generation', model, tokenizer=tokenizer)",
        _QUESTION,
        f"print(chat(messages{_decoding(export)})[0]['generated_text'][-1]['content'].strip())",
    ]


def _image_chat(export: _Export) -> list[str]:
    parts = "[{'type': 'image', 'path': 'picture.png'}, {'type': 'text', 'text': 'What is this?'}]"
    return [
        *_loading(export),
        f"messages = [{{'role': 'user', 'content': {parts}}}]",
        "inputs = processor.apply_chat_template(",
        "    messages, add_generation_prompt=True, tokenize=True, return_dict=True, return_tensors='pt')",
        f"answer = model.generate(**inputs{_decoding(export)})[0, inputs['input_ids'].shape[1]:]",
        "print(processor.decode(answer, skip_special_tokens=True).strip())",
    ]


def _seq2seq(export: _Export) -> list[str]:
    return [
        *_loading(export),
        _QUESTION,
        "prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False).rstrip()",
        f"answer = model.generate(**tokenizer(prompt, return_tensors='pt'){_decoding(export)})[0]",
        "print(tokenizer.decode(answer, skip_special_tokens=True).strip())",
    ]


def _reward_model(export: _Export) -> list[str]:
    reader = "processor" if export.record.family_spec.takes_images else "tokenizer"
    return [
        "from safetensors.torch import load_file",
        *_loading(export),
        "head = load_file(folder + '/value_head.safetensors')",
        "messages = [{'role': 'user', 'content': 'Hello'}, {'role': 'assistant', 'content': 'Hi.'}]",
        f"inputs = {reader}.apply_chat_template(messages, tokenize=True, return_dict=True, return_tensors='pt')",
        "state = model(**inputs, output_hidden_states=True).hidden_states[-1][0, -1].float()",
        "print((state @ head['v_head.summary.weight'][0] + head['v_head.summary.bias']).item())",
    ]


def _classifier(export: _Export) -> list[str]:
    """Each form ends with `scores`, the probability of each label for one text, and prints the answer from that."""
    facts = export.summary["classifier"]
    forms = {"merged": _classifier_pipeline, "adapter": _classifier_adapter, "onnx": _classifier_onnx}
    if not facts["multi_label"]:
        answer = ["label = max(scores, key=scores.get)", "print(label, scores[label])"]
    else:
        fallback = " or [max(scores, key=scores.get)]" if facts["at_least_one_label"] else ""
        answer = [f"print([label for label in scores if scores[label] >= {facts['threshold']}]{fallback})"]
    return [*forms[export.record.format](export), *answer]


def _classifier_pipeline(export: _Export) -> list[str]:
    return [
        "from transformers import pipeline",
        "",
        f"classify = pipeline('text-classification', {export.folder!r}, truncation=True, top_k=None)",
        f"scores = {{entry['label']: entry['score'] for entry in classify([{_TEXT!r}])[0]}}",
    ]


def _classifier_adapter(export: _Export) -> list[str]:
    facts = export.summary["classifier"]
    normalizing = "state = (state - state.mean()) / state.std(correction=0)"
    pooling = {
        "last": ["state = states[-1]"],
        "mean": ["state = states.mean(0)", normalizing],
        "weighted_mean": [
            "shares = base.encoder.compute_position_bias(states[None])[0, :, 0].float().softmax(1).T",
            "state = (states.unflatten(1, (shares.shape[1], -1)) * shares[..., None]).sum(0).flatten()",
            normalizing,
        ],
    }
    return [
        "import json",
        "from pathlib import Path",
        "from safetensors.torch import load_file",
        *_loading(export),
        "head = load_file(folder + '/classifier_head.safetensors')",
        "labels = json.loads(Path(folder, 'classifier.json').read_bytes())['labels']['names']",
        f"inputs = tokenizer({_TEXT!r}, truncation=True, max_length={facts['max_length']}, return_tensors='pt')",
        "states = base.base_model(inputs['input_ids']).last_hidden_state[0].float()",
        *pooling[facts["pooling"]],
        "logits = head['weight'] @ state + head['bias']",
        f"scores = dict(zip(labels, logits.{'sigmoid()' if facts['multi_label'] else 'softmax(0)'}.tolist()))",
    ]


def _classifier_onnx(export: _Export) -> list[str]:
    splits = export.summary["classifier"]["split_special_tokens"]
    return [
        "import json",
        "from pathlib import Path",
        "from onnxruntime import InferenceSession",
        "from tokenizers import Tokenizer",
        "",
        f"folder = {export.folder!r}",
        "session = InferenceSession(folder + '/model.onnx')",
        "labels = json.loads(Path(folder, 'config.json').read_bytes())['id2label']",
        "tokenizer = Tokenizer.from_file(folder + '/tokenizer.json')",
        *(["tokenizer.encode_special_tokens = True  # A special token in a text stays text."] if splits else []),
        f"rows = tokenizer.encode_batch([{_TEXT!r}])",
        "inputs = {'input_ids': [row.ids for row in rows], 'attention_mask': [row.attention_mask for row in rows]}",
        "[probabilities] = session.run(['probabilities'], inputs)",
        "scores = {labels[str(index)]: score for index, score in enumerate(probabilities[0].tolist())}",
    ]


# By the name that a stage's or a family's record gives as its `snippet`
_USES: dict[str | None, Callable[[_Export], list[str]]] = {
    None: _loading,
    "chat": _chat,
    "image_chat": _image_chat,
    "seq2seq": _seq2seq,
    "reward_model": _reward_model,
    "classifier": _classifier,
}
