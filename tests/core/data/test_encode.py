from datetime import datetime
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.data.examples import IGNORE_INDEX, RawText, Tokens
from core.problems import UserError
from tests.core.data.conversations import conversation, tool_use
from tests.core.data.encoded import answers, flags, published, trained, weighted
from tests.core.data.using import encoder_for
from tests.tiny import CHATML, make_tokenizer


def test_answers_and_their_end_token_are_trained_though_pad_is_that_token():
    encoder = encoder_for(make_tokenizer())
    messages = conversation("It is red.", "It is red.", "assistant\nAnd?", "Blue 青 🙂", system="Be brief.")
    [sequence] = encoder.encode(messages)
    assert sequence.input_ids == encoder.tokenizer.apply_chat_template(messages.messages)["input_ids"]
    assert answers(encoder, messages) == ["It is red.<|im_end|>", "Blue 青 🙂<|im_end|>"]


def test_there_is_one_start_token_when_template_and_tokenizer_both_add_it():
    encoder = encoder_for(make_tokenizer("{{ bos_token }}" + CHATML, adds_bos=True))
    assert encoder.tokenizer("a")["input_ids"][0] == 0
    assert encoder.encode(conversation("a", "b"))[0].input_ids.count(0) == 1


def test_reasoning_that_the_template_strips_from_history_is_trained_in_every_turn():
    strips = "{{ message.content if loop.last else message.content.split('</think>')[-1] }}"
    encoder = encoder_for(make_tokenizer(CHATML.replace("{{ message.content }}", strips)))
    sequences = encoder.encode(conversation("q1", "<think>t1</think>a1", "q2", "<think>t2</think>a2"))
    (_, first), (context, second) = trained(encoder, sequences)
    assert (first, second) == ("<think>t1</think>a1<|im_end|>", "<think>t2</think>a2<|im_end|>")
    assert "a1" in context and "t1" not in context


@pytest.mark.parametrize("handling", ["", "{{ raise_exception('no system role') }}"])
def test_a_system_prompt_that_the_template_cannot_hold_opens_the_user_message(handling):
    body = "<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n"
    guarded = "{% if message.role == 'system' %}" + handling + "{% else %}" + body + "{% endif %}"
    encoder = encoder_for(make_tokenizer(CHATML.replace(body, guarded)))
    [(context, _)] = trained(encoder, encoder.encode(conversation("q", "a", system="Be brief.")))
    assert "user\nBe brief.\n\nq" in context
    assert flags(encoder, conversation("q", "a", system="Be brief.")) == {"system_in_user"}


@pytest.mark.parametrize("template", [None, CHATML.replace("<|im_end|>", "").replace("<|im_start|>", "")])
def test_a_model_learns_to_stop_even_without_a_template_or_an_end_token_in_it(template):
    encoder = encoder_for(make_tokenizer(template))
    assert answers(encoder, conversation("q1", "a1", "q2", "a2")) == ["a1<|im_end|>", "a2<|im_end|>"]
    assert bool(flags(encoder, conversation("q", "a"))) == (template is None)


@pytest.mark.parametrize(
    ("family", "end"),
    [
        ("qwen2_5", "<|im_end|>"),
        ("qwen3", "<|im_end|>"),
        ("qwen3_5_think", "<|im_end|>"),
        ("smollm2", "<|im_end|>"),
        ("llama3", "<|eot_id|>"),
        ("llama3_2", "<|eot_id|>"),
        ("mistral", "<|im_end|>"),
        ("gemma", "<end_of_turn>"),
        ("gemma3", "<end_of_turn>"),
        ("gemma4", "<turn|>"),
        ("phi3", "<|end|>"),
        ("phi4", "<|im_end|>"),
        ("cohere", "<|END_OF_TURN_TOKEN|>"),
        ("gptoss", "<|return|>"),
        ("deepseek_r1_distill", "<｜end▁of▁sentence｜>"),
    ],
)
def test_published_templates_train_each_answer_after_the_prompt_that_generation_uses(family, end):
    tokenizer = published(family, end)
    encoder, messages = encoder_for(tokenizer), conversation("Q one", "A one", "Q two", "A two")
    stretches = trained(encoder, encoder.encode(messages))
    assert len(stretches) == 2
    for at, (context, answer) in zip((1, 3), stretches, strict=True):
        assert context == tokenizer.apply_chat_template(
            messages.messages[:at], tokenize=False, add_generation_prompt=True
        )
        assert answer.endswith(messages.messages[at]["content"] + end)
        assert "Q " not in answer


@cache
def encoder_of(family, **values):
    return encoder_for(published(family), **values)


FAMILIES = st.sampled_from(["smollm2", "qwen2_5", "llama3", "llama3_1", "mistral", "gemma", "gemma3", "phi3"])
PHRASES = st.sampled_from(
    ["It is red.", "assistant", "user\n", "[/INST]", "model", " ", "\n\n", "青", "🙂", "{{x}}", "é"]
)
WORDS = st.lists(
    PHRASES | st.text(st.characters(codec="utf-8", exclude_characters="<"), max_size=4), min_size=1, max_size=5
)
TURN = WORDS.map(lambda words: "".join(words).strip()).filter(bool)
TURNS = st.lists(st.tuples(TURN, TURN), min_size=1, max_size=4).map(
    lambda pairs: [turn for pair in pairs for turn in pair]
)
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=300)


@SEEDED
@given(FAMILIES, TURNS, st.none() | TURN)
def test_ids_are_those_of_transformers_and_just_the_answers_are_trained(family, turns, system):
    encoder, example = encoder_of(family), conversation(*turns, system=None if family == "gemma" else system)
    [sequence] = encoder.encode(example)
    assert sequence.input_ids == encoder.tokenizer.apply_chat_template(example.messages)["input_ids"]
    assert [answer.lstrip(" ") for answer in answers(encoder, example)] == [
        turn + encoder.end_token for turn in turns[1::2]
    ]


@SEEDED
@given(FAMILIES, TURNS)
def test_mask_history_and_train_on_prompt_change_the_mask_and_no_token(family, turns):
    example, last_only = conversation(*turns), encoder_of(family, mask_history=True)
    [usual], [last], [all_] = (
        e.encode(example) for e in (encoder_of(family), last_only, encoder_of(family, train_on_prompt=True))
    )
    assert usual.input_ids == last.input_ids == all_.input_ids
    assert last.spans == usual.spans[-1:]
    end = usual.spans[-1][1]
    assert all_.labels[1:end] == usual.input_ids[1:end] and all_.labels[0] == IGNORE_INDEX


@SEEDED
@given(TURN, TURN, st.integers(1, 40))
def test_a_marked_text_trains_all_of_its_answer_however_the_marker_tokenizes_and_wherever_it_is_cut(
    prompt, answer, cutoff
):
    encoder = encoder_of("smollm2")
    [sequence] = encoder.encode(RawText(prompt + " Answer: ", answer))
    [(context, learnt)] = trained(encoder, [sequence])
    assert context + learnt == f"{prompt} Answer: {answer}<|im_end|>"
    assert learnt.lstrip(" ") == answer + "<|im_end|>"
    assert sequence.truncate(cutoff).labels == sequence.labels[:cutoff]


def test_plain_text_has_one_start_token_and_one_end_token():
    encoder = encoder_for(make_tokenizer(adds_bos=True))
    for words in ("It is red.", "<s>It is red.<|im_end|>"):
        [sequence] = encoder.encode(RawText("", words))
        assert trained(encoder, [sequence]) == [("<s>", "It is red.<|im_end|>")]


def test_token_ids_pass_as_they_are():
    [sequence] = encoder_of("smollm2").encode(Tokens([5, 6, 7, 8], [True, False, True, True]))
    assert (sequence.input_ids, sequence.labels) == ([5, 6, 7, 8], [IGNORE_INDEX, IGNORE_INDEX, 7, 8])


def test_the_react_preset_weighs_actions_and_leaves_out_observations():
    answer = "Thought: t\nAction: a\nAction Input: i\nObservation:\nmade up\nFinal Answer: f"
    assert weighted(encoder_of("smollm2", loss_scale="react"), conversation("Action: q", answer)) == [
        ("Thought: t\n", 1),
        ("Action: a\nAction Input: i\nObservation:", 2),
        ("Final Answer: f", 1),
        ("<|im_end|>", 1),
    ]


def test_own_rules_multiply_with_a_messages_weight_and_weight_0_is_context():
    example = conversation("q", "old", "q", "x=42;NOTE:y")
    example.messages[1]["weight"], example.messages[3]["weight"] = 0, 2
    encoder = encoder_for(make_tokenizer(), loss_scale={"/[0-9]+/": 3, "NOTE:": 0})
    assert weighted(encoder, example) == [("x=", 2), ("42", 6), (";", 2), ("<|im_end|>", 2)]


@pytest.mark.parametrize("family", ["qwen2_5", "llama3_1"])
def test_a_template_that_knows_tools_renders_them_itself(family):
    encoder, example = encoder_of(family), tool_use()
    [sequence] = encoder.encode(example)
    assert sequence.input_ids == encoder.tokenizer.apply_chat_template(example.messages, example.tools)["input_ids"]
    assert flags(encoder, example) == set()


@pytest.mark.parametrize(
    "family",
    [
        "smollm2",
        "qwen3",
        "qwen3_5_think",
        "llama3",
        "llama3_2",
        "mistral",
        "mistral_v3",
        "gemma",
        "gemma4",
        "gptoss",
        "deepseekv3",
        "phi4",
    ],
)
def test_no_template_loses_a_tool_a_call_or_a_result_and_results_are_not_trained(family):
    encoder = encoder_of(family)
    (context, call), (later, answer) = trained(encoder, encoder.encode(tool_use()))
    assert "Forecasts" in context and "Be brief." in context and "minus nine" in later
    assert "weather" in call and "Zürich" in call and "Very." in answer
    assert "minus nine" not in call + answer


@pytest.mark.parametrize(
    ("style", "call", "result", "answer"),
    [
        (
            "native",
            '<tool_call>\n{"name": "weather", "arguments": {"city": "Zürich", "days": 2}}\n</tool_call>',
            "<tool_response>\nminus nine\n</tool_response>",
            "Very.",
        ),
        (
            "react",
            'Action: weather\nAction Input: {"city": "Zürich", "days": 2}',
            "Observation: minus nine",
            "Final Answer: Very.",
        ),
    ],
)
def test_the_documented_forms_of_tools(style, call, result, answer):
    encoder = encoder_of("smollm2", tools_prompt=style)
    (_, first), (context, second) = trained(encoder, encoder.encode(tool_use()))
    assert (first, second) == (call + "<|im_end|>", answer + "<|im_end|>")
    assert f"user\n{result}<|im_end|>" in context
    assert flags(encoder, tool_use()) == ({"tools_rewritten"} if style == "native" else set())


@pytest.mark.parametrize("family", ["qwen3", "qwen3_5_think", "deepseek_r1_distill", "gptoss", "smollm2"])
def test_reasoning_beside_an_answer_is_trained_in_every_turn(family):
    encoder, example = encoder_of(family), conversation("q1", "a1", "q2", "a2")
    example.messages[1]["reasoning_content"], example.messages[3]["reasoning_content"] = "first why", "second why"
    first, second = answers(encoder, example)
    assert first.index("first why") < first.index("a1") and second.index("second why") < second.index("a2")
    assert first.count("<think>") <= 1


@pytest.mark.parametrize(
    ("name", "tokens", "text"),
    [
        ("chatml", [], "<|im_start|>user\nq<|im_end|>\n<|im_start|>assistant\na<|im_end|>\n"),
        ("gemma", ["<end_of_turn>"], "<start_of_turn>user\nq<end_of_turn>\n<start_of_turn>model\na<end_of_turn>\n"),
        (
            "llama3",
            [],
            "<|start_header_id|>user<|end_header_id|>\n\nq<|im_end|><|start_header_id|>assistant<|end_header_id|>\n\na<|im_end|>",
        ),
        ("mistral", [], "[INST] q[/INST] a<|im_end|>"),
        ("alpaca", [], "### Instruction:\nq\n\n### Response:\na<|im_end|>\n\n"),
        (
            "{% for m in messages %}{{ m.content }}{{ eos_token if m.role == 'assistant' else '=' }}{% endfor %}",
            [],
            "q=a<|im_end|>",
        ),
    ],
)
def test_a_chosen_template_is_used_and_left_on_the_tokenizer(name, tokens, text):
    encoder = encoder_for(make_tokenizer(None, tokens), chat_template=name)
    assert encoder.tokenizer.decode(encoder.encode(conversation("q", "a"))[0].input_ids) == text
    assert encoder.tokenizer.apply_chat_template(conversation("q", "a").messages, tokenize=False) == text
    assert [answer.strip() for answer in answers(encoder, conversation("q", "a"))] == ["a" + encoder.end_token]


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("vicuna", "no built-in"),
        ("{% for %}", "not valid Jinja"),
        ("{{ 1 }}", "leaves out"),
        ("{{ ''.__class__.__mro__ }}", "unsafe"),
    ],
)
def test_an_unusable_template_is_refused(template, words):
    with pytest.raises(UserError, match=words):
        encoder_for(make_tokenizer(), chat_template=template)


def test_a_template_that_prints_the_date_keeps_the_runs_first_day():
    encoder = encoder_for(published("llama3_2"), today=datetime(2020, 2, 3))
    assert "03 Feb 2020" in encoder.tokenizer.decode(encoder.encode(conversation("q", "a"))[0].input_ids)


@pytest.mark.parametrize(
    "family", ["deepseek_r1_distill", "deepseekv3", "olmo3_think", "glm4_7", "glm4moe", "qwen3_5_nothink"]
)
@pytest.mark.parametrize("extra", [{}, {"reasoning_content": "why"}])
def test_an_answer_never_stands_in_an_open_thought_or_after_two(family, extra):
    encoder, example = encoder_of(family, enable_thinking=True if extra else "auto"), conversation("q", "ANSWER")
    example.messages[1] |= extra
    [(context, answer)] = trained(encoder, encoder.encode(example))
    before = (context + answer).partition("ANSWER")[0]
    assert (before.count("<think>") <= 1, before.count("</think>")) == (True, 1)
    assert answer.endswith("ANSWER" + encoder.end_token) and ("why" in answer) == bool(extra)


@pytest.mark.parametrize("family", ["gptoss", "llama3_1", "qwen2_5", "glm4moe"])
def test_two_calls_at_once_are_both_trained_and_then_the_model_stops(family):
    encoder, example = encoder_of(family), tool_use()
    example.messages[2]["tool_calls"] += [
        {"type": "function", "function": {"name": "weather", "arguments": {"city": "Oslo"}}}
    ]
    call = answers(encoder, example)[0]
    assert "Zürich" in call and "Oslo" in call and call.endswith("|>")
