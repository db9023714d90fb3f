"""The HTTP API's routes that move runs between machines: pack, open and relocate."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from core.packs.contents import contents_of
from core.packs.opening import open_path
from core.packs.relocation import relocate
from core.packs.unpack import open_pack, staging_folder
from core.packs.write import stream_of
from core.problems import Problem, UserError
from core.runs.folder import RunFolder
from core.runs.workspace import slug
from webui.context import Context
from webui.downloads import streamed_file
from webui.server.uploads import save_body, upload_failure

Json = dict[str, Any]
_ZIP: Json = {"content": {"application/zip": {"schema": {"type": "string", "format": "binary"}}}}


def pack_routes(context: Context, find_run: Callable[[str], RunFolder]) -> APIRouter:
    router = APIRouter(tags=["Packs"])

    @router.get("/runs/{run}/pack/contents")
    def list_pack(run: str, with_data: bool = False, without_base: bool = False) -> Json:
        """What the run's pack would hold, and what it would lack."""
        return contents_of(find_run(run), context.access, with_data, without_base).as_json()

    @router.get("/runs/{run}/pack", response_class=Response, responses={200: _ZIP})
    def pack(run: str, with_data: bool = False, without_base: bool = False) -> Response:
        """The run, with all that it needs, as one zip file that is made while it is sent."""
        contents = contents_of(find_run(run), context.access, with_data, without_base)
        stream = stream_of(contents)
        return streamed_file(iter(stream), len(stream), f"{slug(contents.name)}.zip", "application/zip")

    @router.put("/packs/{name}", status_code=201, openapi_extra={"requestBody": _ZIP})
    async def upload_pack(name: str, request: Request, trust_remote_code: bool = False) -> Json:
        """Open the pack that the body holds, and answer with its run's record. The zip itself is not kept."""
        if not name.isprintable() or len(name.encode()) > 255:
            raise UserError(Problem("bad_path"))
        stack = ExitStack()
        try:
            received = await run_in_threadpool(stack.enter_context, staging_folder(context.workspace)) / "pack.zip"
            await save_body(request, received)
            arguments = (context.workspace, received, context.access, trust_remote_code)
            run = await run_in_threadpool(open_pack, *arguments, name=name)
        except OSError as error:
            raise upload_failure(error, context.workspace.runs_dir) from None
        finally:
            stack.close()
        return run.current_record().as_listed()

    @router.post("/packs", status_code=201)
    def open_on_server(path: Annotated[str, Body()], trust_remote_code: Annotated[bool, Body()] = False) -> Json:
        """Open a pack, a run's folder or LLaMA-Factory's output that is on the dashboard's machine."""
        run = open_path(context.workspace, path, context.access, trust_remote_code=trust_remote_code)
        return run.current_record().as_listed()

    @router.post("/relocations")
    def relocate_path(old: Annotated[str, Body()], new: Annotated[str, Body()]) -> Json:
        """Tell the runs and sweeps that name `old`, or something under it, that it is at `new`."""
        return {"names": relocate(context.workspace, old, new, context.access)}

    return router
