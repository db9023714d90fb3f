"""Search the Hugging Face Hub for models that can be trained here. `HfApi.list_models` would wait without limit."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from core.model.listing import Listing, is_encoder, is_hub_id, is_trainable, is_trainable_config
from core.nesting import load_json

_TIMEOUT_SECONDS = 3
_KEPT_SECONDS = 300
_MAX_BYTES = 2**23
_ASKED = 60  # Many are GGUF or MLX, which the Hub has no filter to leave out.
_SHOWN = 10
_FIELDS = ["config", "disabled", "gated", "library_name", "pipeline_tag", "private", "safetensors", "siblings", "tags"]
_TASKS = (
    None, "text-generation", "text2text-generation", "image-text-to-text", "any-to-any", "translation", "summarization",
)  # fmt: skip
_ENCODER_TASKS = (
    None, "fill-mask", "sentence-similarity", "feature-extraction", "text-classification", "zero-shot-classification",
)  # fmt: skip
_FOR_OTHER_ENGINES = ("mlx", "exl2", "exl3")


class SearchFailed(Exception):
    """The Hub gave no list. `reason` is `offline`, `rate_limited` or `unreachable`."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


def search_hub(query: str, stage: str, with_token: bool) -> list[Listing]:
    """The most downloaded models that match. Without the token, the Hub lists no private ones."""
    from huggingface_hub import constants
    from huggingface_hub.utils import build_hf_headers

    if constants.is_offline_mode():
        raise SearchFailed("offline")
    headers = tuple(build_hf_headers(token=None if with_token else False).items())
    return _search(constants.ENDPOINT, query, stage, headers, int(time.monotonic() // _KEPT_SECONDS))


@lru_cache(maxsize=32)
def _search(endpoint: str, query: str, stage: str, headers: tuple[tuple[str, str], ...], _period: int) -> list[Listing]:
    parameters = {"search": query, "sort": "downloads", "limit": _ASKED, "expand": _FIELDS}
    entries = _get(f"{endpoint}/api/models", headers, parameters)
    if not isinstance(entries, list):
        raise SearchFailed("unreachable")
    has_token = "authorization" in dict(headers)
    found = (_listing(entry, stage) for entry in entries)
    listings = [listing for listing in found if listing and (has_token or not listing.is_private)]

    def with_config(listing: Listing) -> Listing:
        if has_token or not listing.is_gated:
            with suppress(SearchFailed, TypeError, ValueError):
                return replace(listing, config=dict(_config(endpoint, listing.name, headers, _period)))
        return listing

    with ThreadPoolExecutor(_SHOWN) as pool:
        whole = pool.map(with_config, listings[:_SHOWN])
        return [listing for listing in whole if is_trainable_config(listing.config, stage)]


@lru_cache(maxsize=64)
def _config(endpoint: str, name: str, headers: tuple[tuple[str, str], ...], _period: int) -> Any:
    """Fetch a model's `config.json`.

    It is not put in the cache on disk, which would fill with models that nobody chose.
    """
    return _get(f"{endpoint}/{name}/resolve/main/config.json", headers)


def _get(url: str, headers: tuple[tuple[str, str], ...], parameters: dict[str, Any] | None = None) -> Any:
    import httpx2
    from huggingface_hub import get_session

    try:
        session = get_session()
        with session.stream("GET", url, params=parameters, headers=dict(headers), timeout=_TIMEOUT_SECONDS) as response:
            if response.status_code == 401 and parameters and "authorization" in dict(headers):  # It has expired.
                return _get(url, tuple(header for header in headers if header[0] != "authorization"), parameters)
            if response.status_code == 429:
                raise SearchFailed("rate_limited")
            return load_json(next(response.raise_for_status().iter_bytes(_MAX_BYTES), b""))
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError, RuntimeError):
        raise SearchFailed("unreachable") from None


def _listing(entry: Any, stage: str) -> Listing | None:
    """Parse one search result. None for a model that cannot be trained here, and for a malformed entry."""
    with suppress(AttributeError, KeyError, TypeError, ValueError, OverflowError):
        config = dict(entry["config"])
        labels = [entry.get("library_name"), *entry.get("tags", ())]
        files = [sibling["rfilename"] for sibling in entry["siblings"] if "/" not in sibling["rfilename"]]
        tasks = _ENCODER_TASKS if is_encoder(config) else _TASKS
        is_for_us = entry.get("pipeline_tag") in tasks and not any(label in _FOR_OTHER_ENGINES for label in labels)
        if is_hub_id(entry["id"]) and is_for_us and not entry.get("disabled") and is_trainable(config, files, stage):
            total = int((entry.get("safetensors") or {}).get("total") or 0)
            return Listing(
                entry["id"],
                parameters=total if 0 < total < 1e14 and not config.get("quantization_config") else None,
                is_gated=bool(entry.get("gated")),
                is_private=bool(entry.get("private")),
                is_moe="moe" in labels or any("expert" in key for key in config) or "moe" in str(config["model_type"]),
                is_encoder=is_encoder(config),
                is_multilingual=is_encoder(config) and ("multilingual" in labels or "multilingual" in entry["id"]),
                config=config,
            )
    return None
