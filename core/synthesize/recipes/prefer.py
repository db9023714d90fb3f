"""`prefer`: pairs for DPO. Each says why its chosen answer is the better one."""

from dataclasses import replace

from core.config.synthesize_options import SynthesizeOptions
from core.data.answer_schema import parse_answer
from core.data.examples import Conversation, answer_text, prompt_text
from core.data.held_out.trainable import TrainableRow
from core.data.marks import CHOSEN_BECAUSE, SOURCE_FILE, SOURCE_ROW
from core.data.repeats.words import words_of
from core.evaluate.judge.agreement import REQUIRED, SelfAgreement, self_agreement
from core.inference.chat_model import Answer
from core.inference.chat_model_ref import Role
from core.inference.pairwise import DEFAULT_RUBRIC, Judgement, Pair, read_verdict, requests_for
from core.problems import Problem, UserError
from core.synthesize.recipes.answering import Answerer, hashes_of, with_answer
from core.synthesize.recipes.base import Ask, Drop, MadeRow, Steps, Task, whole_text
from core.synthesize.recipes.given_prompts import GivenPromptsRecipe
from core.synthesize.seed_data import SeedData, conversation_of, is_answered, place_of, turn

_TEMPERATURE = 1.0
_LONGEST_VERDICT = 256  # tokens


class PreferRecipe(GivenPromptsRecipe):
    """The better answer is the data's own, or else the teacher's beside a weaker model's, or else the judge's choice.

    A `judge_model` that the user has named must also confirm the first two.
    """

    name = "prefer"

    def __init__(self, data: SeedData, options: SynthesizeOptions) -> None:
        super().__init__(data, options)
        # Examples only show the form here. With the nearest, a wrong answer would be rare.
        self._answerer = Answerer(self, data.examples[:3] if data.answer_format else [])
        self._judgements: list[Judgement] = []  # of the pairs that only the judge decides

    @property
    def default_instruction(self) -> str:
        if self._answerer.form.schema:
            return self._answerer.form.instruction
        return "Answer the user's message correctly and concisely. Answer in the language of the message."

    def list_tasks(self) -> list[Task]:
        return self.shuffled([Task(place, row) for place, row in enumerate(self.data.split.rows)])

    def steps_for(self, row: TrainableRow) -> Steps:
        chat = conversation_of(row)
        shots = self._answerer.nearest(chat)
        replies = yield self._ask_answers(row, shots)
        answers = [answer_text(chat)] * is_answered(row) + [*map(self._answerer.form.read, replies)]
        chosen, rejected = answers
        if self._are_same(chosen, rejected):
            raise Drop("same_answers", rejected)
        reason = "It is the data's own answer." if is_answered(row) else "The rejected answer is a weaker model's."
        if self._is_judged(row):
            pair = self._pair(chat, chosen, rejected)
            judgement = _judgement(pair, (yield self._ask_judge(pair)))
            has_other_reason = is_answered(row) or self.options.rejected_model
            self._judgements += [] if has_other_reason else [judgement]
            said = " / ".join(verdict.reason for verdict in judgement.verdicts)
            if judgement.winner not in ("first", "second"):
                raise Drop("undecided", f"{chosen}\n\n{rejected}", said)
            if judgement.winner == "second":
                if has_other_reason:
                    raise Drop("judge_disagrees", rejected, said)
                chosen, rejected = rejected, chosen
            as_a = judgement.verdicts[judgement.winner == "second"]
            reason = f"The judge chose it in both orders. As answer A: {as_a.reason}"
        question = [turn(message["role"], message["content"]) for message in chat.messages[:-1]]
        cells = {
            "prompt": question[0]["content"] if len(question) == 1 else question,
            "chosen": chosen,
            "rejected": rejected,
            CHOSEN_BECAUSE: reason,
            SOURCE_FILE: row.file,
            SOURCE_ROW: row.row.number,
        }
        shown = {"rejected": rejected, "source": place_of(row)}
        return MadeRow(cells, with_answer(chat, chosen), hashes_of([row, *shots]), shown)

    def typical_asks(self, task: Task) -> list[Ask]:
        row: TrainableRow = task.subject
        chat = conversation_of(row)
        asks = self._ask_answers(row, self._answerer.nearest(chat))
        filler = "word" * asks[0].expected_tokens
        return asks + (self._ask_judge(self._pair(chat, filler, filler)) if self._is_judged(row) else [])

    def check(self) -> None:
        """A judge that tosses a coin agrees with itself on half of the pairs, and those would look decided."""
        if (agreement := self._agreement()) and agreement.high < REQUIRED:
            raise UserError(_unreliable(agreement))

    def warnings(self) -> list[Problem]:
        agreement = self._agreement()
        return [_unreliable(agreement)] if agreement and agreement.value < REQUIRED else []

    def _is_judged(self, row: TrainableRow) -> bool:
        return bool(self.options.judge_model) or not (is_answered(row) or self.options.rejected_model)

    def _ask_answers(self, row: TrainableRow, shots: list[TrainableRow]) -> list[Ask]:
        """For the answers that the pair still lacks, that which should be better first."""
        chat = conversation_of(row)

        def ask(role: Role, temperature: float, number: int = 0) -> Ask:
            seed = self.seed(prompt_text(chat), number) if temperature else None
            # The instruction says what a good answer is. The weaker model answers as it would by itself.
            instruction = self.instruction if role == "teacher" else self.default_instruction
            return self._answerer.ask(chat, shots, instruction, temperature, seed)._replace(role=role)

        if self.options.rejected_model:
            better = [] if is_answered(row) else [ask("teacher", self.temperature(0))]
            return [*better, ask("rejected", self.temperature(0))]
        return [ask("teacher", self.temperature(_TEMPERATURE), number) for number in range(2 - is_answered(row))]

    def _pair(self, chat: Conversation, first: str, second: str) -> Pair:
        turns = [message for message in chat.messages[:-1] if message["role"] != "system"]
        transcript = "\n\n".join(f"{message['role']}: {message['content']}" for message in turns)
        own = [message["content"] for message in chat.messages if message["role"] == "system"]
        parts = (*(own or [self.options.default_system]), self.instruction, self._answerer.form.rules)
        pair = Pair(turns[0]["content"] if len(turns) == 1 else transcript, first, second)
        return replace(pair, system="\n\n".join(filter(None, parts)))

    def _ask_judge(self, pair: Pair) -> list[Ask]:
        options = self.options
        role: Role = "judge" if options.judge_model else "teacher"
        requests = requests_for(pair, DEFAULT_RUBRIC)
        return [Ask(replace(request, max_new_tokens=_LONGEST_VERDICT), 0, 60, role) for request in requests]

    def _agreement(self) -> SelfAgreement | None:
        return self_agreement(self._judgements, range(len(self._judgements))) if self._judgements else None

    def _are_same(self, first: str, second: str) -> bool:
        if label_set := self._answerer.form.label_set:
            return label_set.read(first) == label_set.read(second)
        if (value := parse_answer(first)) is not None:
            return value == parse_answer(second)
        return words_of(first) == words_of(second)


def _judgement(pair: Pair, replies: list[Answer]) -> Judgement:
    return Judgement(tuple(read_verdict(whole_text(reply), pair, order) for order, reply in enumerate(replies)))


def _unreliable(agreement: SelfAgreement) -> Problem:
    return Problem("synthesize_judge_unreliable", "judge_model", share=f"{agreement.value:.0%}", count=agreement.rows)
