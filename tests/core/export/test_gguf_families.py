"""Every architecture that we write, in llama.cpp and in Ollama: the same tokens, and transformers' probabilities."""

import subprocess
from datetime import datetime
from types import SimpleNamespace

import pytest
import torch
from tokenizers import AddedToken

from core.config.job_options import ExportOptions
from core.config.options import Options
from core.data.tokens.encode import Encoder
from core.export.conversations import PLAIN, as_trained, expected_prompts
from core.export.generation import exported_generation_config
from core.export.gguf import llama_server, weights
from core.export.gguf.metadata import read_metadata
from core.export.gguf.ollama import has_other_rope, modelfile, prompting_of
from core.export.gguf.unsupported import Unsupported
from core.export.template import exported_template
from core.inference.generation import Chat
from core.inference.loaded_model import LoadedModel
from tests.core.export.engines import needs_llama, needs_ollama
from tests.core.export.gguf_models import (
    AWKWARD,
    COMBINING_MARKS,
    MODELS,
    O200K,
    TEKKEN,
    published_model,
    published_tokenizer,
    sentence_pieces,
)

pytestmark = pytest.mark.slow

TRAINED_AT = datetime(2024, 2, 29)
# It is longer than every sliding window, and than the range that a scaled RoPE starts from.
LONG = Chat([{"role": "system", "content": "Be brief."}, {"role": "user", "content": f"{AWKWARD} {AWKWARD}"}])
CLOSE = 0.05  # in log-probability
WIDER_WINDOW_IN_OLLAMA = ("gemma3", "gemma4", "gemma4_moe", "gpt_oss")  # by one token


def write(folder, name, tokenizer=None, options=(), **settings):
    tokenizer = tokenizer or published_tokenizer(name)
    model = published_model(name, tokenizer, **settings)
    encoder = Encoder(tokenizer, Options.partial(model_name_or_path=name, **dict(options)), TRAINED_AT)
    tokenizer.chat_template = exported_template(encoder, TRAINED_AT, for_llama_cpp=True)
    generation = exported_generation_config(model, ExportOptions(export_dir=folder))
    file = folder / "model.gguf"
    weights.write(file, LoadedModel(model, encoder), "f16", "my-phi3", generation)  # llama.cpp has rules for that name.
    return SimpleNamespace(name=name, file=file, model=model, encoder=encoder, generation=generation)


@torch.no_grad()
def logprobs(model, ids):
    return model(torch.tensor([ids])).logits[0].log_softmax(-1)


def create_in_ollama(written, ollama):
    """Returns the prompting of its Modelfile, and a function that posts to a route."""
    environment, client = ollama
    prompting = prompting_of(written.encoder, read_metadata(written.file))
    path = written.file.with_name("Modelfile")
    path.write_text(modelfile(written.file, prompting, written.generation, 0))
    subprocess.run(["ollama", "create", "tuned", "--file", path], env=environment, check=True, capture_output=True)
    asked = {"model": "tuned", "stream": False, "options": {"num_predict": 1, "num_thread": 1}}
    return prompting, lambda route, **body: client.post(route, json=asked | body).raise_for_status().json()


def ollama_follows_training(written, post):
    def rendered(chat):
        text = post("/chat", messages=chat.messages, _debug_render_only=True)["_debug_info"]["rendered_template"]
        return written.encoder.tokenizer.bos_token + text if read_metadata(written.file).adds_bos else text

    return [rendered(chat) == written.encoder.prompt_text(as_trained(chat)) for chat in PLAIN]


@pytest.fixture(scope="module", params=MODELS)
def written(request, tmp_path_factory):
    return write(tmp_path_factory.mktemp(request.param), request.param)


@needs_llama
def test_llama_cpp_computes_what_transformers_does(written):
    tokenizer, prompt = written.encoder.tokenizer, written.encoder.prompt_ids(as_trained(LONG))
    lengths = [3, 20, len(prompt) // 2, len(prompt)]
    with llama_server.serving(written.file, 512) as post:
        ids, theirs = llama_server.top_logprobs(post, [prompt[:length] for length in lengths])
        ours = logprobs(written.model, prompt)[[length - 1 for length in lengths]].gather(1, ids)
        assert len(prompt) > 64 and (theirs - ours).abs().max() < CLOSE
        for chat, expected in expected_prompts(written.encoder, [LONG, *PLAIN]):
            assert llama_server.prompt_tokens(post, chat) == expected
        assert post("detokenize", tokens=prompt)["content"] == tokenizer.decode(prompt)
        if MODELS[written.name][1] not in (O200K, TEKKEN):  # llama.cpp only approximates these two.
            assert post("tokenize", content=COMBINING_MARKS)["tokens"] == tokenizer.encode(COMBINING_MARKS)


@needs_ollama
def test_ollama_computes_what_transformers_does(written, ollama):
    prompting, post = create_in_ollama(written, ollama)
    is_nemotron = written.name.startswith("nemotron")
    assert ollama_follows_training(written, post) == [not is_nemotron] * len(PLAIN)
    assert not is_nemotron or prompting.differs.code == "ollama_own_prompt"

    tokenizer, model = written.encoder.tokenizer, written.model
    text = "Box is for sky and ink" * 6 if is_nemotron else written.encoder.prompt_text(as_trained(LONG))
    if written.name in WIDER_WINDOW_IN_OLLAMA:
        model = published_model(written.name, tokenizer, sliding_window=9)
    # Ollama reports nothing for half a character, so it is made to start with a brace.
    reply = post("/generate", prompt=text, raw=True, format="json", logprobs=True, top_logprobs=8, keep_alive=0)
    theirs = [token["logprob"] for token in reply["logprobs"][0]["top_logprobs"]]
    ids = tokenizer.encode(text)
    assert reply["prompt_eval_count"] == len(ids)
    difference = (torch.tensor(theirs) - logprobs(model, ids)[-1].topk(8).values).abs().max()
    assert (difference > CLOSE) == has_other_rope(read_metadata(written.file))


@needs_ollama
@pytest.mark.parametrize(
    ("options", "follows"),
    [
        ({"enable_thinking": True, "default_system": '"Name" the\ncolour \\ {{ x }} "now"'}, True),
        ({"default_system": 'Quote with """.'}, False),
    ],
)
def test_ollama_gives_gemma_4_the_prompt_of_training_or_the_export_warns(tmp_path, ollama, options, follows):
    written = write(tmp_path, "gemma4_moe", options=options)
    prompting, post = create_in_ollama(written, ollama)
    assert (all(ollama_follows_training(written, post)), prompting.differs is None) == (follows, follows)


@needs_llama
def test_phi_3_loses_the_whitespace_after_its_special_tokens_in_llama_cpp_too(tmp_path):
    tokenizer = sentence_pieces()
    stripping = [AddedToken(token, rstrip=True, special=True) for token in ("<|user|>", "<|end|>")]
    tokenizer.add_tokens([*stripping, AddedToken("<|endoftext|>", special=True)], special_tokens=True)
    text = "<|user|>\nBox<|end|>\n"
    with llama_server.serving(write(tmp_path, "phi4", tokenizer).file, 256) as post:
        assert post("tokenize", content=text)["tokens"] == tokenizer.encode(text, add_special_tokens=False)


@needs_llama
def test_longrope_keeps_the_factors_of_training_in_a_server_with_the_models_own_context(tmp_path):
    written = write(tmp_path, "phi4_mini")
    with llama_server.serving(written.file, 0) as post:
        ids, theirs = llama_server.top_logprobs(post, [prompt := list(range(100))])
    assert (theirs[0] - logprobs(written.model, prompt)[-1, ids[0]]).abs().max() < CLOSE


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("gemma3", {"query_pre_attn_scalar": 4}),
        ("gpt_oss", {"layer_types": ["full_attention"] * 2}),
        ("smollm3", {"no_rope_layers": [1, 0, 1, 0]}),
        ("qwen3_moe", {"norm_topk_prob": False}),
        ("nemotron_h_moe", {"moe_latent_size": 16}),
        ("llama3", {"hidden_act": "gelu"}),
    ],
)
def test_a_variant_that_llama_cpp_would_run_differently_is_not_written(tmp_path, name, settings):
    with pytest.raises(Unsupported, match=next(iter(settings))):
        write(tmp_path, name, **settings)
    assert not list(tmp_path.iterdir())
