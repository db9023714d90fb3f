// The Chat tab's conversation: its turns, and their bubbles in the two panes.
//
// A turn has the `question` and its `images`, the `source` that was asked, and each pane's answer. A source is a run or
// a model, with its weights and what it is compared `against`. A model is given only its own turns, and the others are
// shown under the name of what answered them.

import { classificationElement } from "./classification.js";

const MAX_KEPT_CHARACTERS = 1_500_000; // The Train tab's draft needs room in the same storage, which has about 5 million.

export const sourceKey = ({ run, weights, against }) => JSON.stringify([run, weights ?? null, against ?? null]);

// What answers in a pane. With `against`, that takes the base's pane.
const sideOf = ({ run, weights, name, against, againstName }, model) =>
  against && model === "base" ? { run: against, name: againstName } : { run, weights, name };
const isSameSide = (one, other, model) => sourceKey(sideOf(one, model)) === sourceKey(sideOf(other, model));

export const imageElement = (src) => Object.assign(document.createElement("img"), { src, alt: "" });
const paragraph = (className, textContent) => Object.assign(document.createElement("p"), { className, textContent });

const hasWritten = (answer) => Boolean(answer?.text || answer?.reasoning || answer?.calls || answer?.classification);
export const hasAnswer = (turn) => Object.values(turn.answers).some((answer) => hasWritten(answer) || answer.isWhole);

// The turns in which a pane's model has answered, with these weights.
const ownTurns = (turns, source, model) =>
  turns.filter((turn) => isSameSide(turn.source, source, model) && hasWritten(turn.answers[model]));

// The calls of a model's last answer. The next message is their result.
export const openCalls = (turns, source, model) => ownTurns(turns, source, model).at(-1)?.answers[model].calls;

function asked({ images, question }, calls) {
  if (calls) {
    const lines = question.split("\n");
    const results = lines.length === calls.length ? lines : [question];
    return results.map((content, at) => ({ role: "tool", tool_call_id: calls[at].id, content }));
  }
  const parts = images.map((url) => ({ type: "image_url", image_url: { url } }));
  return [{ role: "user", content: [...parts, { type: "text", text: question }] }];
}

// The messages that lead up to a turn, for one pane's model.
export function messagesFor(turns, turn, model) {
  const messages = [];
  const others = turns.filter((other) => other !== turn);
  for (const other of ownTurns(others, turn.source, model)) {
    const { text, reasoning, calls } = other.answers[model];
    const answer = { role: "assistant", content: text, reasoning_content: reasoning, tool_calls: calls };
    messages.push(...asked(other, messages.at(-1)?.tool_calls), answer);
  }
  return [...messages, ...asked(turn, messages.at(-1)?.tool_calls)];
}

// The turns, or the message being written, without the images that the storage has no room for. The last come first.
export function withinBudget(messages) {
  let room = MAX_KEPT_CHARACTERS;
  const fit = (message) => {
    const size = message.images.reduce((sum, url) => sum + url.length, 0);
    if (size > room) return { ...message, images: [], lostImages: true };
    room -= size;
    return message;
  };
  return messages.toReversed().map(fit).reverse();
}

export class Pane {
  constructor(element, words) {
    this.element = element;
    this.words = words;
    this.model = element.dataset.model;
    this.title = element.querySelector(".tb-title");
    this.list = element.querySelector(".tb-messages");
  }

  nameOf(source) {
    const { name, weights } = sideOf(source, this.model);
    const values = { name, step: weights };
    return /^\d+$/.test(weights) ? this.words.step.replace(/\{(name|step)\}/g, (_, slot) => values[slot]) : name;
  }

  // `current` is the source that the next message would go to, and `busy` the turn that is being answered.
  draw(turns, current, busy) {
    const isFormer = (turn) => !current || !isSameSide(turn.source, current, this.model);
    this.title.textContent = current?.against ? this.nameOf(current) : this.title.dataset.title;
    this.list.ariaLabel = this.title.textContent;
    const own = turns.filter((turn) => turn.answers[this.model]);
    this.list.replaceChildren(...own.flatMap((turn) => this.bubbles(turn, isFormer(turn), turn === busy)));
    if (current && own.length && isFormer(own.at(-1))) {
      this.list.append(
        paragraph(
          "tb-hint tb-source-change",
          this.words.changed.replace("{name}", () => this.nameOf(current)),
        ),
      );
    }
    this.list.scrollTop = this.list.scrollHeight;
  }

  bubbles(turn, isFormer, isBusy) {
    const { note, error, isWhole, hasEnded, followsCalls } = turn.answers[this.model];
    const question = paragraph("user", turn.question);
    question.prepend(...turn.images.map(imageElement));
    if (turn.lostImages) question.dataset.note = this.words.lost_images;
    if (followsCalls) question.dataset.label = this.words.result;
    const answer = paragraph("assistant", "");
    answer.append(...this.parts(turn.answers[this.model]));
    const isWriting = isBusy && !hasEnded;
    answer.classList.toggle("busy", isWriting);
    answer.classList.toggle("former", isFormer);
    if (isFormer) answer.dataset.source = this.nameOf(turn.source);
    if (!isWriting && (note || !isWhole)) answer.dataset.note = this.words[note ?? "stopped"];
    if (isBusy) this.writing = answer;
    return [
      question,
      ...(error && !answer.textContent ? [] : [answer]),
      ...(error ? [paragraph("tb-note error", error)] : []),
    ];
  }

  parts({ reasoning, text, calls, classification }) {
    if (classification) return [classificationElement(classification, this.words)];
    const labelled = (kind, textContent) => {
      const part = Object.assign(document.createElement("span"), { className: kind, textContent });
      part.dataset.label = this.words[kind];
      return part;
    };
    return [
      ...(reasoning ? [labelled("reasoning", reasoning)] : []),
      text,
      ...(calls ?? []).map(({ function: called }) => labelled("call", `${called.name} ${called.arguments}`)),
    ];
  }

  // Shows the answer that is being written. Only its last text grows, so that a selection stays.
  extend(answer, delta) {
    const following = this.list.scrollHeight - this.list.scrollTop - this.list.clientHeight < 30;
    const thought = this.writing.querySelector(".reasoning");
    if (delta.content && !answer.classification) this.writing.append(delta.content);
    else if (delta.reasoning_content && thought) thought.append(delta.reasoning_content);
    else this.writing.replaceChildren(...this.parts(answer));
    if (following) this.list.scrollTop = this.list.scrollHeight;
  }
}
