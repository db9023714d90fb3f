// The address bar holds the tab and the selected run, so a reload, a link and Back all show the same thing.

import { loadPlotly } from "./chart.js";
import { ask } from "./live.js";

export const parameter = (name) => new URLSearchParams(location.search).get(name);
export const selected = () => parameter("run");

export function remember(changes, asNewEntry) {
  const url = new URL(location);
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  if (url.href !== location.href) history[asNewEntry ? "pushState" : "replaceState"](null, "", url);
  dispatchEvent(new Event("tuneboard:moved"));
}

export const select = (run) => remember({ run }, false);

// What each tab's dropdowns have chosen: a run's id or a model's name, and the weights.
export const picked = {};
export const isRun = (chosen) => /^[0-9a-f]{12}$/.test(chosen);

// A run keeps the weights that were last chosen for it, from tab to tab and over a reload.
const weightsOf = (run) => sessionStorage.getItem(`weights:${run}`);
const modelChosenAt = {};

function pick(tab, run, weights) {
  picked[tab] = { run, weights };
  if (weights) sessionStorage.setItem(`weights:${run}`, weights);
  modelChosenAt[tab] = isRun(run) ? undefined : selected();
  select(isRun(run) ? run : selected());
}

// A model stays chosen until another run is selected.
function recall(tab) {
  const run = selected() && modelChosenAt[tab] === selected() ? picked[tab].run : selected() ?? picked[tab]?.run;
  return [run, weightsOf(run)];
}

function showTab() {
  const button = document.getElementById(`tab-${parameter("tab") ?? "train"}-button`);
  if (button?.getAttribute("aria-selected") !== "true") button?.click(), button?.focus(); // The focus's own tab is going.
  dispatchEvent(new Event("tuneboard:moved"));
}

export function go(tab, run = selected(), sweep = null) {
  remember({ tab: tab === "train" ? null : tab, run, sweep, compare: null }, true);
  showTab();
  scrollTo(0, 0);
}

function busy(id, is) {
  document.getElementById(id).setAttribute("aria-busy", is);
}

function save(name, content) {
  const link = Object.assign(document.createElement("a"), { download: name });
  link.href = URL.createObjectURL(new Blob([content]));
  link.click();
  URL.revokeObjectURL(link.href);
}

// On Enter, Gradio's dropdown takes the first suggestion that contains what was typed, which may be another model.
function keepTypedModel() {
  let picking = false;
  const listen = (event) => {
    if (!event.target.matches?.("#field-model_name_or_path input, .takes-any input")) return;
    const isSearch = event.target.matches(".takes-any input") && !event.target.value.includes("/"); // for a run
    if (event.key === "Enter" && !picking && !isSearch) event.stopPropagation(), event.target.blur();
    picking = event.key.startsWith("Arrow");
  };
  addEventListener("keydown", listen, true);
}

// Gradio's dropdown opens a moment after any key, and so would stay open for good after the Tab that leaves it.
function closeDropdownsOnTab() {
  const listen = (event) => ["Tab", "Shift"].includes(event.key) && event.target.role === "combobox" && event.stopPropagation();
  addEventListener("keydown", listen, true);
}

// After a refused Start: to the first box with a fault, or to the dropdowns that stand for the box of columns.
function showFault() {
  const [note] = document.querySelectorAll("#train-form :is(.field, .tb-field) .tb-note.error");
  const field = note?.closest(".field, .tb-field");
  const place = [field?.id === "field-columns" && document.getElementById("mapping"), field].find((one) => one && one.offsetParent);
  place?.scrollIntoView({ block: "nearest" });
  place?.querySelector("input, textarea, select")?.focus({ preventScroll: true });
}

// Gradio has no event for a tab that stays open, so its dropdowns learn of a new choice by leaving it for a moment.
async function reopen(run, weights) {
  if (!run) return;
  const tab = parameter("tab");
  sessionStorage.setItem(`weights:${run}`, weights);
  go("runs", run);
  await new Promise((resolve) => setTimeout(resolve, 50));
  go(tab, run);
}

function reloadWith(typed) {
  const chat = [...new FormData(document.getElementById("chat-settings") ?? undefined)];
  Object.assign(sessionStorage, { typed: JSON.stringify(typed), chat: JSON.stringify(chat) });
  location.reload();
}

// What was typed before the page was loaded anew. It is given out once.
export function kept(name = "typed") {
  const values = JSON.parse(sessionStorage.getItem(name));
  sessionStorage.removeItem(name);
  return values;
}

export function open() {
  keepTypedModel();
  closeDropdownsOnTab();
  window.tuneboard = {
    pick,
    recall,
    weightsOf,
    busy,
    checking(key) {
      this.check = key;
      dispatchEvent(new Event("tuneboard:moved"));
    },
    save,
    reopen,
    reloadWith,
    kept,
    entered: (tab) => remember({ tab: tab === "train" ? null : tab }, true),
    started(run) {
      busy("start", false);
      if (run.startsWith("sweep:")) go("runs", null, run.slice("sweep:".length));
      else if (run) go("runs", run);
      else setTimeout(showFault, 300);
    },
  };
  addEventListener("popstate", () => {
    // Gradio has no event for a tab that stays open, whose dropdowns would go on showing another run.
    const { run } = picked[parameter("tab")] ?? {};
    const isOpen = document.getElementById(`tab-${parameter("tab")}-button`)?.ariaSelected === "true";
    if (isOpen && isRun(run) && selected() && run !== selected()) location.reload();
    else showTab();
  });
  addEventListener("click", ({ target }) => target.dataset?.go && go(target.dataset.go));
  showTab();
  document.body.dataset.ready = "";
  // Get the Runs tab ready now, and not when a run has just started and needs the processor.
  setTimeout(() => Promise.allSettled([ask("runs/table", { version: null }), loadPlotly()]), 1000);
}
