import threading
from dataclasses import replace

import pytest
import torch
from transformers import AutoModelForCausalLM

from core.config.job_options import EvaluateOptions, Sampling
from core.data.tokens.encoded import Encoded
from core.inference.engine.scheduler import Engine
from core.inference.generation import Chat, in_prompt_order
from core.inference.loading import load_generators
from core.problems import UserError
from core.runs.model_ref import ModelRef
from tests.tiny import greedy

QUESTIONS = ["Box 7 is for SKY", "Box 1077 is for JAM, is it not?", "Box?"]
CHATS = [Chat([{"role": "user", "content": question}]) for question in QUESTIONS]
TWELVE = Sampling(max_new_tokens=12)


@pytest.fixture(params=["engine", "generate"])
def generator(model, request, monkeypatch):
    if request.param == "generate":
        monkeypatch.setattr(Engine, "takes", lambda self, row: False)
    generator = replace(load_generators(ModelRef.of_model(str(model), False), with_base=False)["base"], batch_size=3)
    list(generator.generate(CHATS[:1], Sampling(max_new_tokens=1)))  # the self-check
    return generator


@pytest.fixture
def steps(generator):
    """The count of rows that each forward pass gives a token."""
    sizes = []
    generator.model.register_forward_hook(lambda _, arguments, output: sizes.append(output.logits[..., 0].numel()))
    return sizes


def ending_early(generator):
    """The generator, with an EOS token that only the last prompt's completion has; and that completion's length."""
    *others, last = (one.token_ids for one in in_prompt_order(generator.generate(CHATS, TWELVE)))
    token = next(token for token in last[:-1] if not any(token in ids for ids in others))
    return replace(generator, overrides={"eos_token_id": [token]}), last.index(token) + 1


@pytest.mark.parametrize(
    "settings",
    [{}, {"temperature": 0.7, "top_k": 20, "repetition_penalty": 1.5, "seed": 1}, {"num_beams": 3}],
    ids=["greedy", "sampled", "beams"],
)
def test_log_probabilities_are_those_of_a_plain_forward_pass(generator, model, settings):
    generator, _ = ending_early(generator)
    stock = AutoModelForCausalLM.from_pretrained(model)
    completions = generator.generate(CHATS, EvaluateOptions(max_new_tokens=12, **settings), logprobs=True)
    for question, completion in zip(QUESTIONS, in_prompt_order(completions), strict=True):
        prompt = greedy(model, question, 1)[1]
        logits = stock(torch.tensor([[*prompt, *completion.token_ids]])).logits[0, len(prompt) - 1 : -1]
        expected = logits.log_softmax(-1)[range(len(logits)), completion.token_ids]
        assert completion.logprobs == pytest.approx(expected.tolist(), abs=1e-4)
        assert completion.prompt_tokens == len(prompt)


def test_messages_and_their_tokens_get_the_stock_greedy_answer(generator, model):
    answers, prompts = zip(*(greedy(model, question, 12) for question in QUESTIONS), strict=True)
    completions = in_prompt_order(generator.generate(CHATS, TWELVE))
    assert [(one.text, one.logprobs) for one in completions] == [(answer, None) for answer in answers]
    assert in_prompt_order(generator.generate([Encoded(list(ids), []) for ids in prompts], TWELVE)) == completions


def test_a_completion_is_yielded_at_the_step_where_its_row_ends(generator, steps):
    generator, length = ending_early(generator)
    steps.clear()
    seen = [
        (one.index, one.finish_reason, len(one.content_ids), len(steps), torch.is_grad_enabled())
        for one in generator.generate(CHATS, TWELVE)
    ]
    seen[1:] = sorted(seen[1:])
    assert seen == [(2, "eos", length - 1, length, True), (0, "length", 12, 12, True), (1, "length", 12, 12, True)]
    assert steps[0] == 3


def test_a_stop_text_ends_its_row_alone_and_is_never_streamed(generator):
    whole = [one.text for one in in_prompt_order(generator.generate(CHATS, TWELVE))]
    stop = next(
        text
        for text in (whole[0][at : at + 5] for at in range(2, len(whole[0]) - 8))
        if text.isascii() and text not in whole[1] + whole[2]
    )
    streamed = ["", "", ""]

    def on_text(index, piece):
        streamed[index] += piece

    completions = in_prompt_order(generator.generate(CHATS, TWELVE, stop=["never", stop], on_text=on_text))
    before = whole[0][: whole[0].index(stop)]
    assert [one.text for one in completions] == [before.strip(), *whole[1:]]
    assert [one.finish_reason for one in completions] == ["stop", "length", "length"]
    assert streamed[0] == before and len(completions[0].token_ids) < 12
    assert streamed[1].rstrip() == whole[1].rstrip("\ufffd").rstrip()  # Half a character is not streamed.


def test_closing_the_iterator_stops_the_model_and_leaves_nothing_behind(generator, steps):
    generator, length = ending_early(generator)
    steps.clear()
    completions = generator.generate(CHATS, TWELVE, logprobs=True)
    assert next(completions).index == 2
    completions.close()
    assert (len(steps), len(generator.model._forward_hooks), torch.is_grad_enabled()) == (length, 1, True)


@pytest.mark.parametrize("num_beams", [1, 2])
def test_an_event_cancels_at_the_next_token(generator, steps, num_beams):
    cancel = threading.Event()
    generator.model.register_forward_hook(lambda *_: cancel.set() if len(steps) == 3 else None)
    options = EvaluateOptions(max_new_tokens=12, num_beams=num_beams)
    assert (list(generator.generate(CHATS * 2, options, cancel=cancel)), len(steps)) == ([], 3)


def test_rows_that_ended_before_memory_ran_out_are_not_yielded_again(generator, steps):
    generator, length = ending_early(generator)
    expected = in_prompt_order(generator.generate(CHATS, TWELVE))
    steps.clear()

    def run_out(*_):
        if len(steps) == length + 1:
            raise torch.OutOfMemoryError("CUDA out of memory.")

    generator.model.register_forward_hook(run_out)
    assert in_prompt_order(generator.generate(CHATS, TWELVE)) == expected
    assert steps[-1] == 1


def test_a_batch_that_does_not_fit_is_halved_and_a_row_that_never_does_fails(generator, steps):
    expected = in_prompt_order(generator.generate(CHATS, TWELVE))
    most_rows = 1

    def run_out(*_):
        if steps[-1] > most_rows:
            raise torch.OutOfMemoryError("CUDA out of memory.")

    generator.model.register_forward_hook(run_out)
    assert in_prompt_order(generator.generate(CHATS, TWELVE)) == expected
    most_rows = 0
    with pytest.raises(torch.OutOfMemoryError):
        list(generator.generate(CHATS, TWELVE))


def test_a_bad_conversation_is_refused_by_the_call_itself(generator):
    with pytest.raises(UserError, match="the prompt is empty"):
        generator.generate([Chat([])], TWELVE)
