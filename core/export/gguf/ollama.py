"""Ollama's Modelfile. Its template, in Go's language, is found by giving the chat template a few conversations."""

import json
import re
from pathlib import Path
from typing import Any

from core.data.encode import Encoder
from core.data.examples import Conversation
from core.export.gguf.weights import sampling_of
from core.problems import Problem

_MARKS = {"system": "Probesystem", "user": "Probequestion", "assistant": "Probeanswer"}
_TURN = ("user", "assistant")


def write_modelfile(file: Path, encoder: Encoder, generation: Any, adds_bos: bool) -> list[Problem]:
    """Returns a warning if the chat template does more than put fixed words around each message."""

    def between(*roles: str) -> list[str]:
        prompt = encoder.prompt_text(Conversation([{"role": role, "content": _MARKS[role]} for role in roles]))
        return re.split("|".join(_MARKS.values()), prompt.removeprefix(encoder.tokenizer.bos_token if adds_bos else ""))

    opening, asking = between("user")
    before_system, after_system, *_ = between("system", "user")
    before_answer, after_answer = between(*_TURN, "user")[-3:-1]
    turns = [before_answer, after_answer] * 2 + [asking]
    exact = between(*_TURN * 2, "user") == [opening, *turns]
    exact = exact and between("system", *_TURN * 2, "user") == [before_system, after_system, *turns]
    template = (
        f"{{{{ if .System }}}}{_said(before_system)}{{{{ .System }}}}{_said(after_system)}"
        f"{{{{ else }}}}{_said(opening)}{{{{ end }}}}\n"
        '{{- range .Messages }}{{ if eq .Role "user" }}{{ .Content }}{{ else if eq .Role "assistant" }}'
        f"{_said(before_answer)}{{{{ .Content }}}}{_said(after_answer)}{{{{ end }}}}{{{{ end }}}}{_said(asking)}"
    )
    parameters = sampling_of(generation) | (
        {"num_predict": generation.max_new_tokens} if generation.max_new_tokens else {}
    )
    lines = [
        f"FROM ./{file.name}",
        f'TEMPLATE """{template}"""',
        *(f"PARAMETER {k} {v}" for k, v in parameters.items()),
    ]
    file.with_name("Modelfile").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return [] if exact else [Problem("modelfile_differs")]


def _said(words: str) -> str:
    """As a string of Go's, with no quote inside that could end the Modelfile's."""
    quoted = json.dumps(words, ensure_ascii=False)[1:-1]
    return (
        '{{ "' + re.sub(r"\\.", lambda escape: r"\x22" if escape[0] == r"\"" else escape[0], quoted) + '" }}'
        if words
        else ""
    )
