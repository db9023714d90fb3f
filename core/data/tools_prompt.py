"""Tool definitions, calls and results as ordinary text, for chat templates that have no place for them."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from core.data.conversation import Message


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


@dataclass(frozen=True)
class ToolsPrompt:
    """The model reads these words, so they are not translated."""

    system: str
    call: Callable[[dict[str, Any]], str]
    result: str
    before_call: str = "{}"
    after_result: str = "{}"

    def rewrite(self, messages: list[Message], tools: list[dict[str, Any]] | None) -> list[Message]:
        rewritten: list[Message] = []
        for before, message in zip([{"role": None}, *messages], messages, strict=False):
            content, calls = message["content"], message.get("tool_calls", [])
            plain = {key: value for key, value in message.items() if key not in ("tool_calls", "tool_call_id", "name")}
            if calls:
                thought = [self.before_call.format(content.removeprefix(self.before_call[:-2]))] if content else []
                plain["content"] = "\n".join(thought + [self.call(call["function"]) for call in calls])
            elif message["role"] == "tool":
                plain = {"role": "user", "content": self.result.format(content)}
            elif before["role"] == "tool" and message["role"] == "assistant" and self.after_result[:-2] not in content:
                plain["content"] = self.after_result.format(content)
            if rewritten and rewritten[-1]["role"] == plain["role"] == "user":
                rewritten[-1]["content"] += "\n" + plain["content"]
            else:
                rewritten.append(plain)
        if tools:
            own = [rewritten.pop(0)["content"]] if rewritten[0]["role"] == "system" else []
            listing = self.system.replace("TOOLS", "\n".join(map(_json, tools)))
            rewritten.insert(0, {"role": "system", "content": "\n\n".join([*own, listing])})
        return rewritten


TOOLS_PROMPTS = {
    "hermes": ToolsPrompt(
        system="You can call these tools:\n<tools>\nTOOLS\n</tools>\nTo call one, write:\n"
        '<tool_call>\n{"name": <its name>, "arguments": <a JSON object>}\n</tool_call>',
        call=lambda function: f"<tool_call>\n{_json(function)}\n</tool_call>",
        result="<tool_response>\n{}\n</tool_response>",
    ),
    "react": ToolsPrompt(
        system="You can call these tools:\nTOOLS\nTo call one, write:\n"
        "Action: <its name>\nAction Input: <a JSON object>\n"
        'Its result comes after "Observation:". When you have what you need, write "Final Answer:" and the answer.',
        call=lambda function: f"Action: {function['name']}\nAction Input: {_json(function['arguments'])}",
        result="Observation: {}",
        before_call="Thought: {}",
        after_result="Final Answer: {}",
    ),
}
