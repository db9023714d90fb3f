// The Data tab: the audit's progress and result, and the viewer of examples.

import { ask, fill, keepFresh } from "./live.js";

export function mount(element) {
  const viewer = element.querySelector('[data-part="viewer"]');
  const number = viewer.querySelector("input");
  let shown = {};

  async function show(example) {
    number.value = Math.min(Math.max(Math.trunc(example) || 0, 0), shown.examples - 1) + 1;
    const asked = { check: shown.check, example: number.value - 1 };
    const { slots } = await ask("data/example", asked);
    if (asked.check === shown.check && asked.example === number.value - 1) fill(element, slots);
  }

  keepFresh(element, async (signal) => {
    const check = window.tuneboard?.check ?? "";
    const isNew = check !== shown.check;
    const { slots, examples, stamp } = await ask("data/watch", isNew ? { check } : shown, signal);
    const hasChanged = isNew || examples !== shown.examples;
    shown = { check, examples, stamp };
    fill(element, { ...slots, count: `/ ${examples.toLocaleString()}` });
    viewer.hidden = !examples;
    if (examples && hasChanged) await show(number.value - 1);
    return examples ? 2000 : 250;
  });

  number.addEventListener("change", () => show(number.value - 1));
  element.addEventListener("click", async ({ target: { dataset } }) => {
    if (dataset.move) show(number.value - 1 + Number(dataset.move));
    if (dataset.example) await show(Number(dataset.example)), viewer.scrollIntoView({ block: "nearest" });
  });
}
