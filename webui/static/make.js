// The Data tab's Make view: the recipe for the draft's data, its teacher and instruction, and the jobs that make data.

import { connectChatModel } from "./chat_model.js";
import { identified } from "./connection.js";
import * as draft from "./draft.js";
import { fillSlots, poll, post } from "./live.js";
import { navigate } from "./page.js";
import { takeAnswers } from "./reading.js";
import { keep, recalled } from "./storage.js";
import { takeFiles, uploaded } from "./uploads.js";

export async function mountMake(element) {
  await identified;
  const part = (name) => element.querySelector(`[data-part="${name}"]`);
  const boxes = [...element.querySelectorAll("[data-option] [name]")];
  const instruction = element.querySelector("#make-instruction");
  // `instructions` are those that the user has edited, by recipe. `job` is the one on show.
  const kept = recalled("make") ?? { typed: {}, instructions: {} };
  const store = () => keep("make", kept);
  const teacher = connectChatModel(element.querySelector("#make-teacher"), () => fillSlots(element, { refused: "" }));
  let outline = null;
  let outlined = null; // the draft that `outline` is of
  let stamp;
  let isStarting = false;

  function showInstruction() {
    const edited = kept.instructions[outline?.recipe];
    if (document.activeElement !== instruction) instruction.value = edited ?? outline?.instruction ?? "";
    part("reset").hidden = edited === undefined;
  }

  async function read(signal) {
    const current = await draft.settled();
    if (current === outlined) return;
    const reply = await draft.ask("synthesize/outline", kept, signal);
    if (reply.data !== kept.data) {
      Object.assign(kept, { data: reply.data, typed: reply.typed ?? kept.typed, recipe: null, job: null });
      fillSlots(element, { refused: "" });
      for (const box of boxes) box.value = kept.typed[box.name] ?? "";
      stamp = undefined;
      store();
    }
    outlined = current;
    outline = reply.outline;
    fillSlots(element, reply.slots);
    element.querySelector("[data-file-name]").textContent = reply.data;
    part("make").dataset.state = outline ? "ready" : "unread";
    for (const radio of element.querySelectorAll('[name="make-recipe"]'))
      radio.checked = radio.value === outline?.recipe;
    for (const box of boxes) box.closest("[data-option]").hidden = reply.hidden.includes(box.name);
    showInstruction();
  }

  const refresh = poll(element, async (signal) => {
    await read(signal);
    const reply = await post("synthesize/watch", { job: kept.job, stamp }, signal);
    for (const name of ["job", "earlier"]) {
      const opened = [...element.querySelectorAll(`[data-slot="${name}"] details[open]`)].map(({ id }) => id);
      fillSlots(element, { [name]: reply.slots[name] });
      for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
    }
    part("make").classList.toggle("has-job", reply.isWhole);
    kept.job = reply.job;
    store();
    stamp = reply.stamp;
    return 250;
  });

  function readAgain() {
    store();
    outlined = null;
    refresh();
  }

  function show(job) {
    kept.job = job;
    stamp = undefined;
    store();
    fillSlots(element, { refusal: "" });
    refresh();
  }

  async function start(isPreview) {
    if (isStarting) return;
    isStarting = true;
    try {
      if (!(await uploaded())) return;
      await read();
      if (!outline) return;
      await teacher.whenSuggested();
      const reply = await draft.ask("synthesize/start", {
        ...kept,
        recipe: outline.recipe,
        teacher: teacher(),
        isPreview,
      });
      fillSlots(element, reply.slots);
      if (reply.job) show(reply.job);
      element
        .querySelector(reply.job ? '[data-part="results"]' : '[data-slot="refused"]')
        .scrollIntoView({ block: "nearest" });
    } finally {
      isStarting = false;
    }
  }

  async function train(job) {
    draft.edit({ kind: "made", job });
    await draft.settled();
    navigate("train");
  }

  for (const box of boxes) box.value = kept.typed[box.name] ?? "";
  takeFiles(element, "make-upload");
  takeAnswers(element);
  draft.onChange(readAgain);
  addEventListener("tuneboard:moved", () => {
    outlined = null; // The file may have changed, or been edited.
  });

  element.addEventListener("input", ({ target }) => {
    if (boxes.includes(target)) kept.typed[target.name] = target.value;
    if (target === instruction && outline) {
      if (target.value.trim() && target.value !== outline.instruction) kept.instructions[outline.recipe] = target.value;
      else delete kept.instructions[outline.recipe];
      showInstruction();
    }
    store();
  });
  element.addEventListener("change", ({ target }) => {
    fillSlots(element, { refused: "" });
    if (target.name === "make-recipe") kept.recipe = target.value;
    if (target.name === "make-recipe" || target === instruction || boxes.includes(target)) readAgain();
  });
  element.addEventListener("click", async ({ target }) => {
    const { dataset } = target;
    if (dataset.start) await start(dataset.start === "preview");
    if (dataset.train) await train(dataset.train);
    if (dataset.part === "reset") {
      delete kept.instructions[outline.recipe];
      showInstruction();
      readAgain();
    }
    if (dataset.show) {
      show(dataset.show);
      scrollTo(0, 0);
    }
    if (dataset.delete && confirm(dataset.confirm)) {
      const { refusal } = await draft.ask("synthesize/delete", { job: dataset.delete });
      fillSlots(element, { refusal });
    }
    for (const action of ["abort", "resume"]) {
      if (!dataset[action]) continue;
      const cap = element.querySelector("#make-new-cap")?.value;
      const { refusal } = await post(`synthesize/${action}`, { job: dataset[action], cap });
      fillSlots(element, { refusal });
    }
  });
}
