"""`tuneboard auto` on tiny models: its rows, its deadline, stopping and resuming, and its result."""

import csv
import json
import math
from unittest import mock

import pytest

import tuneboard
from core.model.classifier_settings import ClassifierSettings
from core.problems import UserError
from core.runs import log
from core.runs.stored import stored_options
from core.runs.workspace import Workspace
from core.sweeps import control
from core.sweeps.auto.status import AutoStatus
from core.sweeps.folder import find_sweep
from core.train.callbacks import deadline
from tests.core.sweeps.auto_runs import prompts_in, start, work_off
from tests.driving import ANYWHERE, evaluate_here, launching_here, until, work
from tests.tiny import ROWS, THINGS, make_encoder, make_tokenizer, write_jsonl
from webui.components.sweep import sweep_slots


def write_table(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("Message", "Team"), *((row["prompt"], row["response"]) for row in rows)])
    return str(path)


@pytest.fixture(scope="module")
def encoders(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoders")
    return [str(make_encoder(folder / "two-layers")), str(make_encoder(folder / "one-layer", num_hidden_layers=1))]


@pytest.fixture(scope="module")
def ended(encoders, tmp_path_factory):
    folder = tmp_path_factory.mktemp("auto")
    workspace = Workspace(folder / "workspace")
    data = write_table(folder / "things.csv", sorted(THINGS, key=lambda row: row["response"]))
    models = [*encoders, str(folder / "missing")]
    with launching_here():
        sweep = start(workspace, dataset=data, models=models, time_limit=60, max_steps=12, learning_rate=1e-3)
        return work_off(sweep, workspace)


def test_the_cheapest_goes_first_and_the_winner_is_trained_again_with_the_validation_rows(ended, encoders):
    assert ended.state == "finished"
    assert [trial.record.model for trial in ended.trials[:2]] == encoders[::-1]
    refit = ended.winner
    repeated = ended.trials[ended.plan_of(refit).refits - 1]
    assert refit.record.data["training"] == repeated.record.data["training"] + repeated.record.data["validation"] == 128
    assert ClassifierSettings.read(refit.run.path).calibration == ClassifierSettings.read(repeated.run.path).calibration
    assert {stored_options(trial.run).learning_rate for trial in ended.trials} == {1e-3}
    assert [reason["code"] for _, reason in ended.skipped] == ["model_folder_missing"]


def test_no_trial_has_seen_the_test_rows_and_all_were_ranked_on_the_same_rows(ended):
    tested = prompts_in(ended.winner.run.test_rows)
    first, second = (prompts_in(trial.run.held_out_rows) for trial in ended.trials[:2])
    assert first == second
    assert (len(tested), len(first), tested & first) == (32, 20, set())
    for trial in ended.trials:
        trained = {row for event in log.read_all(trial.run.trained_rows) for _, row, _ in event["rows"]}
        assert trained.isdisjoint(json.loads(line)["row"] for line in trial.run.test_rows.read_text().splitlines())


def test_the_reported_score_is_what_evaluate_gives_by_default(ended):
    listed = ended.as_json()
    assert listed["winner"] == ended.winner.record.id
    assert {"commonest", "tfidf"} <= listed["baselines"].keys()
    workspace = Workspace.of(ended.winner.record)
    summary = evaluate_here(workspace, workspace.find(listed["winner"])).read_record().summary
    assert (summary["rows"], summary["selection_rows"], summary["seen_rows"]) == (32, 0, 0)
    score = summary["measures"]["accuracy"][summary["models"][-1]]
    assert score == {key: listed["test"][key] for key in ("value", "low", "high")}


def test_the_terminal_and_the_page_say_when_a_baseline_is_not_beaten(ended, capsys):
    assert ended.as_json()["baselines"]["tfidf"]["accuracy"]["value"] == 1
    assert tuneboard.main(["auto", ended.record.name, "--workspace", ended.record.workspace]) == 0
    for shown in (capsys.readouterr().out, "".join(sweep_slots(ended, []))):
        assert all(words in shown for words in ("one-layer", "two-layers", "missing", "tf-idf"))
        assert "is better than" not in shown


def test_a_late_trial_shortens_its_schedule_and_a_stopped_one_is_usable_and_resumes(encoders, tmp_path, workspace):
    """Each step takes a second by the trial's clock."""
    now = mock.Mock(wraps=deadline.time)
    now.time.side_effect = now.monotonic.side_effect = lambda: began + len(steps)
    began, steps = deadline.time.time(), []
    on_step_end = deadline.DeadlineCallback.on_step_end
    values = {"dataset": write_table(tmp_path / "things.csv", THINGS), "model_name_or_path": encoders[1]}
    with (
        launching_here(),
        mock.patch.object(deadline, "time", now),
        mock.patch.object(
            deadline.DeadlineCallback, "on_step_end", lambda *a, **k: (steps.append(1), on_step_end(*a, **k))[1]
        ),
        mock.patch.object(AutoStatus, "spent", property(lambda status: len(steps))),
    ):
        sweep = start(workspace, **values, time_limit=0.75, max_steps=1000)
        [trial] = sweep.status().trials
        work(trial.run, stop_when=lambda job: len(steps) >= 8)
        sweep.write(sweep.status().paused())
        stopped = sweep.status()
        assert (stopped.state, stopped.winner.number) == ("aborted", 1)
        assert evaluate_here(workspace, trial.run).read_record().summary["rows"] == 32

        control.resume(sweep, workspace, ANYWHERE)
        status = work_off(sweep, workspace)
    rates = [event["learning_rate"] for event in log.read_all(trial.run.trainer_log) if "learning_rate" in event]
    assert (status.state, len(status.trials), status.winner.record.summary["steps"]) == ("finished", 1, len(rates))
    assert 20 < len(rates) < 45
    assert rates[-1] < 0.1 * max(rates)
    assert max(rates) > 0.9 * stored_options(trial.run).learning_rate


def test_free_text_is_ranked_by_bytes_and_a_test_split_is_kept_for_the_test(model, tmp_path, workspace):
    folder = tmp_path / "data"
    folder.mkdir()
    rows = [row | {"response": f"Box {n} has a colour that is hard to put in words"} for n, row in enumerate(ROWS)]
    write_jsonl(folder / "train.jsonl", rows[:40])
    write_jsonl(folder / "test.jsonl", rows[38:])
    with launching_here():
        sweep = start(workspace, dataset=str(folder), model_name_or_path=str(model), max_steps=2, eval_samples=0)
        work(sweep.status().trials[0].run)
        [trial] = sweep.status().trials
    assert prompts_in(trial.run.test_rows) == {row["prompt"] for row in rows[38:]}
    assert (trial.record.data["training"], trial.record.data["validation"]) == (30, 8)
    answers = [row["response"] for row in rows if row["prompt"] in prompts_in(trial.run.held_out_rows)]
    tokens = sum(len(make_tokenizer().encode(answer)) + 1 for answer in answers)  # with the answer's end
    bits = trial.record.summary["eval_loss"] * tokens / math.log(2)
    assert trial.score == pytest.approx(bits / len("".join(answers)), rel=1e-3)


def test_it_runs_to_its_end_by_itself_and_its_winner_outlives_it(encoders, tmp_path, workspace):
    """With real processes. Nothing but its own launchers moves it on."""
    files = {"data": THINGS[:100], "eval_dataset": THINGS[100:120], "test_dataset": THINGS[120:]}
    files = {key: write_table(tmp_path / f"{number}.csv", rows) for number, (key, rows) in enumerate(files.items())}
    options = {"max_steps": 3, "learning_rate": 1e-3, "use_cpu": True, "plot_loss": False}
    started = tuneboard.auto(**files, model_name_or_path=encoders[1], detach=True, **options)
    sweep = find_sweep(workspace, started["id"])
    until(lambda: not sweep.status().is_live, seconds=400)

    result = tuneboard.auto(started["name"])
    assert (result["state"], result["count"], result["test"]["rows"]) == ("finished", 1, 40)
    assert result["rows"] == {"train": 100, "validation": 20, "test": 40}
    tuneboard.delete(started["name"])
    assert [run.record["id"] for run in tuneboard.runs()] == [result["winner"]]


def call(n):
    calls = [{"function": {"name": "f", "arguments": {"n": n}}}]
    return {"messages": [{"role": "user", "content": f"Find {n}"}, {"role": "assistant", "tool_calls": calls}]}


@pytest.mark.parametrize(
    ("row", "stage", "measure"),
    [
        (lambda n: {"text": f"Box {n} is here", "slots": {"n": n}}, "sft", "eval_field_f1"),
        (call, "sft", "eval_call_f1"),
        (lambda n: {"text": f"Box {n} is here", "tags": ["a", "b", "c"][n % 3 :]}, "classify", "eval_micro_f1"),
        (lambda n: {"prompt": f"Box {n}?", "chosen": "Yes", "rejected": "No"}, "dpo", "eval_accuracy"),
    ],
)
def test_a_trial_is_scored_by_its_tasks_own_measure(model, tmp_path, workspace, row, stage, measure):
    data = write_jsonl(tmp_path / "data.jsonl", map(row, range(24)))
    with launching_here():
        sweep = start(workspace, dataset=str(data), model_name_or_path=str(model), max_steps=1, val_size=2)
        work(sweep.status().trials[0].run)
    [trial] = sweep.status().trials
    assert (trial.state, trial.record.stage, trial.metric) == ("finished", stage, measure)
    assert 0 <= trial.score <= 1


def test_a_trial_that_is_late_to_start_fails_with_its_reason(ended):
    job = mock.Mock(rank=0)
    job.run.read_record.return_value = ended.winner.record.updated(state="running", phase="downloading", pace=None)
    with mock.patch.object(deadline.threading, "Timer") as timer:
        deadline.watch_startup(job, deadline.TimedTrial(ended.setup, 0, is_needed=True, repeats=None))
        timer.assert_not_called()
        deadline.watch_startup(job, deadline.TimedTrial(ended.setup, 0, is_needed=False, repeats=None))
    timer.call_args.args[1]()
    assert job.exit.call_args.args[0].error["code"] == "trial_out_of_time"


def test_a_sweep_of_classifiers_ranks_by_the_tasks_measure(encoders, tmp_path, workspace):
    tagged = [row | {"response": row["response"] + "; small" * (n % 3 == 0)} for n, row in enumerate(THINGS)]
    for name, rows, measure in (("one.csv", THINGS, "eval_accuracy"), ("several.csv", tagged, "eval_micro_f1")):
        config = {"dataset": write_table(tmp_path / name, rows), "model_name_or_path": encoders[1], "stage": "classify"}
        with launching_here(held=False):
            sweep = control.start_sweep(workspace, config | {"sweep": {"seed": ["1"]}, "use_cpu": True}, ANYWHERE)
        assert sweep.read_record().measure == measure
        assert stored_options(sweep.status().trials[0].run).columns == {"prompt": "Message", "response": "Team"}


@pytest.mark.parametrize(
    ("values", "code"),
    [
        ({"time_limt": 5}, "unknown_key_near"),
        ({"time_limit": 0}, "bad_value"),
        ({"sweep": {"seed": ["1", "2"]}}, "not_with_auto"),
        ({"max_samples": 10}, "auto_needs_rows"),
        ({"val_size": 0}, "sweep_needs_validation"),
        ({"test_size": 500}, "auto_needs_test"),
        ({"test_dataset": "SAME"}, "test_is_training_data"),
    ],
)
def test_refusals_leave_nothing_behind(encoders, tmp_path, values, code):
    workspace = Workspace(tmp_path / "workspace")
    data = write_table(tmp_path / "things.csv", THINGS)
    values = {key: data if value == "SAME" else value for key, value in values.items()}
    with pytest.raises(UserError) as raised:
        start(workspace, dataset=data, models=encoders, **values)
    assert raised.value.problems[0].code == code
    assert not workspace.sweeps_dir.exists()
