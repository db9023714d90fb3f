import pytest

from core.data.cache import encode_set
from core.data.examples import Conversation
from core.data.prepare import Examples
from core.evaluate.cases import build_turn_cases
from core.evaluate.metrics import answer_kind
from core.evaluate.predictions import Predictions
from core.evaluate.scoring import score_answers
from tests.core.data.templates import TOOLS, answer, call, encoder_of, result, trained_ids, user
from tests.core.data.using import encoder_for, options_for, source_of
from tests.driving import evaluate_here, finished, train_here
from tests.tiny import make_tokenizer, write_jsonl

CALLS = [call("stock", part="bolt", count=3, bins=[1, 2]), call("order_part", part="007", exact=True)]
AGENT = [
    user("Any bolts?"),
    answer("", None, *CALLS),
    result("3"),
    result("ordered"),
    answer("Three are left."),
    user("Thanks."),
    answer("You are welcome."),
]
CHAT = [answer("Hello."), user("One?"), answer("red"), user("Two?"), answer("green"), user("Three?"), answer("blue")]
# One template for each form of a tool call
FAMILIES = ["qwen3", "llama3_1", "qwen3_5_think", "glm4moe", "muse_spark", "gemma4", "gptoss", "mistral_large_4"]
FAMILIES += ["lfm2_2_5", "olmo3_instruct", "inkling", "cohere"]


def cases_of(tmp_path, row, encoder, seen_turns=None, cutoff=10_000, **values):
    file = write_jsonl(tmp_path / "chat.jsonl", [row])
    encoded = encode_set(source_of(file, **values), encoder, options_for(file, **values), cutoff, lambda *_: None)
    return build_turn_cases(Examples([encoded]), [0], encoder, seen_turns or {})


@pytest.mark.parametrize(
    ("name", "options"), [*((name, {}) for name in FAMILIES), ("cohere", {"tools_prompt": "react"})], ids=str
)
def test_every_turn_is_asked_as_in_training_and_its_calls_are_read_in_any_order(tmp_path, name, options):
    encoder = encoder_of(name, **options)
    cases = cases_of(tmp_path, {"messages": AGENT, "tools": TOOLS}, encoder)
    trained = trained_ids(encoder.encode(Conversation(AGENT, TOOLS)))
    assert [stretch for case in cases for stretch in trained_ids(case.sequences)] == trained
    assert [case.encoded_prompt.input_ids for case in cases] == [prompt for prompt, _ in trained]

    def table(calls):
        """The outcomes, for a model that writes these calls in its own form and then the references."""
        [(prompt, ids)] = trained_ids(encoder.encode(Conversation([AGENT[0], answer("", None, *calls)], TOOLS)))
        written = encoder.reader.opened_thought(encoder.decode(prompt)) + encoder.decode(ids[:-1])
        answers = [encoder.reader.standard_text(written), *(case.reference for case in cases[1:])]
        found = score_answers(cases, answers, "tools", as_text=False).details["tool_calls"]
        return {outcome: found[outcome] for outcome in ("right", "wrong_arguments", "needless") if found[outcome]}

    assert answer_kind([case.reference for case in cases]) == "tools"
    assert table(CALLS[::-1]) == {"right": 2}
    assert table([CALLS[0], call("order_part", part="7", exact=True)]) == {"right": 1, "wrong_arguments": 1}


@pytest.mark.parametrize(
    ("messages", "seen", "values", "expected"),
    [
        (CHAT, {}, {}, [(0, "red"), (1, "green"), (2, "blue")]),
        (CHAT, {0: {0}}, {}, [(1, "green"), (2, "blue")]),
        (CHAT, {}, {"mask_history": True}, [(2, "blue")]),
        ([*CHAT[:2], CHAT[2] | {"weight": 0}, *CHAT[3:]], {}, {}, [(1, "green"), (2, "blue")]),
    ],
)
def test_turns_that_were_trained_on_or_are_only_context_are_left_out(tmp_path, messages, seen, values, expected):
    cases = cases_of(tmp_path, {"messages": messages}, encoder_for(make_tokenizer(), **values), seen, **values)
    assert [(case.turn, case.reference) for case in cases] == expected
    assert cases[-1].prompt.endswith("assistant: green\n\nuser: Three?")


def test_a_turn_beyond_the_cutoff_keeps_its_reference_and_has_no_loss(tmp_path):
    encoder = encoder_for(make_tokenizer())
    cutoff = encoder.encode(Conversation(CHAT[:5]))[0].length
    cases = cases_of(tmp_path, {"messages": CHAT}, encoder, cutoff=cutoff, long_examples="truncate")
    assert [(case.reference, len(case.sequences)) for case in cases] == [("red", 1), ("green", 1), ("blue", 0)]


def test_an_evaluation_scores_each_turn_but_an_opening_that_was_trained_on(workspace, config, tmp_path):
    opening = [user("Hi"), answer("Hello.")]
    rows = [{"messages": [*opening, user(f"Box {n}?"), *AGENT[1:5]]} for n in range(12)]
    config |= {"dataset": str(write_jsonl(tmp_path / "chats.jsonl", rows)), "max_steps": 1, "val_size": 3}
    run = train_here(workspace, config)
    job = evaluate_here(workspace, run, max_new_tokens=2)
    summary = finished(job)
    assert [row["turn"] for row in Predictions(job).read()] == [2, 3] * 3
    assert (summary["kind"], summary["tool_calls"]["missed"], summary["leading"][0]) == ("tools", 6, "call_f1")
