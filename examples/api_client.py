"""Train through a dashboard's HTTP API: upload, check, start, follow, export and download. See docs/api.md."""

import argparse
import json
import os
import sys
import time
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx2

Record = dict[str, Any]
LIVE = ("queued", "running", "stopping")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="A token is read from TUNEBOARD_TOKEN.")
    parser.add_argument("url", help="the dashboard's address, such as http://127.0.0.1:7860")
    parser.add_argument("model", help="a Hub id, or a folder that the dashboard may read")
    parser.add_argument("data", type=Path, help="a data file on this machine")
    args = parser.parse_args()

    token = os.environ.get("TUNEBOARD_TOKEN")
    with httpx2.Client(
        base_url=f"{args.url.rstrip('/')}/api/v1",
        headers={"Authorization": f"Bearer {token}"} if token else {},
        timeout=httpx2.Timeout(30, read=None),  # A check answers only when it has read all of the data.
        event_hooks={"response": [exit_if_refused]},
    ) as api:
        config = {"model_name_or_path": args.model, "dataset": [upload(api, args.data)]}
        check(api, config)
        run = train(api, config)
        download(api, run, export(api, run), Path(f"{run['name']}.zip"))


def upload(api: httpx2.Client, file: Path) -> str:
    with file.open("rb") as content:
        return api.put(f"/uploads/{quote(file.name)}", content=content).json()["path"]


def check(api: httpx2.Client, config: Record) -> None:
    report = api.post("/checks", json=config).json()
    print(f"{report['examples']} examples from {report['rows']} rows.", *report["warnings"], sep="\n")
    if report["refusal"]:
        sys.exit(describe(report["refusal"]))


def train(api: httpx2.Client, config: Record) -> Record:
    run = api.post("/runs", json=config).json()
    print(f"Started {run['name']}.")
    with api.stream("GET", f"/runs/{run['id']}/log", params={"follow": True}) as log:
        for event in map(json.loads, filter(None, log.iter_lines())):  # Empty lines keep the connection open.
            for measure in event.keys() & {"loss", "eval_loss"}:
                print(f"Step {event['current_steps']} of {event['total_steps']}: {measure} {event[measure]:.4f}")
    return wait_for(api, f"/runs/{run['id']}")


def export(api: httpx2.Client, run: Record) -> Record:
    job = api.post(f"/runs/{run['id']}/exports", json={"format": "merged"}).json()
    return wait_for(api, f"/runs/{run['id']}/jobs/{job['id']}")


def download(api: httpx2.Client, run: Record, job: Record, target: Path) -> None:
    with api.stream("GET", f"/runs/{run['id']}/jobs/{job['id']}/download") as archive, target.open("wb") as file:
        file.writelines(archive.iter_bytes())
    print(f"The model is in {target}.")


def wait_for(api: httpx2.Client, route: str) -> Record:
    """Wait for a run or a job, and exit unless it ends well."""
    while (record := api.get(route).json())["state"] in LIVE:
        time.sleep(1)
    if record["state"] != "finished":
        sys.exit(describe(record["error"]) if record.get("error") else f"{record['name']} was {record['state']}.")
    return record


def exit_if_refused(response: httpx2.Response) -> None:
    if response.is_error and response.headers.get("content-type") == "application/json":
        sys.exit("\n".join(map(describe, json.loads(response.read())["problems"])))
    response.raise_for_status()


def describe(problem: Record) -> str:
    return f"{problem['cause']} {problem['remedy']}"


if __name__ == "__main__":
    main()
