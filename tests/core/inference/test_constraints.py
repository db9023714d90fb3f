"""A constraint admits every training answer as it was tokenized, and nothing but valid answers."""

import io
import json
import random
from base64 import b64encode
from dataclasses import replace

import jsonschema
import pytest
import torch
from PIL import Image

from core.config.job_options import EvaluateOptions, Sampling
from core.config.options import Options
from core.data.answer_format import AnswerFormat
from core.data.examples import Conversation
from core.data.rows import UnusableRow
from core.data.tokens.encode import Encoder
from core.data.tokens.encoder_decoder import Seq2SeqEncoder
from core.inference.constraints.guides import Guides
from core.inference.constraints.settled import label_is_settled
from core.inference.generation import Chat, JsonSchema, in_prompt_order
from core.inference.loading import load_generators
from core.problems import UserError
from core.runs.model_ref import ModelRef
from tests.core.data import vocabularies
from tests.core.data.templates import TOOLS, answer, call, encoder_of, user
from tests.tiny import make_encoder_decoder, make_seeing, make_tokenizer

OPTIONS = Options.partial()
WORDS = ["a", "Zoë", "東京", "😀", 'say "hi"', "a/b", "back\\slash", "two\nlines", "", " ", "<|im_end|>", "\x7f", "}]"]
# One for each way to reason, to frame an answer and to write a call
TEMPLATES = ("qwen3", "qwen3_5_think", "gemma4_v10", "gptoss", "llama3_2", "mistral_medium_3_5", "glm4moe", "lfm2_v2")
CHATS = [Chat([user(f"Box {n}" + "?" * n)]) for n in range(5)]
LABELS = AnswerFormat.of_labels(["card", "card arrival", "card_arrival", "café", "退款"])
LISTS = AnswerFormat.of_labels(["a; b c", "b; a", "a", "b c; b", "b"])
SLOTS = AnswerFormat.of_answers(
    ['{"name": "Al", "n": 1, "tags": ["x"]}', '{"n": 2.5, "name": null}', '{"name": "é", "n": 3}']
)
CHAIN = {
    str(n): {"items": {"items": {"$ref": f"#/$defs/{(n + 1) % 999}"}}} for n in range(999)
}  # It overflows the stack.
PERSON = {
    "type": "object",
    "properties": {
        "mail": {"type": "string", "pattern": "^[a-z]+@[a-z]+\\.org$"},
        "age": {"type": "integer", "minimum": 18},
        "friends": {"type": "array", "items": {"$ref": "#"}},
        "note": {"type": "string", "minLength": 5},
    },
    "required": ["mail", "age", "friends", "note"],
    "additionalProperties": False,
}


def guide_for(guides, encoder, prompt_ids):
    return guides.for_prompt(0, bool(encoder.reader.opened_thought(encoder.decode(prompt_ids))), 10_000)


def admits(guides, encoder, message, tools=None):
    """Whether each token that training has for this answer is allowed in its turn, the EOS token too."""
    sequence = encoder.encode(Conversation([user("Hi"), message], tools))[-1]
    guide = guide_for(guides, encoder, sequence.input_ids[: sequence.prompt_length])
    *tokens, end = sequence.input_ids[sequence.prompt_length : sequence.spans[-1][1]]
    for token in tokens:
        if not guide.allowed(len(encoder.tokenizer))[token]:
            return False
        guide.add(token)
    return bool(guide.allowed(len(encoder.tokenizer))[end]) and guide.ending() is None


def refused(answer_format, encoder, answers):
    guides = Guides(encoder, encoder.end_token_ids, answer_format)
    return [text for text in answers if not admits(guides, encoder, answer(text))]


@pytest.fixture(scope="module")
def encoder():
    return Encoder(make_tokenizer(merges=['{"a": {}, "b": ["x"]}\n  ', "card arrival"]), OPTIONS)


def random_value(rng, depth):
    kind = rng.choice(["text", "number", "constant", *["list", "object"] * (depth > 0)])
    if kind == "list":
        return [random_value(rng, depth - 1) for _ in range(rng.randrange(3))]
    if kind == "object":
        return {key: random_value(rng, depth - 1) for key in rng.sample(WORDS[:8], rng.randrange(4))}
    choices = {"text": WORDS, "number": [0, -7, 1.5, 1e-9, 10**20], "constant": [True, False, None]}
    return rng.choice(choices[kind])


@pytest.mark.parametrize("seed", range(6))
def test_an_inferred_schema_admits_every_answer_as_it_was_tokenized(encoder, seed):
    rng = random.Random(seed)
    keys = rng.sample(WORDS, 5)
    answers = []
    for _ in range(12):
        own = keys if seed % 3 == 0 else rng.sample(keys, rng.randrange(seed % 2 * 4, 6))
        value = {key: random_value(rng, seed % 3) for key in own}
        layout = rng.choice([{}, {"indent": 2}, {"indent": "\t"}, {"separators": (",", ":")}])
        text = json.dumps([value] if seed == 5 else value, ensure_ascii=rng.random() < 0.5, **layout)
        answers.append(rng.choice(["", "", " "]) + text.replace("/", rng.choice(["/", "\\/"])) + rng.choice(["", "\n"]))
    inferred = AnswerFormat.of_answers([*answers, "none"])
    assert refused(inferred, encoder, [*answers, "none"]) == []
    for text in answers:
        jsonschema.validate(json.loads(text), inferred.schema)
    assert len(refused(inferred, encoder, ["nothing", answers[0].rstrip()[:-1], answers[0] + "{}"])) == 3


def test_keys_may_come_in_an_order_never_seen_but_not_twice_and_none_may_lack(encoder):
    right = ['{"tags": [], "n": 7, "name": "Bo"}']
    wrong = [
        '{"n": 1, "n": 2, "name": "x"}',
        '{"n": 1}',
        '{"n": "1", "name": ""}',
        '{"n": 1, "name": "", "x": 1}',
        "{}",
    ]
    assert refused(SLOTS, encoder, right + wrong) == wrong


def test_an_object_may_have_more_keys_than_a_rule_can_count(encoder):
    answers = [json.dumps({f"k{(n + k) % 70}": k for k in range(3)}) for n in range(70)]
    inferred = AnswerFormat.of_answers(answers)
    assert len(inferred.fields) == 70 and refused(inferred, encoder, [*answers[55:], '{"k70": 1}']) == ['{"k70": 1}']


@pytest.mark.parametrize(
    ("answers", "new", "wrong"),
    [
        (["card", "card arrival", "Card", "card \n", "<|im_end|>"], [], ["car", "card a", "card card", "CARD"]),
        (["a; b c", "b;a", "a", "b c; b;", "b"], ["b; b c; a"], ["a b", "c", "; a", '["a"]']),
        (['["é", "b"]', '["\\u00e9"]', "[]", '[ "b","c" ]'], ['["c", "é"]'], ['["d"]', '["b",]', "b"]),
        (["['a' 'b']", "['b', \"it's\"]"], ["[\"it's\", 'a']"], ["['a'", "['it']"]),
    ],
)
def test_labels_are_admitted_in_each_spelling_and_lists_in_any_combination(encoder, answers, new, wrong):
    assert refused(AnswerFormat.of_labels(answers), encoder, answers + new + wrong) == wrong


@pytest.mark.parametrize("kind", ["metaspace_bpe", "unigram", "t5"])
def test_other_kinds_of_tokenizer_are_followed_through_their_normalization(kind):
    tokenizer = vocabularies.t5("") if kind == "t5" else getattr(vocabularies, kind)()
    encoder = (Seq2SeqEncoder if kind == "t5" else Encoder)(tokenizer, OPTIONS)
    labels = ["a im", "a", *["ｆｕｌｌ", "e\u0301"] * (kind != "metaspace_bpe")]
    assert refused(AnswerFormat.of_labels(labels), encoder, [*labels, "a i"]) == ["a i"]
    assert refused(SLOTS, encoder, ['{"n": 1, "name": "a im"}', "{}"]) == ["{}"]


def test_a_token_that_the_run_added_is_text():
    tokenizer = make_tokenizer(extra_tokens=["<pos>", "<neg>"])
    encoder = Encoder(tokenizer, OPTIONS.model_copy(update={"add_special_tokens": ["<pos>", "<neg>"]}))
    assert refused(AnswerFormat.of_labels(["<pos>", "no"]), encoder, ["<pos>", "<neg>"]) == ["<neg>"]


@pytest.mark.parametrize("name", TEMPLATES)
def test_each_template_may_reason_and_frame_its_answer_and_call_as_it_was_trained(name):
    encoder = encoder_of(name)
    guides = Guides(encoder, encoder.end_token_ids, replace(LABELS, has_reasoning=True))
    thought = 'Not "café" < {\n'
    for reasoning in (None, thought):
        try:
            assert admits(guides, encoder, answer("card arrival", reasoning))
        except UnusableRow:
            assert reasoning
        else:
            assert not admits(guides, encoder, answer("cards", reasoning))
    guides = Guides(encoder, encoder.end_token_ids, None)
    guides.allow_calls(0, Conversation([user("Hi")], TOOLS), ["stock"])
    assert admits(
        guides,
        encoder,
        answer("", None, call("stock", count=3, part="é <b>\n", exact=True, bins=[1, "a"], size={"x": None})),
        TOOLS,
    )
    assert not admits(guides, encoder, answer("", None, call("order_part", part="é")), TOOLS)


@pytest.mark.parametrize(
    "name", ["qwen3", "llama3_2", "gptoss", "mistral_medium_3_5", "gemma3", "qwen3_5_think", "glm4moe"]
)
def test_a_forced_call_is_held_to_its_parameters_where_they_are_json_or_in_tags(name):
    encoder = encoder_of(name)
    guides = Guides(encoder, encoder.end_token_ids, None)
    guides.allow_calls(0, Conversation([user("Hi")], TOOLS), ["stock", "order_part"])
    for arguments in ({"count": 3}, {"part": "a", "count": "three"}, {"part": "a", "other": 1}):
        assert not admits(guides, encoder, answer("", None, call("stock", **arguments)), TOOLS)
    both = answer("", None, call("stock", part="a", bins=[1]), call("order_part", size={"a": 1}, part="b"))
    assert name in ("llama3_2", "gptoss") or admits(guides, encoder, both, TOOLS)


def generator_of(folder):
    return replace(load_generators(ModelRef.of_model(str(folder), False), with_base=False)["base"], batch_size=4)


@pytest.fixture(scope="module")
def generator(model):
    return generator_of(model)


def assert_valid(constraint, text):
    if isinstance(constraint, JsonSchema) or constraint.schema:
        jsonschema.validate(json.loads(text), constraint.schema)
    else:
        assert {*(text.split("; ") if constraint.lists else [text])} <= {*constraint.labels}


@pytest.mark.parametrize(
    "constraint", [LABELS, LISTS, SLOTS, JsonSchema(PERSON)], ids=["labels", "lists", "slots", "schema"]
)
@pytest.mark.parametrize("settings", [{}, {"temperature": 1, "top_k": 5, "seed": 0}, {"num_beams": 2}], ids=str)
def test_a_random_model_gives_valid_answers_wherever_it_is_cut_off(generator, constraint, settings):
    for limit in (2, 16):
        streamed = [""] * len(CHATS)

        def on_text(index, piece, streamed=streamed):
            streamed[index] += piece

        sampling = EvaluateOptions(max_new_tokens=limit, **settings)
        for one in list(generator.generate(CHATS, sampling, constraint=constraint, logprobs=True, on_text=on_text)):
            assert_valid(constraint, one.text)
            assert streamed[one.index] == one.text and one.was_steered
            assert len(one.token_ids) <= limit and (one.confidence > 0) == one.ended


def test_a_label_is_completed_once_no_other_begins_so(encoder):
    labels = ["card", "card arrival", "card_arrival", "cash_in", "cash_out", "café", "cafè", "退款", "x}"]
    answer_format = AnswerFormat.of_labels(labels)
    is_settled = label_is_settled(answer_format, encoder, encoder.end_token_ids)
    guides = Guides(encoder, encoder.end_token_ids, answer_format)
    settled_at = {}
    for label in labels:
        ids = encoder.tokenizer.encode(f" {label} ", add_special_tokens=False)
        guide = guides.for_prompt(0, False, 100)
        for end, token in enumerate(ids, 1):
            guide.add(token)
            if is_settled(0, ids[:end]):
                kept, rest = guide.ending() or (end, "")
                assert (encoder.decode(ids[:kept]) + rest).strip() == label
                settled_at.setdefault(label, encoder.decode(ids[:end]).strip())
    assert (settled_at["cash_out"], settled_at["退款"], "card" in settled_at) == ("cash_o", "退", False)
    assert label_is_settled(LISTS, encoder, encoder.end_token_ids) is None


def test_an_encoder_decoder_model_is_held_too(tmp_path):
    generator = generator_of(make_encoder_decoder(tmp_path))
    for constraint in (LABELS, SLOTS):
        for completion in generator.generate(CHATS, Sampling(max_new_tokens=20), constraint=constraint):
            assert_valid(constraint, completion.text)


def test_a_vision_model_is_held_with_an_image_and_without(tmp_path):
    image = io.BytesIO()
    Image.new("RGB", (16, 16)).save(image, "PNG")
    part = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + b64encode(image.getvalue()).decode()}}
    chats = [Chat([user([part, {"type": "text", "text": "What?"}])]), *CHATS[:2]]
    completions = list(generator_of(make_seeing(tmp_path)).generate(chats, Sampling(), constraint=LABELS))
    assert [one.text in LABELS.labels for one in completions] == [True] * 3


def test_reasoning_that_would_not_end_leaves_room_for_the_models_own_answer(generator):
    tokenizer = generator.encoder.tokenizer
    opening = tokenizer.encode("<think>")
    start = len(generator.encoder.prompt_ids(Conversation(CHATS[0].messages)))

    def ramble(input_ids, scores):
        step = input_ids.shape[1] - start
        scores[:, opening[step] if step < len(opening) else tokenizer.encode("z")[0]] += 100
        return scores

    rambling = replace(generator, overrides={"logits_processor": [ramble]})
    constraint = AnswerFormat.of_labels(["<think>a</think>yes", "no"])
    for limit, has_room in ((80, True), (12, False), (3, False)):
        [one] = rambling.generate(CHATS[:1], Sampling(max_new_tokens=limit), constraint=constraint, logprobs=True)
        assert one.text.rpartition("</think>")[2].strip() in ("yes", "no")
        assert (one.ended, one.confidence > 0.01) == (has_room, has_room)  # Each z is unlikely, and does not count.


def test_an_answer_that_fits_is_not_steered_and_has_its_probability_among_the_allowed(taught):
    generator = replace(load_generators(ModelRef.of_run(taught, None), with_base=False)["tuned"], batch_size=2)
    chats = [Chat([user(f"Box 7 is for {thing}")]) for thing in ("SKY", "JAM")]
    constraint = AnswerFormat.of_labels(["blue", "green"])
    free = in_prompt_order(generator.generate(chats, Sampling(), logprobs=True))
    held = in_prompt_order(generator.generate(chats, Sampling(), constraint=constraint, logprobs=True))
    assert [(one.text, one.was_steered) for one in free] == [("blue", False), ("red", False)]
    assert (held[0].token_ids, held[0].was_steered, held[1].was_steered) == (free[0].token_ids, False, True)
    assert free[0].confidence == pytest.approx(torch.tensor(free[0].logprobs).sum().exp().item())
    assert free[0].confidence < held[0].confidence <= 1


@pytest.mark.parametrize(
    ("schema", "code"),
    [
        ({"type": "array", "uniqueItems": True}, "constraint_unsupported"),
        ({"type": "integer", "minimum": 2, "maximum": 1}, "constraint_unsupported"),
        ({"enum": [*range(20_000)]}, "schema_too_large"),
        ({"$ref": "#/$defs/0", "$defs": CHAIN}, "schema_too_many_references"),
        ({"type": "object", "properties": {"a": {"$ref": "#"}}, "required": ["a"]}, "constraint_endless"),
    ],
)
def test_a_schema_that_cannot_be_followed_is_refused_by_the_call_itself(generator, schema, code):
    with pytest.raises(UserError) as refusal:
        generator.generate(CHATS, Sampling(), constraint=JsonSchema(schema))
    assert refusal.value.problems[0].code == code
