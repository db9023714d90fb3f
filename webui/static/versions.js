// The version of the data that is in use: its picker in the Data tab, and its note in the Train tab.

import { showRows } from "./data_views.js";
import * as draft from "./draft.js";
import { fillSlots, poll } from "./live.js";

const LOOK_AGAIN_MS = 5000;
const datasetOf = (control) => Number(control.closest("[data-dataset]").dataset.dataset);

async function download(button) {
  button.ariaBusy = "true";
  try {
    const reply = await draft.ask("data/rows/download", { dataset: datasetOf(button) });
    if (reply.problems) button.parentElement.insertAdjacentHTML("beforeend", reply.problems);
    if (!reply.download) return;
    const href = `tuneboard/data/versions/${reply.download.map(encodeURIComponent).join("/")}`;
    Object.assign(document.createElement("a"), { href, download: "" }).click();
  } finally {
    button.ariaBusy = "false";
  }
}

export function mountVersions(element) {
  const refresh = poll(element, async (signal) => {
    await draft.settled();
    fillSlots(element, (await draft.ask("data/version", {}, signal)).slots);
    return LOOK_AGAIN_MS;
  });
  draft.onChange(refresh);
  element.addEventListener("change", ({ target }) => {
    draft.edit({ kind: "version", dataset: datasetOf(target), number: target.value ? Number(target.value) : null });
  });
  element.addEventListener(
    "click",
    ({ target }) => target.matches("[data-download]") && download(target).then(refresh),
  );
}

// Has the draft name the latest version once the Train tab is in view, but not under the user's fingers.
// Returns the function that is told whether the draft lags behind. Start takes the latest version either way.
export function followVersions(element) {
  let isBehind = false;
  let tried = null; // the text of the draft for which that was last done. It may fail, and is not repeated.
  let source;
  function follow() {
    const isTyping = document.activeElement.matches("[name=dataset], #yaml *");
    if (!isBehind || isTyping || !element.offsetParent || tried === source) return;
    tried = source;
    draft.edit({ kind: "latest" });
  }
  draft.onChange((change) => {
    isBehind = false;
    source = change.draft.source;
    if (change.lastEdit.kind !== "latest") tried = null;
  });
  addEventListener("tuneboard:moved", () => setTimeout(follow, 100));
  element.addEventListener("focusout", () => setTimeout(follow));
  element.addEventListener("click", ({ target }) => {
    if (target.matches("[data-use-latest]")) draft.edit({ kind: "version", dataset: datasetOf(target), number: null });
    if (target.dataset.showRows) showRows(JSON.parse(target.dataset.showRows));
  });
  return (lags) => {
    isBehind = lags;
    follow();
  };
}
