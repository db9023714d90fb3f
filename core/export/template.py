"""Other programs know only the chat template. So what training did to a prompt goes into that, or is warned of."""

import json

from core.data.encode import Encoder
from core.data.examples import Conversation
from core.data.fit import QUESTION
from core.export.order import Order
from core.model.description import load_tokenizer
from core.model.source import ModelSource
from core.problems import Failure, Problem

_SYSTEM = {"role": "system", "content": "Be brief."}
_SYSTEM_INTO_QUESTION = (
    "{% if messages[0]['role'] == 'system' %}{% set messages = [{'role': 'user', 'content': "
    "messages[0]['content'] + '\\n\\n' + messages[1]['content']}] + messages[2:] %}{% endif %}"
)


def complete_template(order: Order, encoder: Encoder) -> None:
    assert order.subject.run
    opening, template = "", encoder.tokenizer.get_chat_template()
    if encoder.default_system:
        first = f"[{{'role': 'system', 'content': {json.dumps(encoder.default_system, ensure_ascii=False)}}}]"
        opening += f"{{% if messages[0]['role'] != 'system' %}}{{% set messages = {first} + messages %}}{{% endif %}}"
    if not encoder.has_system_role:
        opening += _SYSTEM_INTO_QUESTION
    if opening:  # Jinja would drop a line break that follows a tag.
        encoder.tokenizer.chat_template = opening + "{{ '' }}" * template[:1].isspace() + template
    rewritten = any(warning["code"] == "tools_rewritten" for warning in order.subject.run.stored()["warnings"])
    if rewritten or order.subject.options.tools_prompt != "native":
        order.job.warn(Problem("tools_not_in_template"))
    order.job.warn(*order.subject.prompt_warnings())


def check_prompts(order: Order, source: ModelSource) -> None:
    """Stock transformers must make of a question the tokens that training made."""
    trained = ModelSource.saved_in(order.subject.weights_folder(), order.subject.options)
    ours, theirs = Encoder(load_tokenizer(trained), order.subject.options), load_tokenizer(source)
    for messages in ([QUESTION], [_SYSTEM, QUESTION]):
        if theirs.apply_chat_template(messages, add_generation_prompt=True).input_ids != ours.prompt(
            Conversation(messages)
        ):
            raise Failure(Problem("export_prompt_differs"))
