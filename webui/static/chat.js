// The Chat tab. This tab of the browser keeps the conversation, the message being written and the settings.

import { againstOf } from "./against.js";
import { identified, pause, post, send, showTrouble } from "./connection.js";
import { hasAnswer, imageElement, messagesFor, openCalls, Pane, sourceKey, withinBudget } from "./conversation.js";
import { fillSlots, poll } from "./live.js";
import { chosenModels } from "./page.js";
import { keep, recalled } from "./storage.js";

// What the dropdowns have chosen, or nothing until they have been filled.
const chosen = () => chosenModels.chat && { ...chosenModels.chat, against: againstOf(chosenModels.chat.run) };

// Yields the objects of OpenAI-style server-sent events. A refusal comes as one object, without a stream.
async function* events(response) {
  let rest = "";
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  while (true) {
    const chunk = await reader.read();
    if (chunk.done) break;
    const whole = (rest + chunk.value).split("\n\n");
    rest = whole.pop();
    for (const event of whole) {
      if (event.startsWith("data: {")) yield JSON.parse(event.slice("data: ".length));
    }
  }
  if (rest.startsWith("{")) yield JSON.parse(rest);
}

// Streams one pane's answer into `answer`.
async function receive(answer, pane, request, signal) {
  try {
    for await (const event of events(await send("chat/reply", request, signal))) {
      if (event.error) {
        answer.error = event.error.message;
        break;
      }
      const [{ delta, finish_reason: finish, classification }] = event.choices;
      answer.text += delta.content ?? "";
      if (delta.reasoning_content) answer.reasoning = (answer.reasoning ?? "") + delta.reasoning_content;
      answer.classification = classification;
      answer.calls ??= delta.tool_calls;
      pane.extend(answer, delta);
      if (finish) Object.assign(answer, { isWhole: true, note: finish === "length" ? "cut" : null });
    }
  } catch (error) {
    if (!signal.aborted) showTrouble(error.trouble ?? "offline", true);
  }
  answer.hasEnded = true;
}

function dataUrl(file) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.readAsDataURL(file);
  });
}

// The message being written: its box, and its images.
function mountComposer(element, words, changed) {
  const box = element.querySelector("textarea");
  const files = element.querySelector("[type=file]");
  const attached = element.querySelector('[data-part="attached"]');

  function attach(url) {
    const remove = Object.assign(document.createElement("button"), { title: words.remove });
    remove.onclick = () => {
      remove.remove();
      changed();
    };
    remove.append(imageElement(url));
    attached.append(remove);
  }

  files.addEventListener("change", async () => {
    (await Promise.all([...files.files].map(dataUrl))).forEach(attach);
    files.value = "";
    changed();
  });
  box.addEventListener("input", changed);
  let wasShown = false;
  new ResizeObserver(() => {
    if (box.offsetParent && !wasShown) box.focus({ preventScroll: true });
    wasShown = Boolean(box.offsetParent);
  }).observe(box);
  return {
    box,
    chooseImages: () => files.click(),
    read: () => ({ question: box.value, images: [...attached.querySelectorAll("img")].map((image) => image.src) }),
    empty() {
      box.value = "";
      attached.replaceChildren();
    },
    // Puts a message before whatever has been typed since.
    putBack({ question, images }) {
      box.value = [question, box.value].filter(Boolean).join("\n");
      images.forEach(attach);
    },
  };
}

export async function mount(element) {
  await identified;
  const words = JSON.parse(element.querySelector("[data-words]").dataset.words);
  const panes = [...element.querySelectorAll(".tb-pane")].map((pane) => new Pane(pane, words));
  const button = (action) => element.querySelector(`[data-action="${action}"]`);
  const refusal = element.querySelector('[data-part="refusal"]');
  const form = document.getElementById("chat-settings");
  const systemHelp = form.elements.default_system.placeholder;
  const settings = () => Object.fromEntries(new FormData(form));
  const composer = mountComposer(element, words, store);
  const chatHelp = composer.box.placeholder;
  let messageHelp = chatHelp;
  let turns = [];
  let source; // what the dropdowns have chosen, with its names
  let answering = ["base", "tuned"]; // the panes that it has
  let running;

  function store() {
    keep("chat", { messages: withinBudget([...turns, composer.read()]), settings: settings() });
  }

  function restore() {
    const kept = recalled("chat");
    if (!kept) return;
    for (const box of form.elements) box.value = kept.settings[box.name] ?? "";
    const typed = kept.messages.pop();
    const unsent = [typed, ...kept.messages.filter((turn) => !hasAnswer(turn))];
    unsent.forEach(composer.putBack);
    if (unsent.some(({ lostImages }) => lostImages)) refuse(words.attach_again);
    turns = kept.messages.filter(hasAnswer);
  }

  const awaitsResult = (model) => Boolean(source && openCalls(turns, source, model));

  function draw() {
    composer.box.placeholder = panes.some(({ model }) => awaitsResult(model)) ? words.give_result : messageHelp;
    for (const pane of panes) {
      pane.element.hidden = !answering.includes(pane.model);
      pane.draw(turns, source, running?.turn);
    }
    button("send").hidden = Boolean(running);
    button("stop").hidden = !running;
  }

  function refuse(message) {
    refusal.textContent = message ?? "";
    refusal.hidden = !message;
  }

  async function followChoice(signal) {
    const choice = chosen();
    if (source && sourceKey(source) === sourceKey(choice)) return;
    const { name, againstName, system, sees, slots, ...about } = await post("chat/about", choice, signal);
    source = { ...choice, name, againstName };
    answering = about.panes;
    form.hidden = !about.generates;
    messageHelp = about.generates ? chatHelp : words.give_text;
    form.elements.default_system.placeholder = system || systemHelp;
    button("attach").hidden = !sees;
    fillSlots(element, slots);
    draw();
  }

  async function ask() {
    if (!composer.box.value.trim() || running) return;
    running = new AbortController();
    const { signal } = running;
    let turn;
    try {
      while (!chosen()) await pause(100); // The message may be sent before the dropdowns are filled.
      await followChoice();
      const { question, images } = composer.read();
      const asked = panes.filter((pane) => !pane.element.hidden);
      const answers = Object.fromEntries(
        asked.map(({ model }) => [model, { text: "", followsCalls: awaitsResult(model) }]),
      );
      turn = { source, question: question.trim(), images, answers };
      running.turn = turn;
      turns.push(turn);
      composer.empty();
      refuse(null);
      store();
      draw();
      const request = (model) => ({
        ...source,
        settings: form.hidden ? {} : settings(),
        model,
        messages: messagesFor(turns, turn, model),
      });
      const answer = (pane) => receive(answers[pane.model], pane, request(pane.model), signal).then(draw);
      await Promise.all(asked.map(answer));
    } finally {
      if (turns.includes(turn) && !hasAnswer(turn)) {
        turns.pop();
        composer.putBack(turn);
        refuse(Object.values(turn.answers).find(({ error }) => error)?.error);
      }
      running = null;
      store();
      draw();
    }
  }

  async function change(route) {
    refuse((await post(route, chosen() ?? {})).refusal);
    refresh();
  }

  const actions = {
    send: ask,
    stop: () => running?.abort(),
    attach: composer.chooseImages,
    load: () => change("chat/load"),
    unload() {
      actions.stop();
      return change("chat/unload");
    },
    clear() {
      actions.stop();
      turns = [];
      refuse(null);
      store();
      draw();
    },
    layout({ layout }) {
      composer.putBack({ question: layout, images: [] });
      const firstValue = `${layout}\n`.indexOf("\n");
      composer.box.focus();
      composer.box.setSelectionRange(firstValue, firstValue);
      store();
    },
  };

  restore();
  draw();
  const refresh = poll(element, async (signal) => {
    if (!chosenModels.chat) return 250;
    await followChoice(signal);
    fillSlots(element, (await post("chat/status", chosen(), signal)).slots);
    return 1000;
  });
  element.addEventListener("click", ({ target }) => actions[target.dataset.action]?.(target.dataset));
  form.addEventListener("input", store);
  addEventListener("pagehide", store); // for an answer that is half written
  composer.box.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      ask();
    }
  });
}
