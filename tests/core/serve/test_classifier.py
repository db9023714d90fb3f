"""A classifier behind `serve`, and two models side by side in the terminal and the chat process."""

import io
import math

import openai
import pytest
from starlette.testclient import TestClient

from core.cli import main
from core.inference.classifier import load_classifier
from core.runs.model_ref import ModelRef
from core.serve.models import api_for, load_alone, load_sides
from tests.classifiers import train_classifier
from tests.driving import train_here
from tests.tiny import THINGS, make_encoder

pytestmark = pytest.mark.slow
SKY = "Box 77 is for SKY"
ASK = [{"role": "user", "content": SKY}]


def served(run):
    model_ref = ModelRef.of_run(run, None)
    return TestClient(api_for("m", load_alone(model_ref), "key", model_ref), headers={"authorization": "Bearer key"})


def official(client):
    return openai.OpenAI(base_url=f"{client.base_url}/v1", api_key="key", http_client=client, max_retries=0)


@pytest.fixture(scope="module")
def client(colours):
    return served(colours)


@pytest.mark.parametrize("path", ["/classify", "/v1/classify"])
def test_classify_gives_each_texts_label_and_calibrated_probabilities(client, colours, path):
    texts = [SKY, "Box 1 is for JAM. " * 50]
    classifier = load_classifier(ModelRef.of_run(colours, None))
    reply = client.post(path, json={"input": texts}).json()
    expected = classifier.probabilities(texts)
    assert [(one["index"], one["label"], one["truncated"]) for one in reply["data"]] == [
        (0, "blue", False),
        (1, "red", True),
    ]
    assert [one["probs"] for one in reply["data"]] == [pytest.approx(row, abs=1e-5) for row in expected.tolist()]
    assert reply["data"][0]["confidence"] == reply["data"][0]["probs"][reply["classes"].index("blue")]
    assert reply["usage"]["prompt_tokens"] == sum(classifier.encode(text).length for text in texts)


@pytest.mark.parametrize("stream", [False, True])
def test_a_generative_runs_client_gets_the_label_whatever_its_system_prompt(client, stream):
    [alone] = client.post("/v1/classify", json={"input": SKY}).json()["data"]
    earlier = [{"role": "user", "content": "JAM " * 9}, {"role": "assistant", "content": "red"}]
    messages = [{"role": "system", "content": "Name the colour."}, *earlier, *ASK]
    settings = {"temperature": 0, "max_tokens": 1, "logprobs": True, "top_logprobs": 3, "stream": stream}
    reply = official(client).chat.completions.create(model="m", messages=messages, **settings)
    [choice] = next(reply).choices if stream else reply.choices
    [token] = choice.logprobs.content
    assert ((choice.delta if stream else choice.message).content, choice.finish_reason) == ("blue", "stop")
    assert math.exp(token.logprob) == pytest.approx(alone["confidence"])
    assert [math.exp(one.logprob) for one in token.top_logprobs] == pytest.approx(sorted(alone["probs"])[:0:-1])


def test_several_labels_are_written_as_in_the_data(tags):
    [decision] = load_classifier(ModelRef.of_run(tags, None)).classify([f"{SKY}, round"])
    body = {"model": "m", "messages": [{"role": "user", "content": f"{SKY}, round"}]}
    [choice] = served(tags).post("/v1/chat/completions", json=body).json()["choices"]
    assert len(decision.labels) > 1 and choice["message"]["content"] == "; ".join(decision.labels)
    assert choice["classification"]["confidence"] == pytest.approx(decision.confidence)


@pytest.mark.parametrize("val_size", [0, 8])
def test_a_classifier_of_conversations_reads_the_whole_conversation(tmp_path, val_size):
    def talk(row):
        return [{"role": "user", "content": row["prompt"]}, {"role": "assistant", "content": "So?"}, *ASK]

    rows = [{"messages": [*talk(row), {"role": "assistant", "content": row["response"]}]} for row in THINGS[:40]]
    model = make_encoder(tmp_path / "bert", max_position_embeddings=128)
    classifier = load_alone(
        ModelRef.of_run(train_classifier(tmp_path, model, rows, max_steps=1, val_size=val_size), None)
    )
    assert classifier.classify_messages(talk(THINGS[0])).tokens > 2 * classifier.classify_messages(ASK).tokens


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("classify", {"input": [SKY, " "]}, 400, "index 1"),
        ("classify", {"input": []}, 400, "input"),
        ("classify", {"input": SKY, "model": "other"}, 404, "This server has: m"),
        ("chat/completions", {"model": "m", "messages": []}, 400, "the prompt is empty"),
        ("chat/completions", {"model": "m", "messages": ASK, "response_format": {"type": "json_object"}}, 400, "text"),
    ],
)
def test_what_cannot_be_honoured_is_refused(client, path, body, status, words):
    reply = client.post(f"/v1/{path}", json=body)
    assert reply.status_code == status and words in reply.json()["error"]["message"]
    assert client.post(f"/v1/{path}", json=body, headers={"authorization": ""}).status_code == 401


def test_half_a_surrogate_pair_is_no_server_error(client):
    reply = client.post(
        "/v1/classify", content=b'{"input": "SKY \\ud83d"}', headers={"content-type": "application/json"}
    )
    assert reply.status_code in (200, 400)


def test_each_side_is_prompted_as_it_was_trained(workspace, config, taught):
    template = "{% for m in messages %}{{ m.role }}: {{ m.content }}<|im_end|>{% endfor %}"
    template += "{% if add_generation_prompt %}assistant: {% endif %}"
    other = train_here(workspace, config | {"max_steps": 1, "default_system": "Be brief.", "chat_template": template})
    sides = load_sides(ModelRef.of_run(taught, None), ModelRef.of_run(other, None))
    prompts = {
        "tuned": f"<|im_start|>user\n{SKY}<|im_end|>\n<|im_start|>assistant\n",
        "base": f"system: Be brief.<|im_end|>user: {SKY}<|im_end|>assistant: ",
    }
    for name, side in sides.items():
        body = {"model": name, "messages": ASK, "max_tokens": 1}
        usage = (
            TestClient(api_for(name, side, None, ModelRef.of_run(taught, None)))
            .post("/v1/chat/completions", json=body)
            .json()["usage"]
        )
        assert usage["prompt_tokens"] == pytest.approx(len(side.encoder.tokenizer.encode(prompts[name])), abs=1)


def test_the_terminal_puts_a_classifier_beside_a_generative_run(colours, run, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{SKY}\n/clear\nBox 3 is for JAM\n"))
    assert main(["chat", str(colours.path), "against=taught"], None) == 0
    printed = capsys.readouterr()
    assert printed.out.split() == [
        word for label in ("blue", "red") for word in ("[colours]", label, "[taught]", label)
    ]
    assert "% confidence: blue " in printed.err
