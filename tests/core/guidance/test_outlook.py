"""The plan beside Start agrees with the run that it is the plan of."""

from dataclasses import replace

import pytest

from core.config.check import check_options
from core.config.options import Options
from core.data.answer_kinds import Kind
from core.data.preview import preview
from core.data.sets.resolve import all_sets
from core.data.task import see_task
from core.guidance.duration import Basis, Duration
from core.guidance.outlook import DataSize, outlook
from core.hardware import Machine
from core.model.forecast import known_config
from core.model.memory import ModelShape
from core.model.stage_defaults import TrainingRows, with_stage_defaults
from core.problems import Problem
from core.runs import log
from core.runs.stored import stored_options, stored_values
from tests.driving import finished, train_here
from tests.tiny import SMOL, THINGS, make_encoder, write_jsonl
from webui.components.plan import duration_in_words

CPU = Machine(None, 16, 2)
DATA = DataSize(len(THINGS), [60] * len(THINGS))


@pytest.mark.parametrize(
    "values",
    [
        {"num_train_epochs": 0.7, "gradient_accumulation_steps": 3, "val_size": 0.2, "loraplus_lr_ratio": 4},
        {"stage": "classify", "val_size": 24, "max_minutes": 1e-6},  # Its stage has defaults of its own.
    ],
)
def test_steps_and_rate_are_those_that_training_takes(workspace, config, tmp_path, values):
    values = (
        config | values | {"dataset": str(write_jsonl(tmp_path / "things.jsonl", THINGS)), "eval_first_step": False}
    )
    if values.get("stage"):
        values["model_name_or_path"] = str(make_encoder(tmp_path / "bert"))
    plan = outlook(check_options(values), DATA, CPU)
    run = train_here(workspace, values)
    finished(run)
    used = stored_options(run)
    assert (plan.steps, plan.learning_rate) == (run.read_record().total_steps, used.learning_rate)
    assert (plan.options.finetuning_type, plan.options.num_train_epochs) == (
        used.finetuning_type,
        used.num_train_epochs,
    )


@pytest.mark.parametrize(
    ("rows", "values", "epochs"),
    [
        (TrainingRows(24, are_facts=True), {}, 10),
        (TrainingRows(3000, are_facts=True), {}, 6),
        (TrainingRows(24, Kind.LABELS), {}, 10),
        (TrainingRows(8, Kind.JSON), {}, 12),
        (TrainingRows(88, Kind.LABELS), {}, 3),
        (TrainingRows(24, Kind.LABELS), {"per_device_train_batch_size": 2}, 3),
        (TrainingRows(24), {}, 3),
        (TrainingRows(24, Kind.LABELS), {"stage": "grpo"}, 3),
        (TrainingRows(24, are_facts=True), {"num_train_epochs": 3}, 3),  # as a resumed run has it
    ],
)
def test_few_exact_answers_and_facts_get_more_epochs_and_free_text_does_not(rows, values, epochs):
    options = Options.partial(**values)
    assert with_stage_defaults(options, SMOL, rows).num_train_epochs == epochs
    assert with_stage_defaults(options, SMOL | {"hidden_size": 18}, rows).num_train_epochs == 3


@pytest.mark.parametrize("marks", [{}, {"model_made": "a teacher", "source_fact": "f{fact}"}])
def test_the_page_and_the_run_choose_the_same_length_for_small_data(workspace, config, tmp_path, monkeypatch, marks):
    monkeypatch.setattr("core.model.stage_defaults._TOY_PARAMETERS", 0)
    rows = [row | {key: mark.format(fact=at % 4) for key, mark in marks.items()} for at, row in enumerate(THINGS[:12])]
    rows = [row | {"prompt": f"{at}a {at}b {row['prompt']}"} for at, row in enumerate(rows)]
    values = config | {"dataset": str(write_jsonl(tmp_path / "few.jsonl", rows)), "per_device_train_batch_size": 3}
    options = check_options(values)
    plan = outlook(options, DataSize(12, [60], task=see_task(options)), CPU)
    run = train_here(workspace, values | {"max_minutes": 1e-6})
    used = stored_options(run)
    assert plan.steps == run.read_record().total_steps == (30 if marks else 32)
    assert plan.options.load_best_model_at_end == used.load_best_model_at_end == (False if marks else "auto")


def test_the_memory_counts_an_end_token_that_an_earlier_run_had_to_train(taught):
    options, record = check_options(stored_values(taught)), taught.read_record()
    warned = record.with_warnings(Problem("end_token_trained", token="</s>"))
    peaks = [outlook(options, DATA, CPU, [one]).memory.plan.peak_bytes for one in (record, warned)]
    shape = ModelShape.of(known_config(options))
    assert peaks[1] - peaks[0] == pytest.approx(12 * shape.vocabulary * shape.hidden, abs=1)


def test_a_classifiers_label_is_no_part_of_a_rows_size(config, tmp_path):
    file = write_jsonl(tmp_path / "things.jsonl", THINGS)
    options = check_options(config | {"stage": "classify", "dataset": str(file)})
    assert preview(all_sets(options)[0], options, rows=3).sizes == [len(row["prompt"]) for row in THINGS[:3]]


def test_the_time_comes_from_the_nearest_earlier_run_on_this_machine(taught):
    options, record = check_options(stored_values(taught)), taught.read_record()
    record = record.updated(summary=record.summary | {"train_seconds": 6000})
    assert log.latest(taught.trainer_log)["total_tokens"]

    measured = outlook(options, DATA, CPU, [record]).duration
    assert (measured.basis, measured.seconds) == (Basis.SAME_MODEL, pytest.approx(6000, rel=0.1))
    in_full = outlook(options.model_copy(update={"finetuning_type": "full"}), DATA, CPU, [record]).duration
    assert (in_full.basis, in_full.seconds) == (Basis.OTHER_MODELS, pytest.approx(9000, rel=0.1))
    assert outlook(options, DATA, CPU, [record.updated(host="elsewhere")]).duration.basis == Basis.HARDWARE
    on_gpu = options.model_copy(update={"use_cpu": False})
    assert outlook(on_gpu, DATA, replace(CPU, gpu="T4"), [record]).duration.basis == Basis.HARDWARE


@pytest.mark.parametrize(
    ("seconds", "basis", "words"),
    [
        (20, Basis.HARDWARE, "Under a minute"),
        (250, Basis.SAME_MODEL, "About 4 min"),
        (250, Basis.HARDWARE, "2 to 10 min"),
        (5400, Basis.SAME_MODEL, "About 90 min"),
        (20_000, Basis.OTHER_MODELS, "3 to 8 h"),
        (400_000, Basis.SAME_MODEL, "About 5 days"),
    ],
)
def test_the_time_is_said_as_roughly_as_it_is_known(seconds, basis, words):
    assert duration_in_words(Duration(seconds, basis)) == words
