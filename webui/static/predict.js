// The Predict tab: the dropped file with its questions, and the run's predictions.

import { identified, showMessage } from "./connection.js";
import { mountCorrections } from "./corrections.js";
import { fillSlots, poll, post } from "./live.js";
import { chosenModels } from "./page.js";
import { onAnswers } from "./reading.js";
import { keep, recalled } from "./storage.js";
import { takeFiles, uploaded } from "./uploads.js";

const keyOf = (override) => override.split("=")[0];

export async function mount(element) {
  await identified;
  const tab = element.closest("#tab-predict");
  const box = (name) => tab.querySelector(`#predict-options [name="${name}"]`);
  const boxes = [...tab.querySelectorAll("#predict-options [name]")];
  const kept = recalled("predict") ?? { answers: [], typed: {} };
  let { answers } = kept; // to the questions about the file, as overrides
  let choice;
  let job;
  let stamp;
  let latestRead;
  let finished = {};
  const showCorrections = mountCorrections(element, "predict", () => finished);

  function request() {
    const typed = boxes.filter(({ name, value }) => value && name !== "file");
    const overrides = [...answers, ...typed.map(({ name, value }) => `${name}=${value}`)];
    return { ...chosenModels.predict, file: box("file").value, overrides };
  }

  async function read() {
    const file = box("file").value;
    keep("predict", { answers, typed: Object.fromEntries(boxes.map(({ name, value }) => [name, value])) });
    tab.querySelector("[data-file-name]").textContent = file.split("/").pop();
    const asked = {};
    latestRead = asked;
    const empty = { slots: { questions: "", file: "", "start-refusal": "" } };
    const { slots } = file && chosenModels.predict?.run ? await post("predict/read", request()) : empty;
    if (asked === latestRead) fillSlots(tab, slots);
  }

  // Another sheet or header has other columns.
  function answer(overrides) {
    const keys = overrides.map(keyOf);
    const outdated = [...keys, ...(keys.includes("sheet") ? ["header_row"] : [])];
    const losesColumns = keys.includes("sheet") || keys.includes("header_row");
    const holds = (key) => !outdated.includes(key) && !(losesColumns && key.startsWith("columns."));
    answers = [...answers.filter((override) => holds(keyOf(override))), ...overrides];
    return read();
  }

  function useFile(path) {
    box("file").value = path;
    box("dataset_encoding").value = "";
    answers = [];
    element.classList.remove("started");
    read();
  }

  function show(id) {
    job = id;
    stamp = undefined;
    fillSlots(element, { refusal: "" });
    refresh();
  }

  async function start() {
    if (!(await uploaded())) return;
    showMessage(tab.querySelector("#predict-upload-note"), !box("file").value && "no_file");
    if (!box("file").value) return;
    const reply = await post("predict/start", request());
    fillSlots(tab, reply.slots);
    if (!reply.job) return;
    element.classList.add("started");
    show(reply.job);
    element.scrollIntoView({ block: "nearest" });
  }

  for (const one of boxes) one.value = kept.typed[one.name] ?? "";
  element.classList.add("started"); // Over a reload, the result stays first.
  takeFiles(tab, "predict-upload", useFile);

  const refresh = poll(element, async (signal) => {
    const chosen = chosenModels.predict;
    if (!chosen?.run) return 250;
    if (chosen.run !== choice?.run || chosen.weights !== choice?.weights) {
      if (chosen.run !== choice?.run) job = undefined;
      choice = chosen;
      stamp = undefined;
      read();
    }
    const reply = await post("predict/watch", { run: choice.run, job, stamp }, signal);
    fillSlots(element, reply.slots);
    finished = { run: choice.run, job: reply.finished };
    if (reply.stamp !== stamp) await showCorrections();
    stamp = reply.stamp;
    return 250;
  });

  onAnswers(tab, {
    answer,
    table: answer,
    columns: ({ role, columns }) => answer([`columns.${role}=${JSON.stringify(columns)}`]),
  });
  tab.addEventListener("change", ({ target }) => {
    if (target === box("file")) useFile(target.value);
    else if (boxes.includes(target)) read();
  });

  tab.addEventListener("click", async ({ target }) => {
    const { dataset } = target;
    if (target.id === "predict-start") await start();
    if (dataset.rows) {
      for (const button of element.querySelectorAll("[data-rows]")) button.ariaPressed = String(button === target);
      for (const table of element.querySelectorAll("[data-preview]"))
        table.hidden = table.dataset.preview !== dataset.rows;
    }
    if (dataset.show) {
      element.classList.add("started");
      show(dataset.show);
      scrollTo(0, 0);
    }
    for (const action of ["abort", "resume"]) {
      if (dataset[action])
        fillSlots(element, await post(`predict/${action}`, { run: choice.run, job: dataset[action] }));
    }
  });
}
