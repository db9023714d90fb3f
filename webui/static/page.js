// The address bar holds the tab and the selected run, so a reload, a link and Back all show the same thing.

import { loadPlotly } from "./chart.js";

const parameter = (name) => new URLSearchParams(location.search).get(name);
export const selected = () => parameter("run");

function remember(changes, asNewEntry) {
  const url = new URL(location);
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  if (url.href !== location.href) history[asNewEntry ? "pushState" : "replaceState"](null, "", url);
  dispatchEvent(new Event("tuneboard:moved"));
}

export const select = (run) => remember({ run }, false);

function showTab() {
  const button = document.getElementById(`tab-${parameter("tab") ?? "train"}-button`);
  if (button?.getAttribute("aria-selected") !== "true") button?.click();
  dispatchEvent(new Event("tuneboard:moved"));
}

export function go(tab, run = selected()) {
  remember({ tab: tab === "train" ? null : tab, run }, true);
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

export function open() {
  window.tuneboard = {
    selected,
    select,
    busy,
    save,
    entered: (tab) => remember({ tab: tab === "train" ? null : tab }, true),
    started(run) {
      busy("start", false);
      if (run) go("runs", run);
    },
  };
  addEventListener("popstate", showTab);
  addEventListener("click", ({ target }) => target.dataset?.go && go(target.dataset.go));
  showTab();
  document.body.dataset.ready = "";
  setTimeout(loadPlotly, 1000); // Now, and not when a run has just started and needs the processor.
}
