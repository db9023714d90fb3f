"""What a job has written, as a download."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from starlette.responses import FileResponse, PlainTextResponse, Response, StreamingResponse
from zipstream import ZipStream

from core.config.access import Access
from core.export.files import Condition, condition_of, files_of, stamp
from core.predict.start import is_published
from core.problems import Problem
from core.runs.record import RunRecord
from core.suspects.results import SuspectsFolder


def streamed_file(chunks: Iterator[bytes], size: int, name: str, media_type: str) -> Response:
    """A download that is sent as it is made, and that the browser saves under `name`."""
    disposition = f"attachment; filename*=utf-8''{quote(name, safe='')}"
    headers = {"Content-Length": str(size), "Content-Disposition": disposition}
    return StreamingResponse(chunks, media_type=media_type, headers=headers)


def or_not_found(download: Response | Problem) -> Response:
    """The download; or a 404 that says in plain text why there is none."""
    return PlainTextResponse(download.cause, 404) if isinstance(download, Problem) else download


def download_problem(export: RunRecord, access: Access, thorough: bool = False) -> Problem | None:
    """Why the export's files cannot be downloaded, if they cannot."""
    files = files_of(export).values()
    if not files:
        return Problem("not_found", name=export.name)
    if not all(map(access.allows, files)):
        return Problem("export_out_of_reach", path=export.export_dir)
    condition = condition_of(export, thorough)
    if condition is Condition.INTACT:
        return None
    if condition is Condition.GONE:
        return Problem("export_gone", path=export.export_dir)
    return Problem("export_changed", path=export.export_dir)


def zipped(export: RunRecord, access: Access) -> Response | Problem:
    """The files that the export wrote as one zip file, made while it is sent; or the reason why not."""
    if problem := download_problem(export, access, thorough=True):
        return problem
    archive = ZipStream(sized=True)
    folder = Path(export.export_dir).name
    stamps = {}
    for name, file in files_of(export).items():
        archive.add_path(file, f"{folder}/{name}")
        stamps[file] = stamp(file)
    return streamed_file(_unless_changed(archive, stamps), len(archive), f"{folder}.zip", "application/zip")


def output_problem(prediction: RunRecord, access: Access, thorough: bool = False) -> Problem | None:
    """Why a prediction's output cannot be downloaded, if it cannot. Only a `thorough` look reads the file."""
    output = Path(prediction.output_file)
    if not prediction.summary:
        return Problem("not_found", name=output.name)
    if not access.allows(output):
        return Problem("export_out_of_reach", path=output)
    if not output.is_file() or (thorough and not is_published(prediction)):
        return Problem("predict_output_gone", path=output)
    return None


def predicted_file(prediction: RunRecord, access: Access) -> Response | Problem:
    """The file that the prediction wrote, or the reason why not."""
    output = Path(prediction.output_file)
    problem = output_problem(prediction, access, thorough=True)
    return problem or FileResponse(output, filename=output.name.encode(errors="replace").decode())


def suspects_file(search: RunRecord) -> Response | Problem:
    """The list of likely wrong labels, once the job has finished."""
    sheet = SuspectsFolder(search.path).sheet
    return FileResponse(sheet, filename=sheet.name) if search.summary else Problem("not_found", name=sheet.name)


def _unless_changed(archive: ZipStream, stamps: dict[Path, tuple[int, ...]]) -> Iterator[bytes]:
    """The archive's bytes. If a file changes meanwhile, its index is withheld, so that the download fails."""
    yield from archive.all_files()
    if all(stamp(file) == before for file, before in stamps.items()):
        yield from archive.footer()
