"""The one place where an example becomes tokens and loss weights.

The loss is on each answer and its EOS token. Their spans are found in the rendered text, by rendering the
conversation up to each answer, so they are right for any chat template.

Only the template writes control tokens. Those in an example's own text are marked first, and then spelt out.
"""

from __future__ import annotations

import copy
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from os.path import commonprefix
from typing import TYPE_CHECKING, Any, Self

import xxhash

from core.config.declaration import AUTO
from core.config.options import Options
from core.data.conversation import Message
from core.data.examples import Conversation, Example, RawText, Tokens, fill_placeholders
from core.data.images import IMAGE_MARK
from core.data.rows import UnusableRow
from core.data.tokens.answers import AnswerFinder, AnswerSpan
from core.data.tokens.chat_template import BUILT_IN, ChatTemplate, from_row_template
from core.data.tokens.control_tokens import ControlTokens, TemplateUse
from core.data.tokens.encoded import Encoded
from core.data.tokens.loss_scale import LossScale, Span, weights_to_spans
from core.data.tokens.lost_characters import DESTROYED, LostCharacters
from core.data.tokens.probes import ANSWER, CALLING, QUESTION, SYSTEM, THOUGHT, TOOLS
from core.data.tokens.replies import ReplyReader
from core.data.tokens.sequences import Answer, Rendered, SequenceTokenizer, trainable
from core.data.tokens.spelling import MARK, Speller, marked, without_marks
from core.data.tokens.template_adapter import TemplateAdapter
from core.data.tokens.thinking import Thinking
from core.data.tokens.vision import Vision, with_content_parts
from core.problems import Problem, UserError

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

# In tokenizer_config.json: the tokens of `add_special_tokens`, which a model built on this one still takes in text.
_TEXT_TOKENS_KEY = "tokens_allowed_in_text"


class Encoder:
    """Turns examples into tokens with loss weights: `render` applies the chat template, and `tokenize` does the rest.

    It sets the tokenizer's chat template to the one in use, so that it is saved with the model.
    """

    answer_bos = ""  # the special token that an answer starts with, as BART's do
    _keeps_destroyed_rows = False

    def __init__(
        self,
        tokenizer: PreTrainedTokenizerBase,
        options: Options,
        today: datetime | None = None,
        vision: Vision | None = None,
    ) -> None:
        if not tokenizer.is_fast:
            raise UserError(Problem("tokenizer_no_offsets", "model_name_or_path"))
        if not tokenizer.eos_token:
            raise UserError(Problem("tokenizer_no_end", "model_name_or_path"))
        self.tokenizer = tokenizer
        self.vision = vision
        self.default_system = fill_placeholders(options.default_system or "", options)
        self.train_on_prompt: bool = options.effective("train_on_prompt")
        self._options = options
        self.mask_history = options.effective("mask_history")

        self._vocab_size = len(tokenizer)
        self._bos = tokenizer.bos_token
        self._eos = tokenizer.eos_token
        # A call also clears any truncation and padding that were saved in the tokenizer's file.
        first_ids = tokenizer("a")["input_ids"][:1]
        self._bos_ids = tuple(first_ids) if first_ids == [tokenizer.bos_token_id] else ()  # empty if it adds no BOS

        self._lacks_template = not tokenizer.chat_template and not options.chat_template
        self.takes_content_parts = bool(vision) and options.chat_template not in BUILT_IN and not self._lacks_template
        self.takes_system_as_text = False
        tokenizer.chat_template = self._choose_template()
        source = tokenizer.get_chat_template()
        today = today or datetime.now()
        self._template_date = f"{today:%F}" if "strftime_now" in source else ""
        option = "chat_template" if options.chat_template else "model_name_or_path"
        template = ChatTemplate(source, tokenizer.special_tokens_map, today, option, self.format_messages)
        self._check_template(template, option)
        self.takes_system_as_text = self.takes_content_parts and _keeps_plain_system_prompt(template)
        self.thinking = Thinking(template, None if options.enable_thinking == AUTO else options.enable_thinking)
        self._template = self.thinking.template
        if (with_mode := self.thinking.as_default(source)) != source:
            tokenizer.chat_template = with_mode
        self._loss_scale = LossScale(options.effective("loss_scale"), self.thinking.format)

        self._answers = AnswerFinder(self.thinking, tokenizer.get_added_vocab(), self._eos)
        self.adapter = TemplateAdapter(self.thinking, options.tools_prompt)
        self.end_token = self._answers.end_token  # the EOS token of an answer, which may not be the tokenizer's
        self.call_end_token = self._answers.call_end_token if self.adapter.uses_native_tools else self.end_token

        text_tokens = sorted({*tokenizer.init_kwargs.get(_TEXT_TOKENS_KEY, ()), *(options.add_special_tokens or ())})
        self.text_tokens = text_tokens
        if text_tokens:
            tokenizer.init_kwargs[_TEXT_TOKENS_KEY] = text_tokens
        self._control = ControlTokens(
            tokenizer, self._template_use(source), text_tokens, [IMAGE_MARK] if vision else []
        )
        self._speller = Speller(tokenizer.backend_tokenizer, self._control.by_id)
        self._sequence_tokenizer = SequenceTokenizer(tokenizer.backend_tokenizer, self._speller)
        self._lost_characters = LostCharacters(tokenizer, options.stage_spec.generates, self.mask_history)

    def for_evaluation(self) -> Self:
        """A copy that keeps and flags the rows that the tokenizer destroys. Leaving them out would raise a score."""
        encoder = copy.copy(self)
        encoder._keeps_destroyed_rows = True
        return encoder

    @property
    def end_token_id(self) -> int:
        return self.tokenizer.convert_tokens_to_ids(self.end_token)

    @property
    def end_token_ids(self) -> list[int]:
        """The tokens at which generation stops: that of an answer, and then that of a tool call if it differs."""
        return self.tokenizer.convert_tokens_to_ids([*dict.fromkeys((self.end_token, self.call_end_token))])

    @property
    def control_tokens(self) -> dict[int, str]:
        """By their ids, the tokens that only the chat template writes."""
        return self._control.by_id

    @cached_property
    def reader(self) -> ReplyReader:
        """The inverse of the chat template, for generated text."""
        return ReplyReader(self.thinking.format, self._written)

    @property
    def processor(self) -> Any:
        """What is saved with the weights: a vision model's processor, or else the tokenizer."""
        if not self.vision:
            return self.tokenizer
        self.vision.processor.chat_template = self.tokenizer.chat_template
        return self.vision.processor

    def format_messages(self, messages: list[Message]) -> list[Message]:
        """The messages with their image marks as the chat template takes them: as content parts, or as tokens."""
        if not self.vision:
            return messages
        if self.takes_content_parts:
            return [one if self._stays_text(one) else with_content_parts(one) for one in messages]
        token = self.vision.token
        return [message | {"content": message["content"].replace(IMAGE_MARK, token)} for message in messages]

    def _stays_text(self, message: Message) -> bool:
        """Whether it is a system prompt to give as a string, as servers do. In parts, Gemma 4 adds a space to it."""
        return self.takes_system_as_text and message["role"] == "system" and IMAGE_MARK not in message["content"]

    def fingerprint(self) -> str:
        """A hash of all that decides the tokens, other than the options."""
        tokenizer = self.tokenizer
        parts = (
            tokenizer.backend_tokenizer.to_str(),
            tokenizer.chat_template,
            tokenizer.special_tokens_map,
            self._template_date,
            self.vision and self.vision.fingerprint(),
            type(self).__name__,
            sorted(self._control.by_id),
            self._keeps_destroyed_rows,
        )
        return xxhash.xxh3_128_hexdigest(repr(parts).encode())

    def encode(self, example: Example) -> list[Encoded]:
        """Render and tokenize one example.

        It gives one sequence, or several if the template rewrites an answer once later turns follow it. Characters
        that the tokenizer lacks are no error here: a reward model must score whatever was generated.
        """
        return self.tokenize([self.for_evaluation().render(example, set())])[0]

    def render(self, example: Example, flags: set[str]) -> list[Rendered] | Tokens:
        """An example's sequences as text. `flags` gets the codes of what the audit should report about it."""
        if isinstance(example, Tokens):
            return self._render(example, flags)
        if isinstance(example, RawText):
            example = self._control.mark_cells(example)
        else:
            example = self._control.mark_conversation(example)
        self._check_characters(example, flags)
        return self._render(example, flags)

    def _check_characters(self, example: Conversation | RawText, flags: set[str]) -> None:
        """Refuse an example that the tokenizer destroys; or, in an evaluation, flag it."""
        try:
            self._lost_characters.check(example, flags)
        except UnusableRow:
            if not self._keeps_destroyed_rows:
                raise
            flags.add(DESTROYED)

    def _render(self, example: Example, flags: set[str]) -> list[Rendered] | Tokens:
        if isinstance(example, Tokens):
            if not all(0 <= token < self._vocab_size for token in example.ids):
                raise UnusableRow("foreign_ids", size=self._vocab_size)
            return example
        if isinstance(example, RawText):
            sequences = [self._render_passage(example, flags)]
        else:
            sequences = self._render_conversation(example, flags)
        if self.train_on_prompt and not sequences[-1].images:  # An image's tokens are not to be predicted.
            previous_text = ""
            for sequence in sequences:
                # What it shares with the sequence before has been trained there.
                shared = commonprefix([previous_text, sequence.text])  # noqa: RUF071 - They are not paths.
                sequence.spans = _with_prompt_spans(sequence.spans, len(shared))
                previous_text = sequence.text
        return sequences

    def tokenize(self, examples: list[list[Rendered] | Tokens]) -> list[list[Encoded]]:
        """Tokenize a batch of rendered examples in one call to the tokenizer, which uses every core."""
        rendered = [sequence for example in examples if isinstance(example, list) for sequence in example]
        tokenized = self._sequence_tokenizer.tokenize(rendered)
        encoded = []
        for example in examples:
            if isinstance(example, list):
                encoded.append([sequence for _ in example for sequence in next(tokenized)])
            else:
                spans = weights_to_spans([*map(float, example.loss_mask)])
                encoded.append([Encoded(example.ids, trainable(spans))])
        return encoded

    def truncate(self, sequence: Encoded, length: int) -> Encoded:
        """The sequence, cut to at most `length` tokens."""
        return sequence.truncate(length)

    def prompt_ids(self, conversation: Conversation) -> list[int]:
        """The tokens to generate the next answer from. They are those that preceded an answer in training."""
        return self._ids(self._marked_prompt(conversation), add_special_tokens=False)

    def prompt_text(self, conversation: Conversation) -> str:
        """The conversation rendered with the generation prompt, and with `default_system` if it has none."""
        return without_marks(self._marked_prompt(conversation))

    def spells_out(self, system_prompt: str) -> bool:
        """Whether a system prompt has control tokens as text. Other programs would take them for the tokens."""
        prompt = self._marked_prompt(Conversation([SYSTEM | {"content": system_prompt}, QUESTION]))
        return self._ids(prompt, add_special_tokens=False) != self._ids(without_marks(prompt), add_special_tokens=False)

    def _marked_prompt(self, conversation: Conversation) -> str:
        messages = conversation.messages
        if self.default_system and messages[0]["role"] != "system":
            messages = [{"role": "system", "content": self.default_system}, *messages]
        if self.vision and not conversation.images:  # Then it stands for no image.
            messages = [
                turn | {"content": turn["content"].replace(IMAGE_MARK, marked(IMAGE_MARK))} for turn in messages
            ]
        adapted = self.adapter.adapt(self._control.mark_conversation(Conversation(messages, conversation.tools)), set())
        text = self._template.render(adapted.messages, adapted.tools, add_generation_prompt=True)
        return self._expand_images(Rendered(text, [], 0), conversation.images).text

    def _ids(self, text: str, add_special_tokens: bool) -> list[int]:
        """The tokens of a text that may have marks."""
        if MARK in text:
            return self._speller.encode(text, add_special_tokens).encoding.ids
        return self.tokenizer.encode(text, add_special_tokens=add_special_tokens)

    def decode(self, ids: list[int]) -> str:
        """Decode tokens. Special tokens stay, since an answer may be made of them."""
        return self.tokenizer.backend_tokenizer.decode(ids, skip_special_tokens=False)

    def display_prompt(self, prompt: str) -> str:
        """A decoded prompt for display, without what the template puts around a single user message."""
        before, _, after = self._single_turn_prompt.partition(QUESTION["content"])
        if not self.vision:
            return prompt.removeprefix(before).removesuffix(after)
        prompt = self.vision.collapse_images(prompt)
        return prompt.removeprefix(before.rstrip(" ")).removesuffix(after).lstrip(" ")

    @cached_property
    def _single_turn_prompt(self) -> str:
        return self.decode(self.prompt_ids(Conversation([QUESTION])))

    def _choose_template(self) -> Any:
        """The user's template; else one made from the row template; else the model's own; else the plain one."""
        options = self._options
        chosen = "plain" if self._lacks_template else options.chat_template
        built_in = BUILT_IN.get(chosen or "")
        if not options.chat_template:
            built_in = from_row_template(options.data_formatter_template, options.response_template) or built_in
        if built_in:
            return built_in.jinja(self.tokenizer.get_added_vocab(), self._bos if self._bos_ids else "", self._eos)
        if chosen and "{" not in chosen:
            raise UserError(Problem("template_unknown", "chat_template", name=chosen, known=", ".join(BUILT_IN)))
        return chosen or self.tokenizer.chat_template

    def _check_template(self, template: ChatTemplate, option: str) -> None:
        """Check that the template keeps a question and its answer, and that we render it as transformers does."""
        try:
            probe = template.render([QUESTION, ANSWER])
        except UnusableRow as error:
            raise UserError(Problem("template_broken", option, reason=error.reason)) from None
        if ANSWER["content"] not in probe or QUESTION["content"] not in probe:
            raise UserError(Problem("template_drops_answer", option))
        if not self._template_date:
            assert probe == self.tokenizer.apply_chat_template(self.format_messages([QUESTION, ANSWER]), tokenize=False)

    def _template_use(self, source: str) -> TemplateUse:
        """Probe which tokens the template puts between turns, and which inside an answer."""
        turns = answer = ""
        with suppress(UnusableRow):
            turns = self._template.render(
                self.adapter.adapt(Conversation([SYSTEM, QUESTION, ANSWER, QUESTION]), set()).messages
            )
        with suppress(UnusableRow):
            call = CALLING if self.thinking.is_switched_off else CALLING | {"reasoning_content": THOUGHT}
            answer = self._written([QUESTION, call], TOOLS)
        return TemplateUse(source, turns, answer, self.end_token)

    def _written(self, messages: list[Message], tools: Any) -> str:
        """The text that would be trained for the last message, without its EOS token."""
        adapted = self.adapter.adapt(Conversation(messages, tools), set())
        return self._answers.find(adapted.messages, adapted.tools, set()).answer

    def _render_passage(self, passage: RawText, flags: set[str]) -> Rendered:
        """The text with one EOS token at its end, and one BOS token before it if the tokenizer adds that."""
        answer = passage.answer.removesuffix(self._eos)
        text = passage.prompt + answer + self._eos
        start = len(passage.prompt)
        spans = self._loss_spans(AnswerSpan(text, start, start + len(answer), len(text)), 1.0, flags)
        needs_bos = self._bos_ids and not text.startswith(self._bos)
        return Rendered(text, spans, start, self._bos_ids if needs_bos else ())

    def _render_conversation(self, conversation: Conversation, flags: set[str]) -> list[Rendered]:
        """A conversation's sequences. With a rejected answer, a label or rewards, only its last answer is trained."""

        def render(messages: list[Message], last_only: bool) -> list[Rendered]:
            messages = [self.thinking.for_training(message, flags) for message in messages]
            adapted = self.adapter.adapt(Conversation(messages, conversation.tools), flags)
            sequences = self._render_answers(adapted, last_only, flags)
            return [self._expand_images(sequence, conversation.images) for sequence in sequences]

        if not conversation.rejected and conversation.is_desirable is None and not conversation.metadata:
            return render(conversation.messages, self.mask_history)
        [chosen] = render(conversation.messages, last_only=True)
        chosen.is_desirable = conversation.is_desirable
        chosen.metadata = conversation.metadata
        if conversation.is_desirable is False:
            flags.add("bad_answer")
        if conversation.rejected:
            [rejected] = render([*conversation.messages[:-1], conversation.rejected], last_only=True)
            if conversation.is_desirable:  # KTO takes a preference pair as a bad answer and a good one.
                flags.add("unpaired")
                return [replace(rejected, is_desirable=False), chosen]
            chosen.rejected = rejected
        return [chosen]

    def _expand_images(self, sequence: Rendered, images: Sequence[str]) -> Rendered:
        """Replace each image token with the tokens that the processor gives its image, and move the spans along."""
        if not self.vision:
            if images:
                raise UnusableRow("model_sees_nothing")
            return sequence
        expansions = self.vision.expansions(sequence.text, images)
        token_length = len(self.vision.token)

        def moved(offset: int) -> int:
            return offset + sum(len(tokens) - token_length for position, tokens in expansions if position < offset)

        answers = [
            answer._replace(images=sum(position < answer.start for position, _ in expansions))
            for answer in sequence.answers
        ]
        sequence = replace(sequence, answers=answers, images=images[: len(expansions)])
        return sequence.moved(self.vision.expand(sequence.text, expansions), moved)

    def _render_answers(self, conversation: Conversation, last_only: bool, flags: set[str]) -> list[Rendered]:
        """Render the conversation up to each answer, from the last to the first.

        An answer joins the later one's sequence if that starts with the same text. It gets a sequence of its own if the
        template has rewritten it there, as those do that drop the reasoning of earlier turns.
        """
        if self._lacks_template:
            flags.add("plain_template")
        messages = conversation.messages
        sequences: list[Rendered] = []
        first_question = next(index for index, message in enumerate(messages) if message["role"] == "user")
        for index in [len(messages) - 1] if last_only else reversed(range(len(messages))):
            message = messages[index]
            if "\0" in message["content"] or "\x1b" in message["content"]:
                flags.add("control_codes")
            if message["role"] == "assistant" and index > first_question:
                answer = self._answers.find(messages[: index + 1], conversation.tools, flags)
                spans = self._loss_spans(answer, message.get("weight", 1.0), flags)
                if not (sequences and sequences[-1].text.startswith(answer.text[: answer.eos_end])):
                    sequences.append(Rendered(answer.text, [], answer.start))
                sequences[-1].spans[:0] = spans
                sequences[-1].answers.insert(0, Answer(answer.start, answer.eos_end))
                if "tool_calls" in message and not self.reader.call_format:
                    flags.add("calls_unreadable")
        return sequences[::-1]

    def _loss_spans(self, answer: AnswerSpan, weight: float, flags: set[str]) -> list[Span]:
        """An answer's spans, weighted by `loss_scale`. No rule reaches the EOS token, so the model learns to stop."""
        _, start, eos_start, eos_end = answer
        scaled = self._loss_scale.spans(answer.answer) if self._loss_scale.has_rules else None
        if scaled is None:
            return [(start, eos_end, weight)]
        flags.add("scaled")
        spans = [(start + left, start + right, weight * scale) for left, right, scale in scaled]
        return [*spans, (eos_start, eos_end, weight)]


def _keeps_plain_system_prompt(template: ChatTemplate) -> bool:
    with suppress(UnusableRow):
        return SYSTEM["content"] in template.with_format(list).render([SYSTEM, with_content_parts(QUESTION)])
    return False


def _with_prompt_spans(answers: list[Span], start: int) -> list[Span]:
    """The answers' spans, and spans of weight 1 for all that lies before and between them, from `start` on."""
    spans = []
    for span in answers:
        if start < span[0]:
            spans.append((start, span[0], 1.0))
        spans.append(span)
        start = span[1]
    return spans
