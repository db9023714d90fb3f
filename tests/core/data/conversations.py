"""Examples to encode and to split."""

from core.data.examples import Conversation
from core.data.held_out.prompts import NO_HASHES, Prompts, turns_of
from core.data.held_out.split import Groups, hold_out


def conversation(*turns, system=None, images=()):
    messages = [{"role": ("user", "assistant")[at % 2], "content": turn} for at, turn in enumerate(turns)]
    return Conversation([{"role": "system", "content": system}, *messages] if system else messages, images=[*images])


def tool_use():
    def call(name, **arguments):
        return {"type": "function", "function": {"name": name, "arguments": arguments}}

    schema = {"type": "object", "properties": {"city": {"type": "string", "description": "d"}}}
    messages = conversation("Cold?", "", system="Be brief.").messages
    messages[-1]["tool_calls"] = [call("weather", city="Zürich", days=2)]
    messages += [{"role": "tool", "content": "minus nine"}, {"role": "assistant", "content": "Very."}]
    return Conversation(
        messages,
        [{"type": "function", "function": {"name": "weather", "description": "Forecasts", "parameters": schema}}],
    )


def held(examples, size="auto", seed=42, datasets=None, before=NO_HASHES):
    prompts = Prompts.of(examples)
    return set(hold_out(prompts, Groups.of(prompts), size, seed, datasets, before).tolist())


def hash_of(row):
    return turns_of(conversation(row["prompt"], "?"))[0].question
