import re
from importlib.resources import files
from itertools import groupby

import pytest

from core.data.encode import IGNORE, Encoder
from tests.tiny import CHATML, make_tokenizer


def conversation(*turns, system=None):
    messages = [{"role": ("user", "assistant")[at % 2], "content": turn} for at, turn in enumerate(turns)]
    return [{"role": "system", "content": system}, *messages] if system else messages


def trained(encoder, sequences):
    """Each stretch of trained tokens as (the text before it, its text)."""
    stretches = []
    for sequence in sequences:
        for is_trained, group in groupby(enumerate(sequence.labels), lambda pair: pair[1] != IGNORE):
            places, labels = zip(*group, strict=True)
            if is_trained:
                assert list(labels) == sequence.input_ids[places[0] : places[-1] + 1]
                stretches.append(tuple(map(encoder.tokenizer.decode, (sequence.input_ids[: places[0]], list(labels)))))
    return stretches


def answers(encoder, messages):
    return [answer for _, answer in trained(encoder, encoder.encode(messages))]


def test_answers_and_their_end_token_are_trained_though_pad_is_that_token():
    encoder = Encoder(make_tokenizer())
    messages = conversation("It is red.", "It is red.", "assistant\nAnd?", "Blue 青 🙂", system="Be brief.")
    [sequence] = encoder.encode(messages)
    assert sequence.input_ids == encoder.tokenizer.apply_chat_template(messages)["input_ids"]
    assert answers(encoder, messages) == ["It is red.<|im_end|>", "Blue 青 🙂<|im_end|>"]


def test_there_is_one_start_token_when_template_and_tokenizer_both_add_it():
    encoder = Encoder(make_tokenizer("{{ bos_token }}" + CHATML, adds_bos=True))
    assert encoder.tokenizer("a")["input_ids"][0] == 0
    assert encoder.encode(conversation("a", "b"))[0].input_ids.count(0) == 1


def test_reasoning_that_the_template_strips_from_history_is_trained_in_every_turn():
    strips = "{{ message.content if loop.last else message.content.split('</think>')[-1] }}"
    encoder = Encoder(make_tokenizer(CHATML.replace("{{ message.content }}", strips)))
    sequences = encoder.encode(conversation("q1", "<think>t1</think>a1", "q2", "<think>t2</think>a2"))
    (_, first), (context, second) = trained(encoder, sequences)
    assert (first, second) == ("<think>t1</think>a1<|im_end|>", "<think>t2</think>a2<|im_end|>")
    assert "a1" in context and "t1" not in context


@pytest.mark.parametrize("handling", ["", "{{ raise_exception('no system role') }}"])
def test_a_system_prompt_that_the_template_cannot_hold_opens_the_user_message(handling):
    body = "<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n"
    guarded = "{% if message.role == 'system' %}" + handling + "{% else %}" + body + "{% endif %}"
    encoder = Encoder(make_tokenizer(CHATML.replace(body, guarded)))
    [(context, _)] = trained(encoder, encoder.encode(conversation("q", "a", system="Be brief.")))
    assert "user\nBe brief.\n\nq" in context
    assert [warning.code for warning in encoder.warnings] == ["system_in_user"]


@pytest.mark.parametrize("template", [None, CHATML.replace("<|im_end|>", "").replace("<|im_start|>", "")])
def test_a_model_learns_to_stop_even_without_a_template_or_an_end_token_in_it(template):
    encoder = Encoder(make_tokenizer(template))
    assert answers(encoder, conversation("q1", "a1", "q2", "a2")) == ["a1<|im_end|>", "a2<|im_end|>"]
    assert bool(encoder.warnings) == (template is None)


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
    """TRL ships these models' own templates. Mistral's ends a turn with the tokenizer's end token."""
    template = (files("trl") / "chat_templates" / f"{family}.jinja").read_text()
    tokenizer = make_tokenizer(template, sorted({end, *re.findall(r"<[|｜][\w▁]+[|｜]>", template)}))
    encoder, messages = Encoder(tokenizer), conversation("Q one", "A one", "Q two", "A two")
    stretches = trained(encoder, encoder.encode(messages))
    assert len(stretches) == 2
    for at, (context, answer) in zip((1, 3), stretches, strict=True):
        assert context == tokenizer.apply_chat_template(messages[:at], tokenize=False, add_generation_prompt=True)
        assert answer.endswith(messages[at]["content"] + end)
        assert "Q " not in answer
