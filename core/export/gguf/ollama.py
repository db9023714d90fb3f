"""Write Ollama's Modelfile."""

from pathlib import Path
from typing import Any, NamedTuple

from core.data.examples import Conversation
from core.data.tokens.encode import Encoder
from core.data.tokens.probes import QUESTION, SYSTEM
from core.export.context import ExportContext
from core.export.gguf.go_template import go_template
from core.export.gguf.metadata import FileMetadata
from core.export.gguf.prompt_layout import Layout, infer_layout
from core.export.gguf.weights import sampling_parameters
from core.problems import Problem

_DEFAULT_CONTEXT = 4096  # Ollama's, on most machines. It drops the start of a longer prompt in silence.
# For these architectures, Ollama ignores the Modelfile's template, and writes the prompt with a built-in "renderer".
_HAS_RENDERER = ("gemma4", "nemotron_h", "nemotron_h_moe")


class Prompting(NamedTuple):
    """How Ollama is to write prompts."""

    lines: list[str]  # of the Modelfile
    differs: Problem | None  # if it will not write a plain conversation as training did
    follows_tools: bool


def write_modelfile(
    context: ExportContext, file: Path, metadata: FileMetadata, encoder: Encoder, generation_config: Any
) -> None:
    """Write the Modelfile beside the GGUF file, and warn of prompts that Ollama writes otherwise than training did."""
    prompting = prompting_of(encoder, metadata)
    text = modelfile(file, prompting, generation_config, trained_length(context))
    file.with_name("Modelfile").write_text(text, encoding="utf-8")

    if has_other_rope(metadata):
        context.job.warn(Problem("ollama_other_rope"))
    if prompting.differs:
        context.job.warn(prompting.differs)
    if any(_has_tools(encoder.decode(probe.input_ids[: probe.prompt_length])) for probe in context.probes):
        context.job.warn(
            Problem("ollama_reorders_tools") if prompting.follows_tools else Problem("ollama_has_no_tools")
        )


def has_other_rope(metadata: FileMetadata) -> bool:
    """Whether Ollama's own code for the architecture computes this RoPE otherwise than transformers and llama.cpp."""
    return metadata.architecture in ("qwen3", "qwen3moe") and metadata.rope_scaling == "yarn"


def trained_length(context: ExportContext) -> int:
    """The longest sequence that the run could train on, or 0 if that is not known."""
    cutoff = context.model_ref.options.cutoff_len
    return cutoff if isinstance(cutoff, int) else 0


def modelfile(file: Path, prompting: Prompting, generation_config: Any, context_length: int) -> str:
    parameters = sampling_parameters(generation_config)
    if generation_config.max_new_tokens:
        parameters["num_predict"] = generation_config.max_new_tokens
    if context_length > _DEFAULT_CONTEXT:
        parameters["num_ctx"] = context_length
    lines = [
        f"FROM ./{file.name}",
        *prompting.lines,
        *(f"PARAMETER {name} {value}" for name, value in parameters.items()),
    ]
    return "\n".join(lines) + "\n"


def prompting_of(encoder: Encoder, metadata: FileMetadata) -> Prompting:
    layout = layout_of(encoder, metadata.adds_bos)
    lines = [f'TEMPLATE """{go_template(layout)}"""']
    if metadata.architecture not in _HAS_RENDERER:
        return Prompting(lines, None if layout.follows_chat else Problem("modelfile_differs"), layout.follows_tools)
    system = encoder.default_system
    can_quote = '"""' not in system  # A Modelfile's strings have no escapes.
    if system and can_quote:
        lines.append(f'SYSTEM """{system}"""')
    prompt = encoder.prompt_text(Conversation([SYSTEM, QUESTION]))
    renderer = _gemma4_renderer(prompt) if metadata.architecture == "gemma4" else []
    follows = renderer and can_quote and encoder.adapter.uses_native_tools
    differs = None if follows else Problem("ollama_own_prompt")
    return Prompting([*lines, *renderer], differs, follows_tools=True)


def _gemma4_renderer(prompt: str) -> list[str]:
    """The lines with which Ollama writes this for `SYSTEM` and `QUESTION`, if any do. By default it would think."""
    start = "<bos><|turn>system\n"
    turns = f"{SYSTEM['content']}<turn|>\n<|turn>user\n{QUESTION['content']}<turn|>\n<|turn>model\n"
    choices = {
        f"{start}<|think|>\n{turns}": ["RENDERER gemma4-small", "PARSER gemma4"],
        f"{start}{turns}": ["RENDERER gemma4-small", "PARSER gemma4-no-thinking"],
        f"{start}{turns}<|channel>thought\n<channel|>": ["RENDERER gemma4-large", "PARSER gemma4-no-thinking"],
    }
    return choices.get(prompt, [])


def _has_tools(prompt: str) -> bool:
    """Whether the prompt declares tools: as JSON, or in the forms of Gemma 4, gpt-oss or Nemotron."""
    return any(mark in prompt for mark in ('"parameters"', "<|tool>", "namespace functions", "<parameters>"))


def layout_of(encoder: Encoder, adds_bos: bool) -> Layout:
    def render(conversation: Conversation) -> str:
        prompt = encoder.prompt_text(conversation)
        return prompt.removeprefix(encoder.tokenizer.bos_token) if adds_bos else prompt

    return infer_layout(render, encoder.adapter.tools_prompt)
