// The Data tab's Audit view: how the draft's data is read, the audit's progress and result, and the viewer of examples.

import { mountCures } from "./cures.js";
import { onDataEdited } from "./data_views.js";
import * as draft from "./draft.js";
import { fillSlots, poll, post } from "./live.js";
import { takeAnswers } from "./reading.js";

export function mountAudit(element) {
  const viewer = element.querySelector('[data-part="viewer"]');
  const number = viewer.querySelector("input");
  let shown = {};
  let audited = null; // the draft that `check` is the audit of
  let check = "";

  async function open(signal) {
    const current = await draft.settled();
    if (current === audited) return;
    const reply = await draft.ask("data/open", { check }, signal);
    if (reply.isOutdated) return draft.edit({ kind: "latest" });
    audited = current;
    check = reply.check;
    element.querySelector('[data-part="empty"]').hidden = !reply.isEmpty;
    element.querySelector("#data-rows").hidden = reply.isEmpty;
    fillSlots(element, reply.slots);
  }

  async function show(example) {
    const index = Math.max(Math.trunc(example) || 0, 0);
    number.value = Math.min(index, shown.examples - 1) + 1;
    const request = { check: shown.check, example: number.value - 1 };
    const { slots } = await post("data/example", request);
    if (request.check === shown.check && request.example === number.value - 1) fillSlots(element, slots);
  }

  // Each visit to the tab looks at the data anew, as its file may have changed.
  addEventListener("tuneboard:moved", () => {
    audited = null;
  });
  onDataEdited(() => {
    audited = null;
  });
  const refresh = poll(element, async (signal) => {
    await open(signal);
    if (!audited) return 250;
    const isNew = check !== shown.check;
    const { slots, examples, stamp } = await post("data/watch", isNew ? { check } : shown, signal);
    const hasChanged = isNew || examples !== shown.examples;
    shown = { check, examples, stamp };
    fillSlots(element, { ...slots, count: `/ ${examples.toLocaleString()}` });
    element.querySelector(".tb-data").classList.remove("outdated");
    viewer.hidden = !examples;
    if (examples && hasChanged) await show(number.value - 1);
    return examples ? 2000 : 250;
  });

  draft.onChange(() => {
    element.querySelector(".tb-data").classList.add("outdated");
    refresh();
  });
  takeAnswers(element);
  mountCures(element, () => shown.check);
  number.addEventListener("change", () => show(number.value - 1));
  element.addEventListener("click", async ({ target: { dataset } }) => {
    if (dataset.move) show(number.value - 1 + Number(dataset.move));
    if (dataset.example) {
      await show(Number(dataset.example));
      viewer.scrollIntoView({ block: "nearest" });
    }
  });
}
