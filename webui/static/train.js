// The Train tab: the form, the YAML box, the preview, the plan and Start, each a view of the draft.

import { showMessage } from "./connection.js";
import { showView } from "./data_views.js";
import * as draft from "./draft.js";
import * as groups from "./groups.js";
import { fillSlots } from "./live.js";
import { connectModels } from "./models.js";
import { navigate } from "./page.js";
import { takeAnswers } from "./reading.js";
import { loadConfig, onChosen, takeFiles, uploaded } from "./uploads.js";
import { followVersions } from "./versions.js";

const FORM = "groups";
const TYPING_PAUSE_MS = 250;
const SLOW_START_MS = 8000;
const MODEL = "model_name_or_path";

function save(name, content) {
  const link = Object.assign(document.createElement("a"), { download: name });
  link.href = URL.createObjectURL(new Blob([content]));
  link.click();
  URL.revokeObjectURL(link.href);
}

// The task, the preview and the plan. They read files, so they follow the form at their own pace.
function followData(element) {
  const part = (id) => element.querySelector(`#${id}`);
  const noteVersion = followVersions(element);
  let entries = {};
  let estimatedModel;
  let lookup;
  let timer;

  // While other data is being read, the last one's preview is dimmed, and its questions cannot be answered.
  function markOutdated(isOutdated) {
    for (const id of ["task", "question", "mapping", "verdict", "memory"]) part(id).inert = isOutdated;
  }

  async function look(signal) {
    const preview = await draft.ask("train/preview", {}, signal);
    fillSlots(element, preview.slots);
    noteVersion(preview.isBehind);
    markOutdated(false);
    // The estimate may ask the Hub, which is not to be sent every half-typed name.
    const isWhole = [estimatedModel, element.querySelector(`[name=${MODEL}]`).dataset.picked].includes(entries[MODEL]);
    const isTypingModel = !isWhole && document.activeElement.matches(`[name=${MODEL}], #yaml *`);
    if (isTypingModel) return fillSlots(element, { memory: "" });
    const { slots, form } = await draft.ask("train/estimate", {}, signal);
    estimatedModel = entries[MODEL];
    fillSlots(element, slots);
    part("plan").inert = false;
    groups.adapt(FORM, form);
  }

  function cancel() {
    clearTimeout(timer);
    lookup?.abort();
  }

  function lookAfter(milliseconds) {
    cancel();
    lookup = new AbortController();
    const { signal } = lookup;
    timer = setTimeout(() => look(signal).catch(retry), milliseconds);
  }

  function retry(error) {
    if (error.name !== "AbortError" && error.trouble !== "failed") draft.edit({ kind: "refresh" });
  }

  draft.onChange(({ view, lastEdit }) => {
    if (view.entries.dataset !== entries.dataset) {
      markOutdated(true);
      showMessage(part("upload-note"), null);
    }
    part("plan").inert = view.hasData; // It is dimmed until it is that of this draft.
    entries = view.entries;
    lookAfter(["yaml", "entry"].includes(lastEdit.kind) ? TYPING_PAUSE_MS : 0);
  });
  element.addEventListener("focusout", () => entries[MODEL] !== estimatedModel && lookAfter(0));
}

// After a refused Start, focuses the first field with an error, or else what answers the question about the data.
function showFirstError(element) {
  const field = element.querySelector(".tb-field:has(.tb-note.error)");
  const places = [field, ...["#refusal", "#mapping", "#question"].map((id) => element.querySelector(id))];
  const place = places.find((candidate) => candidate?.offsetParent);
  place?.scrollIntoView({ block: "nearest" });
  place?.querySelector("input, textarea, select, button")?.focus({ preventScroll: true });
}

// `request` has auto's time limit, if that is what to start.
async function start(element, button, request = {}) {
  if (element.querySelector('#start-bar [aria-busy="true"]')) return;
  const connection = element.querySelector("#connection");
  const slow = setTimeout(() => showMessage(connection, "waiting"), SLOW_START_MS);
  button.ariaBusy = "true";
  try {
    if (!(await uploaded())) return;
    await draft.settled();
    const { run, sweep, form, slots } = await draft.ask("train/start", request);
    if (run || sweep) {
      draft.forgetOrigin();
      return navigate("runs", run ?? null, sweep);
    }
    groups.update(FORM, form);
    fillSlots(element, slots);
    showFirstError(element);
  } catch (error) {
    console.warn(error);
    connection.scrollIntoView({ block: "nearest" });
    if (error.trouble !== "failed") draft.edit({ kind: "refresh" }); // The message goes once this gets through.
  } finally {
    clearTimeout(slow);
    connection.querySelector('[data-message="waiting"]').hidden = true;
    button.ariaBusy = "false";
  }
}

function connectYaml(element) {
  const part = (selector) => element.querySelector(selector);
  const editor = part("#yaml textarea");
  const file = part("#yaml-card input[type=file]");
  editor.addEventListener("input", () => draft.edit({ kind: "yaml", source: editor.value }));
  // Text typed over an outdated YAML would undo the form's last edit.
  draft.onPending(() => {
    editor.readOnly = draft.isRewriting();
  });
  draft.onChange((change) => {
    if (editor.value !== change.draft.source) editor.value = change.draft.source;
    editor.rows = Math.min(Math.max(editor.value.split("\n").length, 4), 24); // for browsers without `field-sizing`
    showMessage(part("#load-note"), null);
    part("#step-back").hidden = !change.previous;
  });
  // If the server fails on the draft, its text can still be mended and saved.
  draft.onStuck(({ source }) => {
    editor.value ||= source;
    part(".tb-train").inert = false;
  });
  part("#step-back button").addEventListener("click", draft.stepBack);
  part("#load-yaml").addEventListener("click", () => file.click());
  onChosen(file, ([chosen]) => loadConfig(chosen));
  part("#save-yaml").addEventListener("click", async () => {
    await draft.sendSoon();
    save("config.yaml", editor.value);
  });
}

function connectForm(element) {
  const part = (selector) => element.querySelector(selector);
  groups.connect(FORM, part(".tb-train"), (name, entry) => draft.edit({ kind: "entry", name, entry }));
  draft.onChange(({ view, lastEdit }) => {
    groups.fill(FORM, view.entries, lastEdit.kind === "entry" && lastEdit.name);
    groups.update(FORM, view.form);
    fillSlots(element, view.slots);
    part("#start").textContent = view.start;
    part("#auto").hidden = !view.hasData || "sweep" in view.entries;
    part(".tb-train").inert = false;
  });
  connectModels(part(`[name=${MODEL}]`));
  element.addEventListener("click", ({ target }) => target.dataset.openView && showView(target.dataset.openView));
  element.addEventListener("click", ({ target }) => target.dataset.edit && draft.edit({ kind: target.dataset.edit }));
  part("#start-auto").addEventListener("click", () =>
    start(element, part("#start-auto"), { timeLimit: Number(part("#auto select").value) }),
  );
  part("#start").addEventListener("click", () => start(element, part("#start")));
}

export function mount(element) {
  draft.onTrouble((trouble) => showMessage(element.querySelector("#connection"), trouble));
  connectForm(element);
  connectYaml(element);
  followData(element);
  takeFiles(element);
  takeAnswers(element);
  draft.sendSoon();
}
