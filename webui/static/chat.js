// The Chat tab. Each pane has its own conversation, so that each model sees only its own earlier answers.

import { ask, fill, keepFresh } from "./live.js";
import { isRun, kept, picked } from "./page.js";

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// Yields the objects of a stream in OpenAI's form. A refusal comes as one object, without a stream.
async function* events(response) {
  let rest = "";
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let piece; !(piece = await reader.read()).done; ) {
    const whole = (rest + piece.value).split("\n\n");
    rest = whole.pop();
    for (const event of whole) if (event !== "data: [DONE]") yield JSON.parse(event.slice("data: ".length));
  }
  if (rest.startsWith("{")) yield JSON.parse(rest);
}

const dataUrl = (file) =>
  new Promise((resolve) => Object.assign(new FileReader(), { onload: ({ target }) => resolve(target.result) }).readAsDataURL(file));
const picture = (src) => Object.assign(document.createElement("img"), { src, alt: "" });

class Pane {
  constructor(element, words) {
    Object.assign(this, { element, words, model: element.dataset.model, list: element.querySelector(".tb-messages") });
    this.clear();
  }

  clear() {
    this.messages = [];
    this.list.replaceChildren();
  }

  add(kind, textContent) {
    const bubble = this.list.appendChild(Object.assign(document.createElement("p"), { className: kind, textContent }));
    this.list.scrollTop = this.list.scrollHeight;
    return bubble;
  }

  async answer(question, images, asked, signal) {
    const history = this.messages;
    const parts = [...images.map((url) => ({ type: "image_url", image_url: { url } })), { type: "text", text: question }];
    const turn = [{ role: "user", content: parts }];
    this.add("user", question).prepend(...images.map(picture));
    const bubble = this.add("assistant busy", "");
    let note = this.words.stopped;
    try {
      const body = JSON.stringify({ ...asked, model: this.model, messages: [...history, ...turn] });
      for await (const event of events(await fetch("/tuneboard/chat/reply", { method: "POST", body, signal }))) {
        if (event.error) throw new Error(event.error.message);
        const [{ delta, finish_reason: finish }] = event.choices;
        const following = this.list.scrollHeight - this.list.scrollTop - this.list.clientHeight < 30;
        bubble.append(delta.content ?? "");
        if (following) this.list.scrollTop = this.list.scrollHeight;
        if (finish) note = finish === "length" ? this.words.cut : "";
      }
    } catch (error) {
      if (!signal.aborted) (note = ""), this.add("tb-note error", error.message);
    }
    bubble.classList.remove("busy");
    if (bubble.textContent) history.push(...turn, { role: "assistant", content: bubble.textContent });
    else bubble.remove();
    if (note && bubble.isConnected) bubble.dataset.note = note;
  }
}

export function mount(element) {
  const words = JSON.parse(element.querySelector("[data-words]").dataset.words);
  const panes = [...element.querySelectorAll(".tb-pane")].map((pane) => new Pane(pane, words));
  const box = element.querySelector("textarea");
  const button = (action) => element.querySelector(`[data-action="${action}"]`);
  const [files, attached] = [element.querySelector("[type=file]"), element.querySelector('[data-part="attached"]')];
  let choice, running;
  for (const [name, value] of kept("chat") ?? []) document.getElementById("chat-settings").elements[name].value = value;

  async function status(signal) {
    const news = await ask("chat/status", choice, signal);
    fill(element, news.slots);
    button("attach").hidden = !news.sees;
    return news;
  }

  const refresh = keepFresh(element, async (signal) => {
    if (!picked.chat) return 250;
    if (JSON.stringify(choice) !== JSON.stringify(picked.chat)) {
      choice = picked.chat;
      actions.clear();
      panes[1].element.hidden = !isRun(choice.run);
    }
    await status(signal);
    return 1000;
  });

  async function send() {
    const question = box.value.trim();
    if (!question || running || !choice) return;
    const { signal } = (running = new AbortController());
    [button("send").hidden, button("stop").hidden] = [true, false];
    try {
      await actions.load();
      let news;
      while ((news = await status()).loaded && !news.models.length && !signal.aborted) await pause(300);
      if (signal.aborted || !news.loaded) return;
      if (box.value.trim() === question) box.value = "";
      const settings = Object.fromEntries(new FormData(document.getElementById("chat-settings")));
      const present = panes.filter((pane) => news.models.includes(pane.model));
      const images = [...attached.querySelectorAll("img")].map((image) => image.src);
      attached.replaceChildren();
      await Promise.all(present.map((pane) => pane.answer(question, images, { ...choice, settings }, signal)));
    } catch (error) {
      console.warn(error); // The page's banner says that the dashboard is down, and the message stays in its box.
    } finally {
      running = null;
      [button("send").hidden, button("stop").hidden] = [false, true];
    }
  }

  const actions = {
    send,
    stop: () => running?.abort(),
    attach: () => files.click(),
    clear: () => (actions.stop(), attached.replaceChildren(), fill(element, { refusal: "" }), panes.forEach((pane) => pane.clear())),
    load: async () => (fill(element, await ask("chat/load", choice)), refresh()),
    unload: async () => (actions.stop(), fill(element, await ask("chat/unload", {})), refresh()),
  };
  element.addEventListener("click", ({ target }) => actions[target.dataset.action]?.());
  files.addEventListener("change", async () => {
    for (const url of await Promise.all([...files.files].map(dataUrl))) {
      const remove = Object.assign(document.createElement("button"), { title: words.remove, onclick: () => remove.remove() });
      attached.appendChild(remove).append(picture(url));
    }
    files.value = "";
  });
  let wasShown = false;
  new ResizeObserver(() => {
    if (box.offsetParent && !wasShown) box.focus({ preventScroll: true });
    wasShown = Boolean(box.offsetParent);
  }).observe(box);
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) event.preventDefault(), send();
  });
}
