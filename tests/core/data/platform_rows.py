"""One conversation with an image, reasoning and a tool call, in each platform's form."""

import base64
import json

SCHEMA = {"type": "object", "properties": {"type": {"type": "array", "items": {"type": "string"}}}}
TOOL = {"name": "count", "description": "Count fruit"}
ARGUMENTS = {"type": ["fig"]}
PIXELS = base64.b64encode(b"an image").decode()
IMAGE_URL = f"data:image/png;base64,{PIXELS}"


def turn(role, content, **more):
    return {"role": role, "content": content, **more}


def call(name, arguments, **more):
    return {**more, "type": "function", "function": {"name": name, "arguments": arguments}}


def text(words):
    return {"type": "text", "text": words}


def value(kind, content):
    return {"type": kind, "value": content}


def gemini(role, *parts):
    return {"role": role, "parts": list(parts)}


ASKED = turn("user", "Figs?")
OPENAI = {
    "messages": [
        turn("developer", "Count."),
        turn("user", [{"type": "image_url", "image_url": {"url": IMAGE_URL}}, text("Figs?")]),
        turn("assistant", "Wait.", reasoning_content="Hm.", tool_calls=[call("count", json.dumps(ARGUMENTS))]),
        turn("tool", '{"n": 7}'),
        turn("assistant", "Seven."),
    ],
    "tools": [{"type": "function", "function": TOOL | {"parameters": SCHEMA}}],
}
ANTHROPIC = {
    "system": [text("Count.") | {"cache_control": {"type": "ephemeral"}}],
    "tools": [TOOL | {"input_schema": SCHEMA, "cache_control": {"type": "ephemeral"}}],
    "messages": [
        turn("user", [{"type": "image", "source": {"type": "base64", "data": PIXELS}}, text("Figs?")]),
        turn(
            "assistant",
            [
                {"type": "thinking", "thinking": "Hm.", "signature": "s"},
                {"type": "redacted_thinking", "data": "secret"},
                text("Wait."),
                {"type": "tool_use", "name": "count", "input": ARGUMENTS},
            ],
        ),
        turn("user", [{"type": "tool_result", "content": [text('{"n": 7}')]}]),
        turn("assistant", [text("Seven.")]),
    ],
}
BEDROCK = {
    "system": [{"text": "Count."}, {"cachePoint": {"type": "default"}}],
    "toolConfig": {"tools": [{"toolSpec": TOOL | {"inputSchema": {"json": SCHEMA}}}]},
    "messages": [
        turn("user", [{"image": {"format": "png", "source": {"bytes": PIXELS}}}, {"text": "Figs?"}]),
        turn(
            "assistant",
            [
                {"reasoningContent": {"reasoningText": {"text": "Hm."}}},
                {"text": "Wait."},
                {"toolUse": {"name": "count", "input": ARGUMENTS}},
            ],
        ),
        turn("user", [{"toolResult": {"content": [{"json": {"n": 7}}]}}]),
        turn("assistant", [{"text": "Seven."}]),
    ],
}
UPPER_SCHEMA = {"type": "OBJECT", "properties": {"type": {"type": "ARRAY", "items": {"type": "STRING"}}}}
GEMINI = {
    "systemInstruction": {"parts": [{"text": "Count."}]},
    "tools": [{"functionDeclarations": [TOOL | {"parameters": UPPER_SCHEMA}]}],
    "contents": [
        {"parts": [{"inlineData": {"mimeType": "image/png", "data": PIXELS}}, {"text": "Figs?"}]},
        gemini(
            "model",
            {"text": "Hm.", "thought": True},
            {"text": "Wait."},
            {"functionCall": {"name": "count", "args": ARGUMENTS}, "thoughtSignature": "s"},
        ),
        gemini("user", {"functionResponse": {"response": {"output": {"n": 7}}}}),
        gemini("model", {"text": "Seven."}),
    ],
}
LLAMAFACTORY = {
    "tools": json.dumps([TOOL | {"parameters": SCHEMA}]),
    "messages": [
        turn("system", [value("text", "Count.")], loss_weight=0),
        turn("user", [value("image_url", IMAGE_URL), value("text", "Figs?")], loss_weight=0),
        turn(
            "assistant",
            [
                value("reasoning", "Hm."),
                value("text", "Wait."),
                value("tool_call", json.dumps({"name": "count", "arguments": ARGUMENTS})),
            ],
            loss_weight=1,
        ),
        turn("tool", [value("text", '{"n": 7}')], loss_weight=0),
        turn("assistant", [value("text", "Seven.")], loss_weight=1),
    ],
}
GOOD, BAD = turn("assistant", "Seven."), turn("assistant", "Dunno.")
OPENAI_PAIR = {"input": {"messages": [ASKED]}, "preferred_output": [GOOD], "non_preferred_output": [BAD]}
