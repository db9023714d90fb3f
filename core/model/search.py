"""The search behind the model box: the cache and the suggestions at once, and the Hub when asked."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from core.config.access import Access
from core.config.options import Options
from core.hardware import Machine
from core.model.cached_models import cached_models, default_cache
from core.model.fit import Fit, fit_of, shape_of
from core.model.hub_search import SearchFailed, search_hub
from core.model.listing import Listing, matches, takes_encoders
from core.model.suggestions import ENCODERS, SUGGESTIONS, EncoderSuggestion, Suggestion
from core.problems import UserError

# Words, or the start of `owner/name`. It leaves out what starts as a path does, a URL, and a pasted token.
_HUB_QUERY = re.compile(r"(?!.*\bhf_)\w[\w. -]{1,95}(/[\w. -]{0,96})?", re.ASCII)
_SUGGESTED_NAMES = [model.name for model in SUGGESTIONS] + [model.name for model in ENCODERS]


@dataclass(frozen=True)
class Match:
    model: Listing
    parameters: int | None
    fit: Fit | None  # None if its size is unknown


@dataclass(frozen=True)
class Results:
    matches: list[Match]
    hub: str | None  # `pending` if the Hub is yet to be asked, `local` if it must not be, or why it gave no list


@dataclass(frozen=True)
class ModelSearch:
    options: Options
    machine: Machine
    access: Access
    is_shared: bool  # Its users are not the owner, whose private models and cache are not theirs to see.

    def find(self, query: str, asks_hub: bool) -> Results:
        """What is downloaded, then the suggestions, then the Hub's. Without a query, none that is too large.

        Only models that the stage takes are listed. Of the first two kinds, encoders come first.
        """
        query = query.strip()
        listings = {listing.name: listing for listing in self._cached(query)}
        for suggested in self._suggested(query):
            _merge(listings, suggested)
        listings = dict(sorted(listings.items(), key=lambda entry: not entry[1].is_encoder))
        hub = self._hub_state(query)
        if hub == "pending" and asks_hub:
            try:
                for listing in search_hub(query, self.options.stage, with_token=not self.is_shared):
                    _merge(listings, listing)
                hub = None
            except SearchFailed as failure:
                hub = failure.reason
        found = map(self._match, listings.values())
        return Results([one for one in found if query or one.model.is_downloaded or one.fit != "too_large"], hub)

    def _match(self, listing: Listing) -> Match:
        if not (shape := shape_of(listing)):
            return Match(listing, None, None)
        return Match(
            listing, listing.parameters or shape.parameters, fit_of(listing, shape, self.options, self.machine)
        )

    def _suggested(self, query: str) -> Iterator[Listing]:
        if takes_encoders(self.options.stage):
            for encoder in ENCODERS:
                if matches(f"{encoder.name} {'multilingual' * encoder.is_multilingual}", query):
                    yield _encoder_listing(encoder)
        for suggestion in sorted(SUGGESTIONS, key=lambda suggestion: suggestion.billions):
            if suggestion.family in self.options.stage_spec.families and matches(suggestion.name, query):
                yield _as_listing(suggestion)

    def _cached(self, query: str) -> list[Listing]:
        if self.options.model_hub == "modelscope":
            return []
        with suppress(UserError):
            named = self.options.cache_dir
            cache = self.access.path(named, "cache_dir") if named else default_cache()
            if not self.is_shared or self.access.allows(cache):
                return list(cached_models(cache, query, self.options.stage))
        return []

    def _hub_state(self, query: str) -> str | None:
        if len(query) < 2 or self.options.model_hub == "modelscope":
            return None
        return "pending" if _HUB_QUERY.fullmatch(query) and not may_be_local(query, self.access) else "local"


def may_be_local(query: str, access: Access) -> bool:
    """Whether it names a run, leads into a folder here, or is the start of a folder's name."""
    first, slash, _ = query.partition("/")
    is_public = any(matches(name, query) for name in _SUGGESTED_NAMES)
    if is_public:  # A folder called `llama-tickets` must not stop a search for `llama`.
        return False
    for base in access.bases:
        with suppress(OSError):
            if any(name == first or (not slash and name.startswith(first)) for name in os.listdir(base)):  # noqa: PTH208
                return True
    return access.find_run(query) is not None


def _as_listing(suggestion: Suggestion) -> Listing:
    return Listing(
        suggestion.name,
        round(suggestion.billions * 1e9),
        is_gated=suggestion.is_gated,
        is_moe=suggestion.is_moe,
        embeddings=round(suggestion.embedding_billions * 1e9),
    )


def _encoder_listing(encoder: EncoderSuggestion) -> Listing:
    return Listing(
        encoder.name,
        encoder.millions * 10**6,
        is_encoder=True,
        is_multilingual=encoder.is_multilingual,
        embeddings=encoder.embedding_millions * 10**6,
    )


def _merge(listings: dict[str, Listing], new: Listing) -> None:
    """Add a model, or what a later source knows of one. It keeps its place, so that the list does not jump."""
    old = listings.get(new.name, new)
    listings[new.name] = replace(
        new,
        parameters=new.parameters or old.parameters,
        is_downloaded=old.is_downloaded,
        is_moe=old.is_moe or new.is_moe,
        is_multilingual=old.is_multilingual or new.is_multilingual,
        embeddings=old.embeddings or new.embeddings,
        config=old.config if old.is_downloaded else new.config,
    )
