"""A stand-in for the Hugging Face Hub on loopback. It answers as huggingface_hub's source expects the Hub to."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "hf_secret"
FINE_GRAINED = "Please enable access to public gated repositories in your fine-grained token settings"
# By a repository's name: the status, the X-Error-Code and the X-Error-Message.
REFUSALS = {
    "gated": (401, "GatedRepo", "Access to it is restricted. You must have access to it and be authenticated."),
    "unapproved": (403, "GatedRepo", "Your request to access it is awaiting a review from the repo authors."),
    "fine-grained": (403, "", FINE_GRAINED),
    "expired": (401, "", "Invalid credentials in Authorization header"),
    "wrong": (401, "RepoNotFound", "Invalid username or password."),
    "missing": (404, "RepoNotFound", "Repository not found"),
    "disabled": (403, "", "Access to this resource is disabled."),
    "blocked": (403, "", f"The proxy blocks {TOKEN}"),
    "gguf": (404, "EntryNotFound", "Entry not found"),
    "busy": (429, "", "Too many requests"),
    "down": (503, "", "Service unavailable"),
    "odd": (400, "", ""),
}


def llama(hidden, layers, intermediate, **more):
    sizes = {"hidden_size": hidden, "num_hidden_layers": layers, "intermediate_size": intermediate}
    heads = {"num_attention_heads": hidden // 128, "num_key_value_heads": 8, "vocab_size": 128256}
    return {
        "architectures": ["LlamaForCausalLM"],
        "model_type": "llama",
        "hidden_act": "silu",
        **sizes,
        **heads,
        **more,
    }


SMALL = llama(2048, 16, 8192)
LARGE = llama(4096, 32, 14336, tie_word_embeddings=False)
BERT = {
    "architectures": ["BertModel"],
    "model_type": "bert",
    "hidden_size": 384,
    "num_hidden_layers": 6,
    "vocab_size": 9,
}


def entry(name, config=SMALL, total=1_235_814_400, files=("config.json", "model.safetensors"), **more):
    """A model as `/api/models` lists it, and its whole config."""
    listed = {
        "id": name,
        "config": {key: config[key] for key in ("architectures", "model_type", "quantization_config") if key in config},
        "safetensors": {"total": total},
        "siblings": [{"rfilename": file} for file in files],
        "pipeline_tag": "text-generation",
        "library_name": "transformers",
        "gated": False,
        "private": False,
    }
    return listed | more, config


MODELS = [
    entry("meta-llama/Llama-3.1-8B-Instruct", LARGE, 8_030_261_248, gated="manual"),
    entry("meta-llama/Llama-3.3-70B-Instruct", llama(8192, 80, 28672), 70_553_706_496, gated="manual"),
    entry("open/llama-small"),
    entry("open/llama-large-with-a-name-that-goes-on-well-beyond-the-width-of-a-phone", LARGE, 8_030_261_248),
    entry(
        "open/llama-bnb-4bit", LARGE | {"quantization_config": {"quant_method": "bitsandbytes", "load_in_4bit": True}}
    ),
    entry("acme/llama-private", private=True),
    entry("no/llama-GGUF", files=["config.json", "llama.Q4_K_M.gguf"]),
    entry("no/llama-mlx", library_name="mlx"),
    entry("no/llama-untagged-mlx", SMALL | {"quantization": {"bits": 4, "group_size": 64}}),
    entry("no/llama-onnx", files=["config.json", "onnx/model.onnx"]),
    entry("no/llama-lora", files=["adapter_config.json", "adapter_model.safetensors"]),
    entry("no/llama-exl2", SMALL | {"quantization_config": {"quant_method": "exl2"}}),
    entry("no/llama-reward", SMALL | {"architectures": ["LlamaForSequenceClassification"]}),
    entry("no/llama-speech", pipeline_tag="text-to-speech"),
    entry("no/llama-<img src=x onerror=alert(1)>"),
    entry("open/bert", BERT, 23_000_000, pipeline_tag="sentence-similarity"),
    entry("open/bert-world", BERT, 118_000_000, pipeline_tag="fill-mask", tags=["multilingual"]),
    entry("odd/endless", SMALL | {"num_hidden_layers": 10**12}),
    entry("open/gpt-oss", SMALL | {"quantization_config": {"quant_method": "mxfp4"}}),
    entry("no/llama-odd-method", SMALL | {"quantization_config": ["gptq"]}),
    entry("no/llama-malformed", siblings=7),
]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        has_token = self.headers.get("authorization") == f"Bearer {TOKEN}"
        self.server.requests.append((self.path, self.headers.get("authorization")))
        if url.path == "/api/models":
            query = parse_qs(url.query)["search"][0]
            if query in REFUSALS:
                return self.refuse(*REFUSALS[query])
            if self.headers.get("authorization") and not has_token:
                return self.refuse(*REFUSALS["expired"])
            found = [listed for listed, _ in MODELS if query.lower() in listed["id"].lower()]
            return self.answer([listed for listed in found if has_token or not listed["private"]])
        for listed, config in MODELS:
            if url.path == f"/{listed['id']}/resolve/main/config.json":
                return self.refuse(*REFUSALS["unapproved"]) if listed["gated"] else self.answer(config)
        return self.refuse(
            *next((REFUSALS[part] for part in url.path.split("/") if part in REFUSALS), REFUSALS["missing"])
        )

    do_HEAD = do_GET

    def answer(self, value):
        self.reply(200, {"X-Repo-Commit": "c" * 40, "ETag": '"abc"'}, json.dumps(value).encode())

    def refuse(self, status, code, message):
        self.reply(status, {"X-Error-Code": code, "X-Error-Message": message}, json.dumps({"error": message}).encode())

    def reply(self, status, headers, body):
        self.send_response(status)
        for name, value in (headers | {"Content-Type": "application/json", "Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def mock_hub():
    """The server has its `url`, and its `requests`: each one's path and Authorization."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def use_hub(monkeypatch, url, home):
    """Point this process's Hub client, which read its variables when it was imported, and new processes at `url`."""
    from huggingface_hub import constants

    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
    settings = {"ENDPOINT": url, "HUGGINGFACE_CO_URL_TEMPLATE": template, "HF_HUB_OFFLINE": False}
    for name, value in (settings | {"HF_HUB_CACHE": str(home / "hub"), "HF_TOKEN_PATH": str(home / "token")}).items():
        monkeypatch.setattr(constants, name, value)
    for name, value in {"HF_ENDPOINT": url, "HF_HOME": home, "HF_HUB_CACHE": home / "hub", "HF_TOKEN": TOKEN}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)


def put_in_cache(cache, name, config=SMALL, files=("model.safetensors",)):
    folder = cache / f"models--{name.replace('/', '--')}"
    snapshot = folder / "snapshots" / ("c" * 40)
    snapshot.mkdir(parents=True)
    (folder / "refs").mkdir()
    (folder / "refs" / "main").write_text(snapshot.name)
    (snapshot / "config.json").write_text(json.dumps(config | {"dtype": "bfloat16"}))
    for file in files:
        with (snapshot / file).open("wb") as weights:
            weights.truncate(2 * 1_235_814_400)  # It is sparse, and takes no space.
    return snapshot
