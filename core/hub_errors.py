"""Say why the Hugging Face Hub did not give a model or a dataset, and what to do about it."""

import re
from typing import Any, Literal

from core.diagnosis import causes, first_line
from core.problems import Failure, Problem, UserError

RepoType = Literal["model", "dataset"]
# The Hub tells these apart only in the words of its `X-Error-Message`.
_TOKEN_LACKS_PERMISSION = re.compile(r"fine-grained|access to public gated", re.IGNORECASE)
_TOKEN_REFUSED = re.compile(r"invalid credentials|invalid.* token|token.* (expired|revoked|invalid)", re.IGNORECASE)
_MAX_REASON = 300


def explain_hub_error(error: BaseException, name: str, field: str, repo_type: RepoType) -> Failure | None:
    """The failure to report, or None if neither the Hub nor the network is among the error's causes.

    The client reports a 403, a 429 and a 5xx as a file missing from the cache, so the response is sought in the causes.
    """
    import httpx2
    from huggingface_hub import errors

    chain = list(causes(error))
    if refusal := next((cause for cause in chain if isinstance(cause, errors.HfHubHTTPError)), None):
        return _explain_response(refusal, name, field, repo_type)
    if any(isinstance(cause, errors.OfflineModeIsEnabled) for cause in chain):
        return offline(name, field, repo_type)
    network = (httpx2.HTTPError, ConnectionError, TimeoutError, errors.FileMetadataError, errors.XetDownloadError)
    if lost := [cause for cause in chain if isinstance(cause, network)]:
        return unreachable(lost[-1], name, field)
    return None


def not_found(name: str, field: str, repo_type: RepoType) -> Failure:
    if repo_type == "model":
        return UserError(Problem("model_unknown", field, model=name))
    return UserError(Problem("hub_set_unknown", field, name=name))


def offline(name: str, field: str, repo_type: RepoType) -> Failure:
    if repo_type == "model":
        return UserError(Problem("model_offline", field, model=name))
    return UserError(Problem("hub_set_offline", field, name=name))


def gated(name: str, field: str, repo_type: RepoType, is_logged_in: bool, sent_token: bool) -> Failure:
    """The failure for a gated repository.

    The Hub takes a request with a token that it does not know for one without a login.
    """
    if is_logged_in:
        return UserError(Problem("hub_access_not_granted", field, name=name, url=_page(name, repo_type)))
    if sent_token:
        return UserError(Problem("hub_token_invalid", field, name=name))
    if repo_type == "model":
        return UserError(Problem("model_gated", field, model=name))
    return UserError(Problem("hub_set_gated", field, name=name, url=_page(name, repo_type)))


def unreachable(error: BaseException, name: str, field: str) -> Failure:
    reason = without_secrets(first_line(error) or type(error).__name__)
    return Failure(Problem("hub_unreachable", field, model=name, reason=reason))


def without_secrets(words: str) -> str:
    """Another's words, without our token or the password of a URL."""
    from huggingface_hub import get_token

    return re.sub(r"(?<=://)[^/\s]*@|\bhf_\w{20,}", "…", words.replace(get_token() or "\0", "…"))


def _explain_response(error: Any, name: str, field: str, repo_type: RepoType) -> Failure:
    from huggingface_hub import errors

    status = error.response.status_code
    message = error.server_message or ""
    reason = without_secrets(" ".join(f"{status} {message or error.response.reason_phrase}".split()))[:_MAX_REASON]
    sent_token = "authorization" in error.response.request.headers
    if status == 403 and _TOKEN_LACKS_PERMISSION.search(message):
        return UserError(Problem("hub_token_lacks_permission", field, name=name, url=_page(name, repo_type)))
    if status == 401 and sent_token and _TOKEN_REFUSED.search(message):
        return UserError(Problem("hub_token_invalid", field, name=name))
    if isinstance(error, errors.GatedRepoError):
        return gated(name, field, repo_type, is_logged_in=status == 403, sent_token=sent_token)
    if isinstance(error, errors.DisabledRepoError | errors.EgressLimitError) or status in (403, 451):
        return UserError(Problem("hub_forbidden", field, name=name, reason=reason, url=_page(name, repo_type)))
    if status in (401, 404):
        return not_found(name, field, repo_type)
    if status == 429:
        return Failure(Problem("hub_rate_limited", field, name=name))
    if status >= 500:
        return Failure(Problem("hub_down", field, name=name, reason=reason))
    return Failure(Problem("hub_unreachable", field, model=name, reason=reason))


def _page(name: str, repo_type: RepoType) -> str:
    """The repository's page. Terms are accepted on the Hub itself, also by those who download through a mirror."""
    return f"https://huggingface.co/{'datasets/' if repo_type == 'dataset' else ''}{name}"
