"""The exported chat template gives, under stock transformers, the tokens that training gave."""

from random import Random

import pytest

from core.config.options import Options
from core.data.tokens.encode import Encoder
from core.export import template
from core.export.conversations import PLAIN, expected_prompts
from core.export.template import exported_template
from core.inference.generation import Chat
from tests.core.data.templates import encoder_of
from tests.core.export.chats import TRAINED_AT, encoder_for, random_chat
from tests.driving import export_here, train_here, warning_codes
from tests.tiny import make_tokenizer

SYSTEM = 'Say "{{ 7*7 }}" \\n %}\né'


def exported_ids(encoder, source, chat):
    arguments = {"tools": chat.tools, "chat_template": source, "add_generation_prompt": True}
    return encoder.tokenizer.apply_chat_template(chat.messages, **arguments)["input_ids"]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("smollm2", {}),
        ("smollm2", {"tools_prompt": "react", "default_system": SYSTEM}),
        ("alpaca", {"default_system": SYSTEM}),
        ("gemma", {"default_system": SYSTEM}),  # no system role
        ("gemma3", {"tools_prompt": "react"}),
        ("qwen2_5", {"default_system": SYSTEM}),
        ("qwen3", {}),  # reasoning
        ("qwen3", {"tools_prompt": "hermes", "enable_thinking": False}),
        ("gemma4_v10", {"enable_thinking": True}),
        ("qwen3_coder", {}),  # loops over a call's arguments
        ("llama3_2", {}),  # one call at a time, and today's date
        ("mistral_v3", {}),
        ("mistral_v2", {}),
        ("gptoss", {}),
    ],
)
def test_random_conversations_get_the_tokens_of_training(name, options):
    encoder, random = encoder_for(name, **options), Random(name)
    source = exported_template(encoder, TRAINED_AT)
    expected = list(expected_prompts(encoder, [random_chat(random) for _ in range(40)]))
    assert len(expected) >= 15
    for chat, ids in expected:
        assert encoder.decode(exported_ids(encoder, source, chat)) == encoder.decode(ids), chat
        assert exported_ids(encoder, source, chat) == ids


@pytest.mark.parametrize("for_llama_cpp", [False, True])
def test_a_client_may_turn_thinking_on_but_llama_cpps_own_default_may_not(for_llama_cpp):
    encoder = encoder_for("qwen3", enable_thinking=False)
    arguments = {"chat_template": exported_template(encoder, None, for_llama_cpp), "add_generation_prompt": True}
    question = [{"role": "user", "content": "Q"}]
    prompt = encoder.tokenizer.apply_chat_template(question, tokenize=False, enable_thinking=True, **arguments)
    assert prompt.endswith("</think>\n\n") == for_llama_cpp


@pytest.mark.parametrize("name", ["gemma4_v10+", "smolvlm"])
def test_a_vision_models_system_prompt_is_a_string_where_the_template_takes_one(name):
    encoder = encoder_of(name)
    [(chat, ids)] = expected_prompts(encoder, PLAIN[1:2])
    assert "Probesystem<" in encoder.decode(ids)
    assert exported_ids(encoder, exported_template(encoder, None), chat) == ids


def test_other_forms_of_messages_and_a_template_that_is_exported_twice():
    encoder = encoder_for("gemma", default_system=SYSTEM)
    once = exported_template(encoder, None)
    child = Encoder(make_tokenizer(once), Options.partial(default_system="New."))
    question = {"role": "user", "content": [{"type": "text", "text": "A"}, {"type": "text", "text": "B"}]}
    chats = [
        Chat([{"role": "developer", "content": "Rules."}, question]),
        Chat([question, {"role": "assistant", "content": "C", "tool_calls": None, "thinking": "D"}, question], []),
        Chat([question], [{"name": "bare", "parameters": {}}]),
        *(random_chat(Random(seed)) for seed in range(8)),
    ]
    for one in (encoder, child):
        expected = dict(enumerate(expected_prompts(one, chats)))
        assert len(expected) == len(chats)
        for chat, ids in expected.values():
            assert exported_ids(one, exported_template(one, None), chat) == ids


@pytest.mark.parametrize("kind", ["merged", "adapter", "gguf"])
def test_an_export_whose_template_drops_the_tools_fails(workspace, config, tmp_path, monkeypatch, kind):
    run = train_here(workspace, config | {"max_steps": 1, "val_size": 0, "tools_prompt": "react"})
    monkeypatch.setattr(template, "exported_template", lambda encoder, *_: encoder.tokenizer.chat_template)
    assert export_here(run, tmp_path / "out", format=kind).current_record().error["code"] == "export_prompt_differs"


def test_it_only_warns_if_the_run_had_no_tools(run, tmp_path, monkeypatch):
    monkeypatch.setattr(template, "exported_template", lambda encoder, *_: encoder.tokenizer.chat_template)
    assert warning_codes(export_here(run, tmp_path / "out")) == ["template_differs_with_tools"]
