"""Push a verified export to the Hugging Face Hub. The token comes from the environment, and is written nowhere."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

import httpx2
import xxhash
from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, RepoFile, get_token
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled

from core.config.job_options import ExportOptions, GgufType
from core.diagnosis import first_line
from core.export.files import SHIPPED_BASE
from core.files import digest
from core.problems import Failure, Problem, UserError

FIELD = "export_hub_model_id"
# What an export of any format may hold. Left from an earlier push, these would be loaded with the new files.
_MODEL_FILE = re.compile(
    rf"""({SHIPPED_BASE}/)?(
        model(-\d+-of-\d+)?\.safetensors | model\.safetensors\.index\.json
        | (adapter_model|new_embeddings|value_head|classifier_head)\.safetensors
        | model\.onnx(\.data)? | classifier\.json
        | (adapter_|generation_|tokenizer_|processor_|preprocessor_|video_preprocessor_)?config\.json
        | (tokenizer|vocab|added_tokens|added_tokens_info|special_tokens_map|chat_template)\.json
        | (tokenizer|spiece)\.model | merges\.txt | (chat_template|additional_chat_templates/[^/]+)\.jinja
        | model-({"|".join(get_args(GgufType))})\.gguf | Modelfile
    )""",
    re.VERBOSE,
)


def create_repository(options: ExportOptions) -> str:
    """Create the repository, and return its full id. It is done first, so that a refusal costs no export."""
    assert options.export_hub_model_id
    with _explaining_errors("push_refused"):
        repository = HfApi().create_repo(options.export_hub_model_id, private=options.hub_private_repo, exist_ok=True)
        if options.hub_private_repo and not HfApi().model_info(repository.repo_id).private:
            raise UserError(Problem("repository_public", FIELD, repository=repository.repo_id))
    return repository.repo_id


def push(repository: str, options: ExportOptions, files: Collection[str], weights: Path) -> str:
    """Replace the repository's model with the export's `files`, in one commit. Return the repository's URL.

    A GGUF leaves the other types that were made of the same `weights`. Their commits' titles tell which those are.
    """
    title = "Export from Tuneboard"
    if options.format == "gguf":
        title += f" (weights {_fingerprint(weights)})"
    api = HfApi()
    with _explaining_errors("push_failed", path=options.export_dir):
        head = api.model_info(repository).sha
        earlier = {*filter(_MODEL_FILE.fullmatch, api.list_repo_files(repository, revision=head))} - {*files}
        if options.format == "gguf" and (other_types := [name for name in earlier if name.endswith(".gguf")]):
            for file in api.get_paths_info(repository, other_types, expand=True, revision=head):
                if isinstance(file, RepoFile) and file.last_commit and file.last_commit.title == title:
                    earlier.discard(file.path)
        deletions = [CommitOperationDelete(name) for name in sorted(earlier)]
        additions = [CommitOperationAdd(name, options.export_dir / name) for name in files]
        # With `parent_commit`, the Hub refuses if another push has come between, whose files would otherwise stay.
        api.create_commit(repository, [*deletions, *additions], commit_message=title, parent_commit=head)
    return f"{api.endpoint}/{repository}"


def _fingerprint(weights: Path) -> str:
    """A hash of the trained weights in a run's or a checkpoint's folder."""
    files = sorted({*weights.glob("*.safetensors"), *weights.glob("*model*.bin")})
    return xxhash.xxh3_64_hexdigest("".join(map(digest, files)).encode())


@contextmanager
def _explaining_errors(code: str, **values: object) -> Iterator[None]:
    """Turn an error of the Hub or the network into the problem `code`, with the token hidden."""
    try:
        yield
    except (HfHubHTTPError, OfflineModeIsEnabled, httpx2.HTTPError, ConnectionError) as error:
        refused = isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404)
        reason = first_line(error).replace(get_token() or "\0", "…")
        error_type = UserError if refused else Failure
        raise error_type(Problem(code, FIELD, reason=reason, **values)) from None
