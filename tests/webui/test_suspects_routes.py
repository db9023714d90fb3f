from dataclasses import asdict

from core.config.draft import Draft
from core.config.jobs import SUSPECTS
from core.runs.folder import RunFolder
from core.suspects.results import SuspectsFolder
from tests.driving import launching_here, work
from tests.tickets import tickets, write_csv


def ask(client, route, source, **payload):
    return client.post(
        f"/tuneboard/suspects/{route}", json={"user": "ana", "draft": asdict(Draft(source)), **payload}
    ).json()


def test_only_data_with_labels_is_offered_the_view(page, context):
    write_csv(context.workspace.path / "sorted.csv", tickets())
    write_csv(context.workspace.path / "free.csv", [[text, text] for text, _ in tickets()], ("prompt", "response"))
    assert ask(page, "offer", "dataset: sorted.csv") == {"isOffered": True}
    assert ask(page, "offer", "dataset: free.csv") == {"isOffered": False}
    assert "not labels" in ask(page, "show", "dataset: free.csv", action="start")["refusal"]


def test_the_api_starts_a_search_that_the_page_shows_while_its_split_holds(page, context):
    write_csv(context.workspace.path / "slips.csv", tickets(wrong=(4, 20, 33, 71)))
    with launching_here():
        started = page.post("/api/v1/suspects", json={"dataset": "slips.csv", "encoder": "none"}).json()
    download = f"/api/v1/jobs/{started['id']}/download"
    assert page.get(download).status_code == 404
    job = work(RunFolder(context.workspace.path).jobs_of(SUSPECTS)[0])
    assert page.get(download).content == SuspectsFolder(job.path).sheet.read_bytes()

    assert 'data-action="bulk"' in ask(page, "show", "dataset: slips.csv")["slots"]["head"]
    reply = ask(page, "show", "dataset: slips.csv\ndataset_seed: 7", action="bulk", job=started["id"])
    assert "nothing was done" in reply["refusal"]
    assert "0 decided" in reply["slots"]["list"]
    assert page.post("/api/v1/suspects", json={"dataset": "slips.csv", "encoder": "/etc"}).status_code == 422
