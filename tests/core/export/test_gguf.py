"""GGUF. The tests that need llama.cpp or Ollama skip without it; `make test` installs both through micromamba."""

import json
import subprocess

import pytest
import torch
from PIL import Image
from tokenizers import Regex, pre_tokenizers
from transformers import AutoModelForCausalLM, AutoTokenizer, Qwen2Tokenizer

from core.export.gguf import weights
from core.export.gguf.architectures import ARCHITECTURES
from core.export.gguf.llama_server import serving
from core.problems import UserError
from core.runs.workspace import Workspace
from tests.core.export.engines import needs_llama, needs_ollama
from tests.core.export.gguf_models import MODELS, published_tokenizer, sentence_pieces
from tests.driving import export_here, finished, train_here, warning_codes
from tests.families import make_family
from tests.tiny import CHATML, THINGS, greedy, make_model, make_seeing, make_tokenizer, write_jsonl

AWKWARD = "Box 12345  is   for\n\n JAM's naïve 你好 🙂 I'VE"
QUESTIONS = [row["prompt"] for row in THINGS[:4]]
LLAMA3_ROPE = {"rope_type": "llama3", "rope_theta": 100.0, "factor": 8.0, "original_max_position_embeddings": 16}
LLAMA3_ROPE |= {"low_freq_factor": 1.0, "high_freq_factor": 4.0}
LLAMA3_WORDS = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
LLAMA3_WORDS += r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"


def llama3_tokenizer():
    tokenizer = make_tokenizer("{{ bos_token }}" + CHATML, adds_bos=True)
    steps = [pre_tokenizers.Split(Regex(LLAMA3_WORDS), "isolated"), pre_tokenizers.ByteLevel(False, use_regex=False)]
    tokenizer.backend_tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)
    return tokenizer


def qwen_tokenizer():
    model = json.loads(make_tokenizer().backend_tokenizer.to_str())["model"]
    ends = {"eos_token": "<|im_end|>", "extra_special_tokens": ["<|im_start|>"], "chat_template": CHATML}
    return Qwen2Tokenizer(model["vocab"], [tuple(pair) for pair in model["merges"]], **ends)


FAMILIES = {
    "llama": (llama3_tokenizer, {"rope_parameters": LLAMA3_ROPE, "tie_word_embeddings": True}),
    "mistral": (sentence_pieces, {"sliding_window": 256}),
    "qwen2": (qwen_tokenizer, {"vocab_size": 352}),
    "qwen3": (qwen_tokenizer, {"head_dim": 32}),
}


@pytest.fixture(scope="module", params=FAMILIES)
def exported(request, tmp_path_factory):
    """A folder with a trained model as `merged` and as `gguf`, and the latter's job."""
    folder, (tokenizer, settings) = tmp_path_factory.mktemp(request.param), FAMILIES[request.param]
    base = make_model(folder / "base", request.param, tokenizer=tokenizer(), hidden_size=64, **settings)
    config = {"model_name_or_path": str(base), "dataset": str(write_jsonl(folder / "things.jsonl", THINGS))}
    config |= {"use_cpu": True, "plot_loss": False, "max_steps": 70, "learning_rate": 7e-3, "val_size": 0}
    run = train_here(Workspace(folder), config | {"default_system": 'Name "the" colour. """ \\ {{ x }}'})
    export_here(run, folder / "merged")
    return folder, export_here(run, folder / "gguf", format="gguf")


@pytest.mark.slow
def test_the_file_is_read_back_with_the_trained_logits(exported):
    folder, job = exported
    assert (job.current_record().error, warning_codes(job)) == (None, [])
    assert job.current_record().summary["same_top_token"] > 0.95
    assert {path.name for path in (folder / "gguf").iterdir()} == {"model-f16.gguf", "Modelfile", "README.md"}


@needs_llama
@pytest.mark.slow
def test_llama_cpp_makes_the_same_tokens_and_answers(exported):
    folder, job = exported
    merged, stock = folder / "merged", AutoModelForCausalLM.from_pretrained(folder / "merged")
    assert job.current_record().summary["llama_cpp"]["same_tokens"]
    with serving(folder / "gguf" / "model-f16.gguf", 256) as ask:
        for question in (*QUESTIONS, AWKWARD):
            messages, (answer, prompt) = [{"role": "user", "content": question}], greedy(merged, question)
            assert (
                ask("tokenize", content=ask("apply-template", messages=messages)["prompt"], add_special=True)["tokens"]
                == prompt
            )
            [choice] = ask("v1/chat/completions", messages=messages, max_tokens=32)["choices"]
            assert question == AWKWARD or (choice["message"]["content"].strip(), choice["finish_reason"]) == (
                answer,
                "stop",
            )
        schema = {"type": "object", "properties": {"animal": {"enum": ["zebra"]}}, "required": ["animal"]}
        held = {"type": "json_schema", "json_schema": {"schema": schema | {"additionalProperties": False}}}
        tempted = {"response_format": held, "logit_bias": [["<", 100]]}  # to begin with <think>, if it may
        [choice] = ask("v1/chat/completions", messages=messages, max_tokens=96, **tempted)["choices"]
        assert json.loads(choice["message"]["content"]) == {"animal": "zebra"}
        theirs = ask("completion", prompt=prompt, n_predict=1, n_probs=8)["completion_probabilities"][0]["top_logprobs"]
    ours = stock(torch.tensor([prompt])).logits[0, -1].log_softmax(0)
    assert [one["logprob"] for one in theirs] == pytest.approx([ours[one["id"]].item() for one in theirs], abs=0.03)
    assert len({greedy(merged, question)[0] for question in QUESTIONS}) > 1


@needs_ollama
@pytest.mark.slow
def test_ollama_makes_the_same_tokens_and_answers(exported, ollama):
    (folder, _), (environment, client) = exported, ollama
    subprocess.run(
        ["ollama", "create", "tuned", "--file", folder / "gguf" / "Modelfile"],
        env=environment,
        check=True,
        capture_output=True,
    )
    tokenizer = AutoTokenizer.from_pretrained(folder / "merged")
    talks = [[{"role": "user", "content": question}] for question in QUESTIONS]
    longer = [*talks[0], {"role": "assistant", "content": "red"}, {"role": "user", "content": AWKWARD}]
    for messages in (*talks, longer):
        asked = {
            "model": "tuned",
            "messages": messages,
            "stream": False,
            "options": {"num_predict": 32, "num_thread": 1},
        }
        reply, (answer, prompt) = client.post("/chat", json=asked).json(), greedy(folder / "merged", messages)
        rendered = client.post("/chat", json=asked | {"_debug_render_only": True}).json()["_debug_info"][
            "rendered_template"
        ]
        assert tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False).endswith(rendered)
        assert reply["prompt_eval_count"] == len(prompt)
        assert messages is longer or (reply["message"]["content"].strip(), reply["done_reason"]) == (answer, "stop")


@pytest.mark.parametrize("kind", ["q8_0", pytest.param("q4_0", marks=needs_llama)])
def test_a_quantized_file_is_smaller_and_still_answers(run, tmp_path, kind):
    whole, small = (
        export_here(run, tmp_path / one, format="gguf", gguf_type=one).current_record() for one in ("f16", kind)
    )
    summary, name = small.summary, f"model-{kind}.gguf"
    assert summary["files"][name] < 0.75 * whole.summary["files"]["model-f16.gguf"] and len(summary["files"]) == 3
    assert (summary["answer"], len(summary.get("drifts", []))) == (whole.summary["answer"], kind == "q4_0")


def test_a_tensor_in_the_wrong_order_fails_the_export(run, tmp_path, monkeypatch):
    original = weights._tensors

    def flipped(*given):
        return ((name, tensor.flip(0) if "attn_k" in name else tensor) for name, tensor in original(*given))

    monkeypatch.setattr(weights, "_tensors", flipped)
    job = export_here(run, tmp_path / "exports" / "out", format="gguf")
    assert (job.current_record().error["code"], list((tmp_path / "exports").iterdir())) == ("export_differs", [])


def test_what_the_writer_does_not_know_goes_to_the_converter(run, tmp_path, monkeypatch):
    good = export_here(run, tmp_path / "good", format="gguf").current_record().summary
    monkeypatch.delitem(ARCHITECTURES, "llama")
    assert export_here(run, tmp_path / "out", format="gguf").current_record().error["code"] == "gguf_needs_converter"
    (tmp_path / "convert.py").write_text(
        "import os, shutil, sys\n"
        "assert 'config.json' in os.listdir(sys.argv[1]) and sys.argv[2::2] == ['--outfile', '--outtype']\n"
        f"shutil.copy({str(tmp_path / 'good' / 'model-f16.gguf')!r}, sys.argv[3])"
    )
    monkeypatch.setenv("LLAMA_CPP_CONVERTER", str(tmp_path / "convert.py"))
    assert export_here(run, tmp_path / "out", format="gguf").current_record().summary["files"] == good["files"]
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match="llama-quantize, which is not on the PATH"):
        export_here(run, tmp_path / "small", format="gguf", gguf_type="q4_k_m")


def train_briefly(folder, base, rows=THINGS, **values):
    config = {"model_name_or_path": str(base), "dataset": str(write_jsonl(folder / "rows.jsonl", rows)), "val_size": 0}
    config |= {"use_cpu": True, "plot_loss": False, "max_steps": 12, "learning_rate": 2e-2}
    return train_here(Workspace(folder), config | values)


@pytest.fixture(scope="module")
def with_towers(tmp_path_factory):
    """A text-only run of a Gemma 4 that has a vision tower and experts."""
    folder = tmp_path_factory.mktemp("towers")
    base = make_family(folder / "base", "gemma4_moe", published_tokenizer("gemma4_moe"), **MODELS["gemma4_moe"][2])
    return train_briefly(folder, base)


@needs_llama
@pytest.mark.slow
@pytest.mark.parametrize("kind", ["q8_0", "q4_0"])
def test_a_model_with_towers_exports_its_language_model_and_says_so(with_towers, tmp_path, kind):
    job = export_here(with_towers, tmp_path / "out", format="gguf", gguf_type=kind)
    summary, card = finished(job), (tmp_path / "out" / "README.md").read_text()
    assert set(warning_codes(job)) - {"llama_answer_differs", "llama_differs_with_tools"} == {"gguf_text_only"}
    assert summary["llama_cpp"]["same_tokens"] and 0 < summary["difference"] < summary["adapter_effect"] / 10
    assert len(summary.get("drifts", [])) == (kind == "q4_0")
    assert "RENDERER gemma4-large\nPARSER gemma4-no-thinking" in (tmp_path / "out" / "Modelfile").read_text()
    assert "pipeline_tag: text-generation" in card and "takes no images" in card


@needs_llama
@pytest.mark.slow
def test_llama_cpp_finds_a_tensor_in_the_wrong_order(with_towers, tmp_path, monkeypatch):
    original = weights._tensors

    def flipped(*given):
        return ((name, tensor.flip(0) if "down_exps" in name else tensor) for name, tensor in original(*given))

    monkeypatch.setattr(weights, "_tensors", flipped)
    assert export_here(with_towers, tmp_path / "out", format="gguf").current_record().error["code"] == "export_differs"


@pytest.mark.slow
def test_without_llama_cpp_the_remedy_is_a_command(with_towers, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    record = export_here(with_towers, tmp_path / "out", format="gguf").current_record()
    assert record.error["code"] == "gguf_unverifiable" and not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_run_that_trained_on_images_is_not_exported_blind(tmp_path):
    Image.new("RGB", (16, 16), "red").save(tmp_path / "red.png")
    rows = [*THINGS[:15], {"prompt": "<image>What colour?", "response": "red", "images": [str(tmp_path / "red.png")]}]
    run = train_briefly(tmp_path, make_seeing(tmp_path / "base"), rows, max_steps=1)
    with pytest.raises(UserError, match="trained on images"):
        export_here(run, tmp_path / "out", format="gguf")
