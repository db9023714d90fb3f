"""Resolve a run's options, and record what was chosen."""

from dataclasses import dataclass
from importlib.metadata import version

from core import __version__
from core.config.check import check_draft
from core.config.options import Options
from core.config.yaml_text import dump_config, read_config
from core.files import digest, replace_file
from core.launch.job import Job
from core.model.memory import MemoryPlan
from core.model.rope import context_limit
from core.train.precision import store_precision
from core.train.prepare import PreparedRun
from core.train.resolve import Resolver, Workload

_LIBRARIES = ("torch", "transformers", "trl", "peft", "accelerate", "datasets")


@dataclass(frozen=True)
class RunPlan:
    options: Options  # with no `auto` left
    steps: int
    workload: Workload
    memory: MemoryPlan


def plan_run(
    job: Job, resolver: Resolver, prepared: PreparedRun, workload: Workload, is_timed: bool = False
) -> RunPlan:
    """Replace each `auto` that is left after the precision, and write the choices to the run folder."""
    data, device = prepared.inputs.data, prepared.device
    resolver.resolve_data(data)
    resolver.resolve_stage(data, context_limit(prepared.inputs.config))
    resolver.resolve_learning_rate(workload)
    memory = resolver.resolve_memory(workload, device)
    if is_timed:
        resolver.resolve_sparingly(workload)
    steps = resolver.resolve_schedule(workload)
    # Only the user's own config tells an explicit `false` from what `auto` has become.
    resolver.resolve_result(may_keep_best=check_draft(read_config(job.run.config)).keep_best_checkpoint is not False)
    resolver.resolve_compile(workload, device, steps)
    resolver.resolve_graphs(device, steps)
    options = resolver.options

    run = job.run
    if job.is_main and not run.resolved.exists():
        replace_file(run.resolved, dump_config(options.model_dump(mode="json")).encode())
        run.update(settings=run.read_record().settings | {run.resolved.name: digest(run.resolved)})
    elif job.is_main and resolver.has_left_float16:
        store_precision(job, options)
    versions = {"tuneboard": __version__} | {library: version(library) for library in _LIBRARIES}
    choices = run.read_record().auto | resolver.choices
    run.update(auto=choices, total_steps=steps, versions=versions, hardware=device.describe())
    job.warn(*resolver.warnings)
    job.log_message("plan", steps=steps, device=device.kind, dtype=options.dtype, rate=options.learning_rate)
    return RunPlan(options, steps, workload, memory)
