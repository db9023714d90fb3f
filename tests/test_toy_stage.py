"""A stage and a model family are one record each: training, evaluation, export and the page follow from those."""

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from starlette.testclient import TestClient
from transformers import AutoModel, AutoTokenizer

from core.config.access import Access
from core.config.families import FAMILIES
from core.config.stages import STAGES
from core.evaluate.predictions import Predictions
from core.hardware import Machine
from core.inference.loading import load_generators
from core.problems import UserError
from core.runs.checkpoints import complete_checkpoints
from core.runs.model_ref import ModelRef
from core.runs.workspace import Workspace
from core.scheduler.review import review_config
from core.serve.users import Users
from tests.driving import ANYWHERE, curve, evaluate_here, export_here, export_of, finished, resume_here, train_here
from tests.tiny import COLOURS, THINGS, write_jsonl
from tests.toy_stage import BERT, HEAD_FILE, LABELS, make_bert
from webui.context import Context
from webui.server.app import create_app

STEPS = 80
LEARNING_RATES = {"lora": 1e-2, "full": 3e-3}


@pytest.fixture(scope="module", autouse=True)
def registered():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(STAGES, LABELS.name, LABELS)
        patch.setitem(FAMILIES, BERT.name, BERT)
        yield


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labels")
    return {
        "stage": "labels",
        "model_name_or_path": str(make_bert(folder / "bert", [row["prompt"] for row in THINGS])),
        "dataset": str(write_jsonl(folder / "things.jsonl", THINGS)),
        "use_cpu": True,
        "plot_loss": False,
        "max_steps": STEPS,
        "eval_steps": STEPS // 2,
        "val_size": 16,
    }


@pytest.fixture(scope="module", params=LEARNING_RATES)
def tuner(request):
    """The options for each way to tune."""
    return {"finetuning_type": request.param, "learning_rate": LEARNING_RATES[request.param]}


@pytest.fixture(scope="module")
def trained(registered, config, tuner, tmp_path_factory):
    return train_here(Workspace(tmp_path_factory.mktemp("workspace")), config | tuner)


def refusal(action, *arguments, **values):
    with pytest.raises(UserError) as refused:
        action(*arguments, **values)
    [problem] = refused.value.problems
    return problem


def test_a_stage_refuses_a_model_of_another_family_and_names_the_stages_that_take_it(config, model):
    decoder = refusal(review_config, config | {"model_name_or_path": str(model)}, ANYWHERE)
    assert (decoder.code, decoder.field) == ("family_not_for_stage", "stage")
    assert decoder.values["stages"] == "sft, classify, pt, dpo, kto, rm, grpo, rloo, distill"
    encoder = refusal(review_config, config | {"stage": "classify"}, ANYWHERE)
    assert (encoder.code, encoder.values["stages"]) == ("family_not_for_stage", "labels")


def test_only_the_options_of_other_stages_are_said_to_have_no_effect(config):
    others = {"packing": True, "pref_beta": 0.2, "num_generations": 4, "eval_samples": 2}
    _, warnings = review_config(config | others | {"long_examples": "drop"}, ANYWHERE)
    assert {(warning.code, warning.field) for warning in warnings} == {("no_effect", key) for key in others}


def test_it_learns_the_labels(trained):
    summary = finished(trained)
    assert summary["first_accuracy"] < 0.6 and summary["eval_accuracy"] == 1
    assert (trained.current_record().family, trained.current_record().warnings) == ("bert", [])
    assert load_file(trained.path / HEAD_FILE)["weight"].shape == (len(COLOURS), 32)
    assert all((checkpoint.path / HEAD_FILE).exists() for checkpoint in complete_checkpoints(trained))
    assert not (trained.path / "generation_config.json").exists()


def test_it_resumes_to_the_losses_of_the_unbroken_run(workspace, config, tuner, trained):
    run = train_here(workspace, config | tuner, stop_when=lambda job: len(curve(job.run)) >= 5)
    assert run.current_record().state == "aborted" and len(curve(run)) < STEPS
    finished(resume_here(run))
    for key in ("loss", "accuracy", "eval_loss"):
        assert curve(run, key) == curve(trained, key)


def test_its_evaluation_gives_accuracy_and_confusions(workspace, trained, tmp_path):
    unseen = [THINGS[index] for index in np.load(trained.held_out)]
    mislabelled = next(row for row in unseen if row["response"] == "red") | {"response": "blue"}
    rows = write_jsonl(tmp_path / "test.jsonl", [*unseen[-7:], mislabelled])
    job = evaluate_here(workspace, trained, eval_dataset=str(rows))
    summary = finished(job)
    assert summary["leading"][:2] == ["accuracy", "macro_f1"]
    assert summary["measures"]["accuracy"]["model"]["value"] == 7 / 8
    assert summary["confusions"] == [{"reference": "blue", "answer": "red", "count": 1}]
    last = Predictions(job).read()[-1]
    assert (last["prompt"], last["model_answer"]) == (mislabelled["prompt"], "red")


def test_its_merged_export_is_verified_and_labels_texts_under_stock_transformers(trained, tmp_path):
    target = tmp_path / "merged"
    summary = finished(export_here(trained, target))
    assert summary["difference"] <= summary["allowed"] and summary["answer"] in COLOURS
    texts = AutoTokenizer.from_pretrained(target)([row["prompt"] for row in THINGS[:4]], return_tensors="pt")
    hidden = AutoModel.from_pretrained(target)(**texts).last_hidden_state.mean(1)
    logits = torch.nn.functional.linear(hidden, **load_file(target / HEAD_FILE))
    assert [sorted(COLOURS)[index] for index in logits.argmax(1)] == COLOURS


def test_gguf_and_chat_are_refused(trained, tmp_path):
    gguf = refusal(export_of, trained, tmp_path / "gguf", format="gguf")
    assert (gguf.code, gguf.values["formats"]) == ("format_not_for_model", "merged, adapter")
    assert refusal(load_generators, ModelRef.of_run(trained, None), with_base=False).code == "scorer_cannot_talk"


@pytest.mark.parametrize("tuner", ["lora"], indirect=True)
def test_the_page_offers_the_stage_and_shows_its_run_charts_evaluation_and_export(trained, tmp_path):
    workspace = Workspace.of(trained.current_record())
    evaluation = evaluate_here(workspace, trained)
    export_here(trained, workspace.path / "exports" / "labels")
    users = Users(tmp_path / "users.json")
    users.set_password("ana", "correct horse")
    roots = (workspace.path,)
    context = Context(workspace, Access(roots, roots, False, workspace.path_of), Machine.this(), users)
    with TestClient(create_app(context), base_url="http://team.test") as client:
        page = client.post("/login", data={"name": "ana", "password": "correct horse"})
        assert page.status_code == 200

        def panel(route, **values):
            response = client.post(f"/tuneboard/{route}", json={"run": trained.current_record().id, **values})
            return response.raise_for_status().json()

        blocks = [str(component["props"].get("value")) for component in client.get("/config").json()["components"]]
        assert any('<option value="labels" >Labels (toy)</option>' in block for block in blocks)
        run = panel("runs/watch", cursor=[])
        assert run["views"] == ["accuracy", "loss"]
        assert run["points"]["eval_accuracy"][-1] == [STEPS, 1]
        assert "export" in run["slots"]["actions"] and "chat" not in run["slots"]["actions"]
        assert "100" in str(panel("evaluate/watch", job=evaluation.current_record().id)["slots"])
        assert "AutoModel.from_pretrained" in str(panel("export/watch")["slots"])
