// Keeps a panel up to date: polls the server while the panel is in view, and replaces only what changed.

import { post, showTrouble } from "./connection.js";

export { post };

// Calls `refresh` repeatedly while `element` is visible. It gets an abort signal, and returns the milliseconds until
// its next call. The returned function, and any change of tab or run, aborts a pending call and makes a new one.
export function poll(element, refresh) {
  let timer;
  let controller;
  async function tick() {
    clearTimeout(timer);
    controller?.abort();
    if (!element.isConnected) return;
    controller = new AbortController();
    const { signal } = controller;
    let pause = 300;
    if (element.offsetParent && !document.hidden) {
      try {
        pause = await refresh(signal);
        showTrouble(null);
      } catch (error) {
        if (signal.aborted) return;
        console.warn(error);
        showTrouble(error.trouble ?? "failed");
        pause = 1000;
      }
    }
    if (!signal.aborted) timer = setTimeout(tick, pause);
  }
  addEventListener("tuneboard:moved", tick);
  // An empty block changes size when the panel comes into view, but not when its content grows.
  const sentinel = element.appendChild(document.createElement("div"));
  new ResizeObserver(() => element.offsetParent && tick()).observe(sentinel);
  return tick;
}

const slotMarkup = new WeakMap();

// Puts markup into the `data-slot` elements of those names, and keeps the focus.
// The markup comes from the server's templates, which escape every value.
export function fillSlots(element, slots) {
  for (const [name, markup] of Object.entries(slots)) {
    const slot = element.querySelector(`[data-slot="${name}"]`);
    if (slotMarkup.get(slot) === markup) continue;
    const controls = () => [...slot.querySelectorAll("button, a, input, select")];
    const focused = controls().indexOf(document.activeElement);
    slot.innerHTML = markup.trim();
    slotMarkup.set(slot, markup);
    if (focused >= 0) (controls()[focused] ?? controls()[0])?.focus({ preventScroll: true });
  }
}

// Copies an element's text. Without HTTPS there is no clipboard, so the text is also selected.
export function copyText(element) {
  getSelection().selectAllChildren(element);
  navigator.clipboard?.writeText(element.textContent).catch(console.warn);
}
