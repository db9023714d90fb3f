"""A tab that keeps a draft and calls its routes, as the page's script does."""

from core.config.yaml_text import parse_config

HOSTILE = "'\"><img src=x onerror=alert(1)>"


class Tab:
    def __init__(self, client, source):
        self.client = client
        self.kept = {"draft": {"source": source}, "failedRun": None}

    def ask(self, route, **body):
        response = self.client.post(f"/tuneboard/{route}", json={"user": "ana", **self.kept, **body})
        assert response.status_code == 200
        return response.json()

    def edit(self, kind, **edit):
        reply = self.ask("train/edit", edits=[{"kind": kind, **edit}])
        self.kept |= reply["kept"]
        return reply["view"]

    def drop(self, name, content):
        self.edit("upload", file=self.client.put(f"/api/v1/uploads/{name}", content=content).json()["path"])
        return self.ask("train/preview")["slots"]

    @property
    def config(self):
        return parse_config(self.kept["draft"]["source"])
