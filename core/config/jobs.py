"""One record for each kind of job. Its command, its HTTP route and its Python function derive from the record."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from core.config.declaration import OptionSet
from core.config.doctor_options import DoctorOptions
from core.config.job_options import EvaluateOptions, ExportOptions, PredictOptions
from core.config.options import Options
from core.config.suspect_options import SuspectOptions
from core.config.synthesize_options import SynthesizeOptions
from core.lazy import Lazy
from core.locale import text, translated


class NeedsModel(Enum):
    """Whether a job works on a model that exists already. Such a job's options include `checkpoint`."""

    NO = auto()
    RUN = auto()  # a run's result, or one of its checkpoints
    RUN_OR_MODEL = auto()  # that, or a model without a run


@dataclass(frozen=True)
class Argument:
    """An option with a place of its own on the command line: a flag such as `--to`, or a positional word.

    If the option is required, the Python function takes it by position too.
    """

    name: str
    option: str
    help: str
    metavar: str | None = None


@dataclass(frozen=True, kw_only=True)
class Command:
    """`tuneboard NAME [RUN] [CONFIG] [arguments] [key=value …] [--detach] [--json]`."""

    help: str
    arguments: tuple[Argument, ...] = ()
    takes_config: bool = False  # Its options may come from a YAML file.
    # A YAML file may take the place of RUN: (workspace, config, access) -> the `ModelRef` and the options' values.
    model_from_config: Lazy | None = None


@dataclass(frozen=True)
class Route:
    """`POST /api/v1/<path>`; for a job on a model, `POST /api/v1/runs/{run}/<path>`."""

    path: str
    description: str
    # (values, workspace, access) -> where to write, if the request does not say. Otherwise that is a new folder.
    suggest_output: Lazy | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class JobKind:
    name: str
    options: type[OptionSet] = OptionSet
    needs_model: NeedsModel = NeedsModel.NO
    trains: bool = False  # It saves checkpoints, and its result is a model.
    waits_for_gpu: bool = True  # Otherwise it does without one while they are all taken.
    folder: str = "jobs"  # where in the workspace, or in its run, such jobs are kept

    # Its life
    start: Lazy = Lazy(".scheduler.jobs:start_plain_job")  # (JobRequest) -> its folder, queued; refuses what it can
    entry_point: Lazy | None = None  # (Job) -> None, in the worker
    resume: Lazy | None = None  # (RunFolder, JobRequest) -> None. `.scheduler.control:requeue` runs it once more.
    resume_options: tuple[str, ...] = ()  # those that a resume may change; they come as the request's values
    clean_up: Lazy | None = None  # (RunFolder) -> None, once its workers are gone, however they ended
    queue_more: Lazy | None = None  # (Workspace) -> None, whenever the queue moves, for a job that is made of others

    # What it tells the user
    phases: Mapping[str, str] = field(default_factory=dict)  # its own, in English; a locale has them under `phases`
    progress_is_overall: bool = False  # `Job.phase` counts the whole job, not each phase by itself.
    started_message: str = "The job is in {path}"
    print_start: Lazy | None = None  # (RunRecord) -> None, after that message
    print_summary: Lazy = Lazy(".terminal.summaries:print_plain_summary")  # (RunFolder, RunRecord) -> None

    # Its front ends. One that is left out here is written by hand, or does not exist.
    command: Command | None = None
    route: Route | None = None
    function: str | None = None  # the docstring of `tuneboard.<name>`, which waits and returns the summary

    def phase_label(self, phase: str) -> str:
        key = f"phases.{phase}"
        return translated(key, self.phases[phase]) if phase in self.phases else text(key)


TRAIN = JobKind(
    name="train",
    options=Options,
    trains=True,
    folder="runs",
    start=Lazy(".scheduler.start:start_requested_training"),
    entry_point=Lazy(".train.job:run"),
    resume=Lazy(".scheduler.control:resume_training"),
    started_message="Run {name} is in {path}",
    print_summary=Lazy(".terminal.summaries:print_training_summary"),
    command=Command(help="Train from a YAML config. Ctrl-C saves and stops; a second Ctrl-C kills.", takes_config=True),
    route=Route("runs", "Put a run in the queue, and answer with its record."),
)
# Stored as `train`, with `sagemaker: true`.
TRAIN_ON_SAGEMAKER = replace(
    TRAIN,
    entry_point=Lazy(".sagemaker.job:run"),
    resume=Lazy(".sagemaker.control:resume"),
    clean_up=Lazy(".sagemaker.control:stop_open_job"),
)
# A secondary node's part of a run. Its workers train that run.
MACHINE = JobKind(
    name="machine",
    started_message="This machine joins the run. Its part is in {path}",
    print_summary=Lazy(".terminal.summaries:print_machine_summary"),
)
SWEEP = JobKind(
    name="sweep",
    options=Options,
    folder="sweeps",
    start=Lazy(".sweeps.control:start_requested_sweep"),
    queue_more=Lazy(".sweeps.trials:queue_trials"),
)
# Stored as `sweep`, with `auto`. It takes the options of `AutoOptions` too.
AUTO_SWEEP = replace(SWEEP, start=Lazy(".sweeps.auto.start:start_auto"))
CHECK = JobKind(
    name="check",
    options=Options,
    folder="checks",
    start=Lazy(".check.start:start_requested_check"),
    entry_point=Lazy(".check.job:run"),
)
EVALUATE = JobKind(
    name="evaluate",
    options=EvaluateOptions,
    needs_model=NeedsModel.RUN_OR_MODEL,
    start=Lazy(".evaluate.start:start_evaluation"),
    entry_point=Lazy(".evaluate.job:run"),
    phases={
        "answering_base": "Asking the base model",
        "answering_tuned": "Asking the tuned model",
        "answering_model": "Asking the model",
        "answering_against": "Asking the other model",
        "answering_commonest": "Finding the commonest answer",
        "answering_tfidf": "Training the tf-idf baseline",
        "answering_few_shot": "Asking the base model with examples",
        "answering_embeddings": "Embedding with the base model",
        "scoring": "Scoring",
        "checking_judge": "Checking the judge",
        "judging": "Asking the judge",
    },
    progress_is_overall=True,
    started_message="The evaluation's job is in {path}",
    print_summary=Lazy(".terminal.evaluation:print_evaluation_summary"),
    command=Command(help="Compare a run with its base and baselines, or with another run; or score a model alone."),
    route=Route(
        "evaluations", "Start a comparison with the base. The job's `summary` will hold the scores and the verdict."
    ),
    function="Compare a run with its base, in a process of its own. Returns the scores and the verdict.",
)
PREDICT = JobKind(
    name="predict",
    options=PredictOptions,
    needs_model=NeedsModel.RUN,
    start=Lazy(".predict.start:start_prediction"),
    entry_point=Lazy(".predict.job:run"),
    resume=Lazy(".predict.start:resume_prediction"),
    clean_up=Lazy(".predict.start:remove_draft"),
    phases={"reading_file": "Reading the file", "predicting": "Predicting", "writing_file": "Writing the file"},
    started_message="The prediction's job is in {path}",
    print_summary=Lazy(".terminal.predict:print_summary"),
    command=Command(
        help="Answer each row of a file, and write the same file with prediction and confidence added.",
        arguments=(
            Argument("file", "file", "the rows to answer, in any format that training reads", "FILE"),
            Argument("--to", "output_file", "a new file: .csv, .tsv, .jsonl, .json, .xlsx or .parquet", "OUT"),
        ),
    ),
    route=Route(
        "predictions",
        "Start answering each row of `file`. Without `output_file`, that is a new file in the workspace.",
        Lazy(".predict.target:suggest_output"),
    ),
    function="Write `file` to `to` with each row's prediction, in a process of its own. Returns the counts.",
)
SYNTHESIZE = JobKind(
    name="synthesize",
    options=SynthesizeOptions,
    start=Lazy(".synthesize.start:start_synthesis"),
    entry_point=Lazy(".synthesize.job:run"),
    resume=Lazy(".synthesize.start:resume_synthesis"),
    resume_options=("max_teacher_tokens", "min_usable_share", "max_concurrency", "request_timeout"),
    clean_up=Lazy(".predict.start:remove_draft"),
    phases={"reading_data": "Reading the data", "synthesizing": "Making rows", "writing_rows": "Writing the rows"},
    print_start=Lazy(".terminal.synthesize:print_start"),
    print_summary=Lazy(".terminal.synthesize:print_summary"),
    command=Command(
        help="Make training data with a teacher model: answers, questions on documents, more rows, or pairs for DPO.",
        arguments=(Argument("--to", "output_file", "a new .jsonl file", "OUT"),),
        takes_config=True,
    ),
    route=Route("syntheses", "Start making data. The job's `summary` will hold the counts and the first rows."),
    function="Make training data with a teacher, in a process of its own. Returns the counts and the first rows.",
)
SUSPECTS = JobKind(
    name="suspects",
    options=SuspectOptions,
    waits_for_gpu=False,
    start=Lazy(".suspects.start:start_suspects"),
    entry_point=Lazy(".suspects.job:run"),
    phases={
        "reading_labels": "Reading the labels",
        "embedding": "Embedding the texts",
        "cross_validating": "Cross-validating",
        "writing_suspects": "Writing the list",
    },
    print_summary=Lazy(".terminal.suspects:print_summary"),
    command=Command(
        help="List the rows whose labels are likely wrong, each with a suggestion. CONFIG may be the data file.",
        arguments=(Argument("--to", "output_file", "a new .csv file for the list", "OUT"),),
        takes_config=True,
    ),
    route=Route("suspects", "Start looking for wrong labels in a config's data. The job's `summary` will count them."),
    function="List the likely wrong labels of `dataset`, in a process of its own. Returns the counts and the `file`.",
)
EXPORT = JobKind(
    name="export",
    options=ExportOptions,
    needs_model=NeedsModel.RUN,
    waits_for_gpu=False,
    start=Lazy(".export.start:start_export"),
    entry_point=Lazy(".export.job:run"),
    clean_up=Lazy(".export.start:remove_staging"),
    phases={
        "measuring": "Recording the trained model's logits",
        "writing": "Writing the files",
        "reloading": "Reloading from disk",
        "verifying": "Comparing logits",
        "quantizing": "Quantizing",
        "asking_llama": "Asking llama.cpp",
        "pushing": "Pushing to the Hub",
    },
    progress_is_overall=True,
    started_message="The export's job is in {path}",
    print_summary=Lazy(".terminal.summaries:print_export_summary"),
    command=Command(
        help="Write a run's model merged, as an adapter, as GGUF or as ONNX, and verify it. Takes an export YAML too.",
        arguments=(
            Argument("--to", "export_dir", "a new or empty folder", "DIR"),
            Argument("--format", "format", "what to write (default: merged)"),
        ),
        model_from_config=Lazy(".runs.lookup:find_export"),
    ),
    route=Route("exports", "Start an export. Without `export_dir`, it goes to a new folder in the workspace."),
    function="Write and verify a run's model, in a process of its own. Returns what the verification found.",
)
DOCTOR = JobKind(
    name="doctor",
    options=DoctorOptions,
    start=Lazy(".doctor.start:start_doctor"),
    entry_point=Lazy(".doctor.job:run"),
    clean_up=Lazy(".doctor.start:clean_up"),
    phases={"examining": "Checking this machine"},
    progress_is_overall=True,
    print_summary=Lazy(".terminal.doctor:print_summary"),
    command=Command(help="Prove that this machine trains, generates and exports rightly. It downloads nothing."),
    route=Route("doctor", "Start proving this machine. The job's `summary` will hold the checks and the report."),
    function="Prove this machine. Returns what `tuneboard doctor --json` prints; its `ok` says whether all held.",
)

JOBS = {
    kind.name: kind for kind in (TRAIN, MACHINE, SWEEP, CHECK, EVALUATE, PREDICT, SYNTHESIZE, SUSPECTS, EXPORT, DOCTOR)
}
