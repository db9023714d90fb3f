// The Data tab's views, and what they tell each other. The address bar holds the view, so a reload keeps it.

import { edit } from "./draft.js";
import { navigate, setUrlParameters, urlParameter } from "./page.js";

const FIRST_VIEW = "audit";
const events = new EventTarget();

export function showView(name) {
  if (urlParameter("tab") !== "data") navigate("data");
  setUrlParameters({ view: name === FIRST_VIEW ? null : name }, false);
}

// Opens the table at some rows: `{ title, dataset, ids }`, `{ title, dataset, places: [[file, row], …] }` or
// `{ filter }`. `dataset` is an index into the draft's datasets, and `places` are in the version that it names.
export function showRows(selection) {
  events.dispatchEvent(new CustomEvent("rows", { detail: selection }));
  showView("rows");
}

// Call after a route has changed the draft's data. The draft then follows the edits, and every view looks anew.
export function dataEdited() {
  edit({ kind: "edited" });
  events.dispatchEvent(new Event("edited"));
}

export const onShowRows = (listener) => events.addEventListener("rows", ({ detail }) => listener(detail));
export const onDataEdited = (listener) => events.addEventListener("edited", listener);

export function mountViews(element) {
  const buttons = [...element.querySelectorAll("[data-show-view]")];
  function show() {
    const isOffered = buttons.some(({ dataset }) => dataset.showView === urlParameter("view"));
    const name = isOffered ? urlParameter("view") : FIRST_VIEW;
    for (const button of buttons) button.ariaPressed = button.dataset.showView === name;
    for (const view of element.querySelectorAll("[data-view]")) view.hidden = view.dataset.view !== name;
  }
  show();
  element.querySelector('[data-part="views"]').inert = false; // Until now, a click would have been lost.
  addEventListener("tuneboard:moved", () => urlParameter("tab") === "data" && show());
  element.addEventListener("click", ({ target }) => {
    const { showView: view, showRows: rows } = target.closest("[data-show-view], [data-show-rows]")?.dataset ?? {};
    if (view) showView(view);
    if (rows) showRows(JSON.parse(rows));
  });
}
