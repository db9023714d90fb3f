"""The export job: write the files into a staging folder, reload and verify them, and only then move them into place."""

from contextlib import suppress
from pathlib import Path

from transformers.utils import logging

from core.config.check import validated
from core.config.job_options import ExportOptions
from core.config.yaml_text import read_config
from core.export import hub
from core.export.card import write_card
from core.export.context import ExportContext
from core.export.files import describe_files
from core.files import sync_file
from core.launch.job import Job
from core.lazy import Lazy
from core.model.source import read_model_config
from core.problems import Problem, UserError
from core.runs.model_ref import ModelRef
from core.runs.workspace import Workspace

# Each writes and verifies its files in the context's `staging`, and fills in its `summary`.
_EXPORTERS = {
    "merged": Lazy(".export.merged:export"),
    "adapter": Lazy(".export.adapter:export"),
    "gguf": Lazy(".export.gguf.exporter:export"),
    "onnx": Lazy(".export.classifier.onnx_graph:export"),
}
_CLASSIFIER_EXPORTERS = _EXPORTERS | {"merged": Lazy(".export.classifier.merged:export")}


def run(job: Job) -> None:
    logging.disable_progress_bar()
    options = validated(ExportOptions, read_config(job.run.config))
    context = ExportContext(job, ModelRef.of_job(job.run), options, Path(job.run.read_record().staging))
    repository = hub.create_repository(options) if options.export_hub_model_id else None
    if context.model_ref.options.trust_remote_code:
        context.summary["needs_remote_code"] = "auto_map" in read_model_config(context.model_ref.options)
    audience = Workspace.of(job.run.read_record()).audience
    if context.staging.parent == options.export_dir:
        audience.make(options.export_dir)
    audience.make(context.staging)
    exporters = _CLASSIFIER_EXPORTERS if context.model_ref.is_classifier else _EXPORTERS
    exporters[options.format](context)
    write_card(context)
    summary = context.summary | describe_files(context.staging)
    job.defer_stop()
    _publish(context.staging, options.export_dir)
    job.run.update(summary=summary)
    if repository:
        job.allow_stop()
        context.phase("pushing")
        job.run.update(pushed_to=hub.push(repository, options, summary["files"], context.model_ref.weights_folder()))


def _publish(staging: Path, target: Path) -> None:
    """Move the files from the staging folder to the target."""
    usual_mode = (staging / "README.md").stat().st_mode  # safetensors lets only the owner read, whatever the umask.
    for file in sorted(path for path in staging.rglob("*") if path.is_file()):
        with suppress(OSError):  # Some file systems, such as FAT, have no modes.
            file.chmod(usual_mode)
        sync_file(file)
    if target.exists() and any(path != staging for path in target.iterdir()):
        raise UserError(Problem("folder_in_use", "export_dir", path=target))
    if staging.parent == target:
        for path in sorted(staging.iterdir(), key=lambda path: path.name in ("config.json", "adapter_config.json")):
            path.rename(target / path.name)  # Nothing loads without its config, so that comes last.
    else:
        staging.rename(target)
