// The address bar holds the tab and the selected run, so a reload, a link and Back all show the same thing.

import { loadPlotly } from "./chart.js";
import { identified, pause, post } from "./connection.js";
import { sendSoon } from "./draft.js";
import { resumeSaving } from "./notes.js";
import { keep, recalled } from "./storage.js";
import "./time.js";

export const urlParameter = (name) => new URLSearchParams(location.search).get(name);
export const selectedRun = () => urlParameter("run");

export function setUrlParameters(changes, asNewEntry) {
  const url = new URL(location);
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  if (url.href !== location.href) history[asNewEntry ? "pushState" : "replaceState"](null, "", url);
  dispatchEvent(new Event("tuneboard:moved"));
}

export const selectRun = (run) => setUrlParameters({ run }, false);

// What each tab's dropdowns have chosen: a run's id or a model's name, and the weights.
export const chosenModels = {};
const isRun = (chosen) => /^[0-9a-f]{12}$/.test(chosen);

// A run keeps the weights that were last chosen for it, from tab to tab and over a reload.
const weightsOf = (run) => recalled(`weights:${run}`);
export const forgetWeights = (run) => keep(`weights:${run}`, null);

function pick(tab, run, weights) {
  chosenModels[tab] = { run, weights };
  if (weights) keep(`weights:${run}`, weights);
  keep(`model:${tab}`, isRun(run) ? null : { model: run, selected: selectedRun() });
  selectRun(isRun(run) ? run : selectedRun());
}

// The run or model, and the weights, that a tab's dropdowns should show.
// A model stays chosen until another run is selected.
function recall(tab) {
  const kept = recalled(`model:${tab}`);
  const keepsModel = kept && (!selectedRun() || kept.selected === selectedRun());
  const run = keepsModel ? kept.model : (selectedRun() ?? chosenModels[tab]?.run);
  return [run, weightsOf(run)];
}

function showTab() {
  const button = document.getElementById(`tab-${urlParameter("tab") ?? "train"}-button`);
  if (button?.getAttribute("aria-selected") !== "true") {
    button?.click();
    button?.focus(); // The tab that holds the focus is being hidden.
  }
  dispatchEvent(new Event("tuneboard:moved"));
}

// The address has the Data tab's view only while that tab is open. The view is the same on coming back.
let dataView = null;
function parametersOf(tab) {
  if (urlParameter("tab") === "data") dataView = urlParameter("view");
  return { tab: tab === "train" ? null : tab, view: tab === "data" ? dataView : null };
}

export function navigate(tab, run = selectedRun(), sweep = null) {
  setUrlParameters({ ...parametersOf(tab), run, sweep, compare: null }, true);
  showTab();
  scrollTo(0, 0);
}

// On Enter, Gradio's dropdown takes the first suggestion that contains what was typed, which may be another model.
function keepTypedModel() {
  let picking = false;
  const listen = (event) => {
    if (!event.target.matches?.(".takes-any input")) return;
    const isSearch = !event.target.value.includes("/"); // for a run
    if (event.key === "Enter" && !picking && !isSearch) {
      event.stopPropagation();
      event.target.blur();
    }
    picking = event.key.startsWith("Arrow");
  };
  addEventListener("keydown", listen, true);
}

// Gradio's dropdown opens a moment after any key, and so would stay open for good after the Tab that leaves it.
function closeDropdownsOnTab() {
  const listen = (event) => {
    if (["Tab", "Shift"].includes(event.key) && event.target.role === "combobox") event.stopPropagation();
  };
  addEventListener("keydown", listen, true);
}

// Gradio has no event for a tab that stays open, so its dropdowns learn of a new choice by leaving it for a moment.
async function reopen(run, weights) {
  if (!run) return;
  const tab = urlParameter("tab");
  keep(`weights:${run}`, weights);
  navigate("runs", run);
  await pause(50);
  navigate(tab, run);
}

// The values of Gradio's fields are kept under their `layout`, since another release may have other fields.
let isRestored = false;
export const keepFields = (layout, values) => void (isRestored && keep(`fields:${layout}`, values));

// Resolves to the values that the fields had before the page was reloaded.
export async function restore(layout, values) {
  window.tuneboard = {
    pick,
    recall,
    weightsOf,
    reopen,
    entered: (tab) => setUrlParameters(parametersOf(tab), true),
  };
  await identified;
  return recalled(`fields:${layout}`) ?? values;
}

export async function open() {
  isRestored = true;
  keepTypedModel();
  closeDropdownsOnTab();
  resumeSaving();
  addEventListener("popstate", () => {
    // Gradio has no event for a tab that stays open, whose dropdowns would go on showing another run.
    const { run } = chosenModels[urlParameter("tab")] ?? {};
    const isOpen = document.getElementById(`tab-${urlParameter("tab")}-button`)?.ariaSelected === "true";
    if (isOpen && isRun(run) && selectedRun() && run !== selectedRun()) location.reload();
    else showTab();
  });
  addEventListener("click", ({ target }) => target.dataset?.go && navigate(target.dataset.go));
  showTab();
  await sendSoon();
  document.body.dataset.ready = "";
  // Get the Runs tab ready now, and not when a run has just started and needs the processor.
  setTimeout(() => Promise.allSettled([post("runs/table", { version: null }), loadPlotly()]), 1000);
}
