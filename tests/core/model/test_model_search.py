"""The search behind the model box, against a stand-in for the Hub on loopback."""

import json
from dataclasses import replace

import pytest
from huggingface_hub import constants

from core.config.access import Access
from core.config.options import Options
from core.hardware import Machine
from core.model import hub_search
from core.model.fit import shape_of
from core.model.listing import Listing
from core.model.memory import MemoryBudget
from core.model.search import ModelSearch
from core.model.suggestions import ENCODERS, SUGGESTIONS, default_model
from core.network import get_free_port
from tests.mock_hub import BERT, LARGE, SMALL, TOKEN, llama, mock_hub, put_in_cache, use_hub

OPTIONS = Options.partial()
T4 = Machine("T4", 15, 8)


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    hub_search._search.cache_clear()
    with mock_hub() as hub:
        use_hub(monkeypatch, hub.url, tmp_path / "hf")
        yield hub


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "hf" / "hub"


@pytest.fixture
def search(tmp_path):
    (home := tmp_path / "workspace").mkdir()
    access = Access((home,), (home,), find_run=lambda name: home if name == "tickets-v2" else None)
    return ModelSearch(OPTIONS, T4, access, is_shared=False)


def found(search, query, asks_hub=True):
    return {match.model.name: match for match in search.find(query, asks_hub).matches}


def test_llama_finds_what_can_be_trained_with_its_size_gate_and_fit(search, cache):
    put_in_cache(cache, "open/llama-small")
    facts = {
        name[:34]: (round(match.parameters / 1e9, 1), match.model.is_gated, match.model.is_downloaded, match.fit)
        for name, match in found(search, "llama").items()
    }
    assert list(facts.items()) == [
        ("open/llama-small", (1.2, False, True, "fits")),
        ("meta-llama/Llama-3.2-1B-Instruct", (1.2, True, False, "fits")),
        ("meta-llama/Llama-3.2-3B-Instruct", (3.2, True, False, "fits")),
        ("meta-llama/Llama-3.1-8B-Instruct", (8.0, True, False, "qlora")),
        ("meta-llama/Llama-3.3-70B-Instruct", (70.6, True, False, "too_large")),
        ("open/llama-large-with-a-name-that-", (8.0, False, False, "qlora")),
        ("open/llama-bnb-4bit", (8.0, False, False, "fits")),
        ("acme/llama-private", (1.2, False, False, "fits")),
    ]
    assert [folder.name for folder in cache.iterdir()] == ["models--open--llama-small"]


def test_an_absurd_config_is_not_believed_and_mxfp4_is_listed(search):
    assert found(search, "endless")["odd/endless"].fit == "fits"
    assert "open/gpt-oss" in found(search, "gpt-oss")


def test_the_hub_is_asked_only_when_wanted_and_once(search, hub):
    assert search.find("llama", asks_hub=False).hub == "pending" and hub.requests == []
    assert search.find("llama", asks_hub=True).hub is None
    asked = len(hub.requests)
    assert "open/llama-small" in found(search, "llama") and len(hub.requests) == asked


def test_only_a_whole_model_counts_as_downloaded(search, cache):
    index = json.dumps({"weight_map": {"a": "model-1-of-2.safetensors", "b": "model-2-of-2.safetensors"}})
    for name, shards in (("mine/whole", (1, 2)), ("mine/half", (1,))):
        snapshot = put_in_cache(cache, name, files=[f"model-{shard}-of-2.safetensors" for shard in shards])
        (snapshot / "model.safetensors.index.json").write_text(index)
    put_in_cache(cache, "mine/config-only", files=[])
    put_in_cache(cache, "mine/encoder", SMALL | {"architectures": ["BertModel"]})
    (put_in_cache(cache, "mine/damaged") / "config.json").write_text("[")
    assert list(found(search, "mine", asks_hub=False)) == ["mine/whole"]


def test_without_the_hub_the_cache_and_the_suggestions_are_listed(search, cache, hub, monkeypatch, tmp_path):
    put_in_cache(cache, "mine/llama")
    assert [search.find(query, True).hub for query in ("busy", "down")] == ["rate_limited", "unreachable"]
    hub.requests.clear()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert search.find("llama", True).hub == "offline" and hub.requests == []
    use_hub(monkeypatch, f"http://127.0.0.1:{get_free_port()}", tmp_path / "hf")
    assert search.find("llama", True).hub == "unreachable"
    assert list(found(search, "llama"))[:2] == ["mine/llama", "meta-llama/Llama-3.2-1B-Instruct"]


def test_an_expired_token_still_finds_public_models(search, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_expired")
    assert "open/llama-small" in found(search, "llama")


def test_no_path_run_or_token_is_sent_to_the_hub(search, hub):
    for folder in ("clients/acme", "merger-model", "llama-tickets"):
        (search.access.bases[0] / folder).mkdir(parents=True)
    paths = ["/srv/acme", "~/acme", "./acme", "../acme", r"C:\acme", "a/b/c", "clients/", "clients/new", "merger-mo"]
    for typed in [*paths, "llama-tick", "tickets-v2", f"{TOKEN}1234", f"{hub.url}/acme"]:
        assert search.find(typed, asks_hub=True).hub == "local", typed
    replace(search, options=OPTIONS.model_copy(update={"model_hub": "modelscope"})).find("llama", asks_hub=True)
    assert hub.requests == []
    assert "open/llama-small" in found(search, "llama")


def test_a_shared_dashboard_lists_neither_private_models_nor_the_owners_cache(search, cache, hub):
    put_in_cache(cache, "acme/llama-cached")
    put_in_cache(cache, "open/llama-small")
    assert {"acme/llama-cached", "acme/llama-private"} <= found(search, "llama").keys()
    hub.requests.clear()
    shared = replace(search, is_shared=True)
    for options in (OPTIONS, OPTIONS.model_copy(update={"cache_dir": cache})):
        models = [match.model for match in found(replace(shared, options=options), "llama").values()]
        assert models and not any(model.is_downloaded or model.name.startswith("acme") for model in models)
    assert {authorization for _, authorization in hub.requests} == {None}
    allowed = replace(shared, access=replace(search.access, roots=(cache,)))
    assert "acme/llama-cached" in found(allowed, "llama")


@pytest.mark.parametrize(
    "config", [SMALL, llama(3072, 28, 8192), LARGE, llama(8192, 80, 28672, tie_word_embeddings=False)]
)
@pytest.mark.parametrize("bits", [None, 4])
def test_a_size_alone_gives_about_the_plan_of_the_real_config(config, bits):
    real = shape_of(Listing("a/b", config=config))
    typical = shape_of(Listing("a/b", real.parameters))
    options = OPTIONS.model_copy(update={"quantization_bit": bits})
    peaks = [MemoryBudget(shape, options, False, 2048, 2048).peak(2048, shape.layers) for shape in (real, typical)]
    assert peaks[1] == pytest.approx(peaks[0], rel=0.1)


def test_the_suggestions_suit_the_machine(search):
    on_t4 = found(search, "")
    assert on_t4["Qwen/Qwen3.5-4B"].fit == "fits" and on_t4["Qwen/Qwen3-8B"].fit == "qlora"
    assert "openai/gpt-oss-20b" not in on_t4 and found(search, "gpt oss")["openai/gpt-oss-20b"].fit == "too_large"
    assert {match.fit for match in found(replace(search, machine=Machine("H100", 80, 8)), "").values()} == {"fits"}


def test_the_default_model_needs_no_login():
    defaults = [default_model(Machine(gpu, gib, 8)) for gpu, gib in ((None, 64), ("GTX", 2), ("T4", 15), ("H100", 80))]
    assert defaults == 2 * ["HuggingFaceTB/SmolLM2-135M-Instruct"] + 2 * ["Qwen/Qwen2.5-1.5B-Instruct"]
    assert not any(model.is_gated for model in SUGGESTIONS if model.name in defaults)


def test_encoders_are_offered_first_for_a_classifier_and_for_no_other_stage(search, cache):
    put_in_cache(cache, "mine/llama")
    put_in_cache(cache, "mine/bert", BERT)
    assert not any(match.model.is_encoder for query in ("", "bert") for match in found(search, query).values())
    search = replace(search, options=OPTIONS.model_copy(update={"stage": "classify"}))
    listed = found(search, "")
    assert list(listed)[: len(ENCODERS) + 2] == ["mine/bert", *(encoder.name for encoder in ENCODERS), "mine/llama"]
    assert {listed[encoder.name].fit for encoder in ENCODERS} == {"fits"} and "google/flan-t5-small" not in listed
    assert found(search, "multilingual", asks_hub=False).keys() == {one.name for one in ENCODERS if one.is_multilingual}
    on_hub = found(search, "open/bert")
    assert {name: match.model.is_multilingual for name, match in on_hub.items()} == {
        "open/bert": False,
        "open/bert-world": True,
    }
    small_gpu = found(replace(search, machine=Machine("GTX", 4, 8)), "ModernBERT", asks_hub=False)
    assert small_gpu["answerdotai/ModernBERT-base"].fit == "fits" != small_gpu["answerdotai/ModernBERT-large"].fit
