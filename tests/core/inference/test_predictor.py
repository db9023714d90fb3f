import pytest
from peft import PeftModel

from core.data.answer_format import AnswerFormat
from core.data.examples import Conversation
from core.data.tokens.encoded import Encoded
from core.inference.generation import Chat
from core.inference.loading import ModelLoader
from core.inference.predictor import Predictor
from core.runs.model_ref import ModelRef
from tests.core.data.templates import answer, user
from tests.tiny import COLOURS

QUESTIONS = ["Box 7 is for SKY", "Box 1077 is for JAM", "Box 9 is for INK", "Who?", "Box 1 is for PEAS"]
CHATS = [Chat([user(question)]) for question in QUESTIONS]
SHARED = list(range(40, 100))
PROMPTS = [Encoded([*SHARED, *range(100 + n, 100 + n + more)], []) for n, more in enumerate((1, 4, 4, 11))]


def predict(predictor, prompts, **more):
    return sorted(predictor.predict(prompts, **more), key=lambda prediction: prediction.index)


@pytest.fixture(scope="module")
def predictor(taught):
    return Predictor.load(ModelRef.of_run(taught, None))


def test_a_run_answers_with_its_labels_and_is_least_sure_of_what_it_never_saw(predictor):
    predictions = predict(predictor, CHATS)
    assert [one.labels for one in predictions if one.index != 3] == [("blue",), ("red",), ("black",), ("green",)]
    assert predictions[3].text in COLOURS
    assert (
        min(predictions, key=lambda one: one.confidence).index == 3 and max(one.confidence for one in predictions) <= 1
    )


def test_neither_the_batch_nor_merging_the_adapter_changes_a_confidence(predictor, taught):
    unmerged = Predictor(ModelLoader(ModelRef.of_run(taught, None)).tuned(), predictor.answer_format, batch_size=1)
    assert isinstance(unmerged.loaded.model, PeftModel) and not isinstance(predictor.loaded.model, PeftModel)
    alone = [predict(unmerged, [chat])[0] for chat in CHATS]
    together = predict(predictor, CHATS)
    assert [one.text for one in alone] == [one.text for one in together]
    assert [one.confidence for one in alone] == pytest.approx([one.confidence for one in together], abs=1e-4)


def test_predict_computes_only_the_logits_that_the_labels_allow(predictor):
    computed = []
    with predictor.loaded.model.register_forward_hook(lambda _, given, output: computed.append(output.logits)):
        predict(predictor, CHATS[:1])
    assert 0 < computed[-1].isfinite().float().mean() < 1 / 4


def test_without_confidences_the_same_labels_take_fewer_tokens(predictor, monkeypatch):
    whole = predict(predictor, CHATS)
    monkeypatch.setattr(predictor, "tells_confidence", False)
    for short, long in zip(predict(predictor, CHATS), whole, strict=True):
        assert short.text == long.text and len(short.completion.token_ids) < len(long.completion.token_ids)


def test_a_prompt_without_an_answer_has_its_problem_and_the_others_keep_their_places(predictor):
    example = Conversation([user(QUESTIONS[0]), answer("?")])
    predictions = predict(predictor, [Chat([user("x " * 600)]), Chat([]), example])
    assert [(one.text, one.problem and one.problem.code) for one in predictions] == [
        ("", "conversation_too_long"),
        ("", "bad_conversation"),
        ("blue", None),
    ]
    assert predictions[2].completion.index == 2


def test_a_label_that_a_model_repeats_is_given_once():
    lists = AnswerFormat.of_labels(["b; a", "a", "b"])
    assert [lists.tidy(text) for text in ("b; a", "b; a; b")] == ["b; a", "a; b"]
    assert AnswerFormat.of_labels(["[0, 1, 1]", "[1, 0, 0]"]).tidy("[1, 1, 0]") == "[1, 1, 0]"


def test_a_shared_prefix_is_computed_once_for_all_calls(predictor):
    predictor = Predictor(predictor.loaded, predictor.answer_format, batch_size=2)
    widths = []
    embeddings = predictor.loaded.model.get_input_embeddings()
    with embeddings.register_forward_hook(lambda module, arguments, output: widths.append(output.shape[1])):
        for prompts in (PROMPTS, PROMPTS[:1], PROMPTS[1:]):
            assert len(predict(predictor, prompts)) == len(prompts)
    assert sum(width >= len(SHARED) for width in widths) == 1
