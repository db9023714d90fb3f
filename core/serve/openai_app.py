"""What the servers of all kinds of model share: the key, `/v1/models`, and errors in OpenAI's form."""

import json
import secrets
import time
from collections.abc import Collection
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Header, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from core.diagnosis import diagnose
from core.locale import text
from core.problems import Failure, UserError

END_OF_STREAM = "data: [DONE]\n\n"
_ERROR_TYPES = {429: "rate_limit_error", 500: "server_error"}


def create_app(names: Collection[str], key: str | None) -> FastAPI:
    """An application that lists these models. The caller adds the routes that use them."""
    started_at = int(time.time())

    def authorize(authorization: Annotated[str, Header()] = "") -> None:
        if key and not secrets.compare_digest(authorization.encode(), f"Bearer {key}".encode()):
            raise HTTPException(401, text("api.bad_key"))

    app = FastAPI(openapi_url=None, dependencies=[Depends(authorize)])
    for error_type in (HTTPException, RequestValidationError, Failure, Exception):
        app.add_exception_handler(error_type, _error_response)

    @app.get("/v1/models/{name:path}")
    def model(name: str) -> dict[str, Any]:
        require_model(name, names)
        return {"id": name, "object": "model", "created": started_at, "owned_by": "tuneboard"}

    @app.get("/v1/models")
    def models() -> dict[str, Any]:
        return {"object": "list", "data": [model(name) for name in names]}

    return app


def _error_response(request: Request, error: Exception) -> JSONResponse:
    content, status = error_and_status(error)
    if status == 500:  # uvicorn drops the connection after an unexpected error. Untold, the client would use it again.
        return JSONResponse(content, status, {"Connection": "close"})
    return JSONResponse(content, status, error.headers if isinstance(error, HTTPException) else None)


def require_model(name: str, names: Collection[str]) -> None:
    if name not in names:
        raise HTTPException(404, text("api.no_model", model=name, models=", ".join(names)))


def new_envelope(id_prefix: str, model: str) -> dict[str, Any]:
    """The fields that a response, and each chunk of it, begins with."""
    return {"id": f"{id_prefix}-{secrets.token_hex(12)}", "created": int(time.time()), "model": model}


def server_sent_event(content: dict[str, Any]) -> str:
    return f"data: {json.dumps(content)}\n\n"


def error_and_status(error: Exception) -> tuple[dict[str, Any], int]:
    """An error's body in OpenAI's form, and its HTTP status."""
    param: object = None
    if isinstance(error, HTTPException):
        status = error.status_code
        message = error.detail
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        param = first["loc"][1] if len(first["loc"]) > 1 else None
        status = 400
        message = f"{param or 'body'}: {first['msg']}"
    else:
        failure = diagnose(error)
        param = failure.problems[0].field
        status = 400 if isinstance(failure, UserError) else 500
        message = str(failure)
    error_type = _ERROR_TYPES.get(status, "invalid_request_error")
    return {"error": {"message": message, "type": error_type, "param": param, "code": None}}, status
