"""Make the exported chat template give the prompts that training used, since other programs know nothing else."""

import json
import re
from datetime import datetime
from pathlib import Path
from typing import Any

from jinja2 import TemplateError

from core.data.tokens.encode import Encoder
from core.data.tokens.thinking import Thinking
from core.export import conversations
from core.export.context import ExportContext
from core.inference.generation import Chat
from core.inference.loading import ModelLoader
from core.model.description import load_processor, load_tokenizer
from core.model.source import ModelSource
from core.problems import Failure, Problem

_PREAMBLE = Path(__file__).with_name("preamble.jinja")
_COMMENT = re.compile(r"^ *\{#.*?#\}\n", re.DOTALL | re.MULTILINE)
_TODAY = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")
# transformers always defines `tools`, and OLMo 3's template makes llama-server crash without it.
_NO_TOOLS_IS_NONE = "{%- set tools = tools if tools is defined else none -%}{{- '' }}"
_MEDIA_MARK = "\ue000media\ue000"  # stands for an image while the contents are text


def exported_template(
    encoder: Encoder, trained_at: datetime | None, for_llama_cpp: bool = False, inlines_reasoning: bool = True
) -> str:
    """The encoder's template, behind a preamble that rewrites a conversation as `TemplateAdapter` does."""
    template = encoder.tokenizer.get_chat_template()
    if trained_at:
        template = _TODAY.sub(lambda call: _literal(trained_at.strftime(call[2])), template)
    if for_llama_cpp:  # It would put today into this variable of Llama 3's templates.
        template = re.sub(r"\bdate_string\b", "training_date", template)
        template = _fixed_thinking_mode(encoder.thinking) + _NO_TOOLS_IS_NONE + template
    preamble = _COMMENT.sub("", _PREAMBLE.read_text(encoding="utf-8"))
    settings = _settings(encoder) | {"inlines_reasoning": inlines_reasoning}
    # The last tag keeps whitespace at the template's start, which the preamble's would strip.
    return f"{{%- set tb = {_literal(settings)} -%}}\n{preamble}{{{{- '' }}}}{template}"


def complete_template(context: ExportContext, encoder: Encoder) -> None:
    """Give the tokenizer the template to export, and warn of what no template can do."""
    for_llama_cpp = context.options.format == "gguf"
    encoder.tokenizer.chat_template = exported_template(
        encoder, context.model_ref.created_at, for_llama_cpp, _inlines_reasoning(context)
    )
    if encoder.spells_out(encoder.default_system):
        context.job.warn(Problem("system_has_control_token"))
    context.job.warn(*context.model_ref.prompt_warnings())


def check_prompts(context: ExportContext, source: ModelSource) -> None:
    """Fail unless stock transformers, given the exported files, makes of a conversation the tokens of training."""
    encoder = ModelLoader(context.model_ref).encoder()
    check_template(context, encoder, load_processor(source) if encoder.vision else load_tokenizer(source))


def check_template(context: ExportContext, encoder: Encoder, processor: Any) -> None:
    """`check_prompts` for a loaded processor. Tools and reasoning only warn, unless training rewrote them."""
    tokenizer = getattr(processor, "tokenizer", processor)
    is_encoder_decoder = context.model_ref.family.is_encoder_decoder

    def exported_ids(chat: Chat) -> list[int] | None:
        try:
            prompt = processor.apply_chat_template(
                list(chat.messages), tools=chat.tools, add_generation_prompt=True, tokenize=False
            )
        except (TemplateError, LookupError, TypeError, ValueError):
            return None
        return tokenizer.encode(
            prompt.rstrip() if is_encoder_decoder else prompt, add_special_tokens=is_encoder_decoder
        )

    def agrees(chats: list[Chat]) -> bool:
        # Ours is rendered first, since only our rendering has bounds.
        return all(ids == exported_ids(chat) for chat, ids in conversations.expected_prompts(encoder, chats))

    if not agrees(conversations.PLAIN):
        raise Failure(Problem("export_prompt_differs"))
    if not agrees(rewritten_chats(context, encoder)):
        was_rewritten = _run_warnings(context) & {"tools_rewritten", "reasoning_inline"}
        if was_rewritten or context.model_ref.options.tools_prompt != "native":
            raise Failure(Problem("export_prompt_differs"))
        context.job.warn(Problem("template_differs_with_tools"))


def rewritten_chats(context: ExportContext, encoder: Encoder) -> list[Chat]:
    """The conversations with tools or reasoning that the exported template has to follow."""
    takes_reasoning = encoder.adapter.keeps_reasoning or _inlines_reasoning(context)
    return conversations.REWRITTEN if takes_reasoning else conversations.WITH_TOOLS


def _inlines_reasoning(context: ExportContext) -> bool:
    """Whether reasoning goes into <think> tags where the template has no place for it.

    llama-server takes a template that does so for a reasoning model's, and lets free text precede a `response_format`.
    """
    return context.options.format != "gguf" or "reasoning_inline" in _run_warnings(context)


def _run_warnings(context: ExportContext) -> set[str]:
    return {warning["code"] for warning in context.run.read_record().warnings}


def _fixed_thinking_mode(thinking: Thinking) -> str:
    """Jinja that sets the run's mode. A default would not do for llama.cpp, which always gives the variable."""
    if not thinking.switch or thinking.enabled is None:
        return ""
    return f"{{%- set {thinking.switch.variable} = {_literal(thinking.enabled)} -%}}"


def _settings(encoder: Encoder) -> dict[str, Any]:
    """What the preamble needs to know of the template and the run."""
    adapter = encoder.adapter
    style = adapter.tools_prompt
    image_token = encoder.vision.token if encoder.vision else ""
    return {
        "system": encoder.default_system,
        "system_role": adapter.keeps_system,
        "reasoning": adapter.keeps_reasoning,
        "native_tools": adapter.uses_native_tools,
        "parallel_calls": adapter.keeps_parallel_calls,
        "call_ids": adapter.needs_call_ids,
        "content_parts": encoder.takes_content_parts,
        "system_as_text": encoder.takes_system_as_text,
        "media": _MEDIA_MARK if encoder.takes_content_parts else image_token,
        "tools": style.system.split("TOOLS"),
        "call": re.split(r"NAME|\{\}", style.call({"name": "NAME", "arguments": {}})),
        "result": style.result.split("{}"),
        "thought": style.thought_prefix,
        "answer": style.answer_prefix,
    }


def _literal(value: Any) -> str:
    """JSON without null is a Jinja literal."""
    return json.dumps(value, ensure_ascii=False)
