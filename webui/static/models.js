// The list beneath the model box. What is typed stays in the box, unless a model in the list is picked.

import { pause } from "./connection.js";
import * as draft from "./draft.js";
import { fillSlots } from "./live.js";

const TYPING_PAUSE_MS = 80;
const HUB_PAUSE_MS = 350;

export function connectModels(box) {
  const combo = box.closest(".tb-combo");
  const popup = combo.querySelector(".tb-popup");
  const options = () => [...popup.querySelectorAll("[role=option]")];
  let active = null; // the name of the model that Enter would pick
  let search;

  function highlight(name) {
    const option = options().find(({ dataset }) => dataset.model === name);
    active = option ? name : null;
    for (const other of options()) other.ariaSelected = String(other === option);
    if (option) box.setAttribute("aria-activedescendant", option.id);
    else box.removeAttribute("aria-activedescendant");
    option?.scrollIntoView({ block: "nearest" });
  }

  function close() {
    search?.abort();
    popup.hidden = true;
    box.ariaExpanded = "false";
    highlight(null);
  }

  // Shows what this machine knows at once, and adds the Hub's models when typing has paused.
  async function open(query, delay = 0) {
    search?.abort();
    search = new AbortController();
    const { signal } = search;
    highlight(null);
    try {
      for (const asksHub of [false, true]) {
        await pause(asksHub ? HUB_PAUSE_MS : delay);
        const { slots, isHubPending } = await draft.ask("train/models", { query, asksHub }, signal);
        if (signal.aborted) return;
        fillSlots(popup, slots);
        popup.hidden = false;
        box.ariaExpanded = "true";
        highlight(active);
        if (!isHubPending) return;
      }
    } catch (error) {
      if (signal.aborted) return;
      console.warn(error);
      close();
    }
  }

  function pick(name) {
    box.value = name;
    box.dataset.picked = name;
    box.dispatchEvent(new Event("input", { bubbles: true }));
    close();
  }

  function move(step) {
    const names = options().map(({ dataset }) => dataset.model);
    const from = active === null ? Math.min(-step, 0) : names.indexOf(active);
    highlight(names.at((from + step) % names.length));
  }

  box.addEventListener("input", () => document.activeElement === box && open(box.value, TYPING_PAUSE_MS));
  box.addEventListener("blur", close);
  box.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      if (popup.hidden) open("");
      else move(step);
    } else if (event.key === "Enter") {
      if (active === null) box.blur();
      else pick(active);
    } else if (event.key === "Escape") close();
  });
  // The box keeps the focus while the list or its arrow is pressed.
  combo.addEventListener("mousedown", (event) => event.target !== box && event.preventDefault());
  combo.querySelector("button").addEventListener("click", () => {
    box.focus();
    if (popup.hidden) open("");
    else close();
  });
  popup.addEventListener("click", ({ target }) => {
    const option = target.closest("[role=option]");
    if (option) pick(option.dataset.model);
  });
}
