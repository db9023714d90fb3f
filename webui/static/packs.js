// Moving runs, in the Runs tab: download a pack, upload one, and say where a missing file is now.

import { post, showMessage, showTrouble, troubleOf } from "./connection.js";
import { fillSlots } from "./live.js";
import { navigate, selectedRun } from "./page.js";
import { inWords, onChosen, uploadRequest } from "./uploads.js";

function showRefusal(place, { status, response }) {
  if (troubleOf(status) !== "failed") showTrouble(troubleOf(status));
  const note = Object.assign(document.createElement("div"), { className: "tb-note error", role: "alert" });
  note.textContent = response?.problems ? inWords(response.problems) : place.dataset.failed;
  place.replaceChildren(note);
}

function upload(file, opener) {
  const button = opener.querySelector("[data-choose-pack]");
  const bar = opener.querySelector("progress");
  const refusal = opener.querySelector('[data-part="unopened"]');
  const trust = opener.querySelector('[name="trust"]');
  refusal.replaceChildren();
  button.disabled = true;
  const request = uploadRequest(bar);
  request.upload.onload = () => {
    bar.removeAttribute("value");
    showMessage(opener, "unpacking");
  };
  request.onloadend = () => {
    button.disabled = false;
    bar.hidden = true;
    showMessage(opener, null);
    if (request.status !== 201) return showRefusal(refusal, request);
    if (trust) trust.checked = false;
    navigate("runs", request.response.id);
  };
  request.open("PUT", `api/v1/packs/${encodeURIComponent(file.name)}?trust_remote_code=${Boolean(trust?.checked)}`);
  request.send(file);
}

export function mountPacks(element) {
  async function describe(withData) {
    const run = selectedRun();
    const slots = await post("runs/pack", { run, withData });
    if (run !== selectedRun()) return;
    fillSlots(element, slots);
    element.querySelector('[data-slot="pack"]').scrollIntoView({ block: "nearest" });
  }

  async function relocate(question) {
    const typed = question.querySelector("input").value;
    if (typed.trim()) fillSlots(element, await post("runs/relocate", { old: question.dataset.gone, new: typed }));
  }

  for (const opener of element.querySelectorAll(".tb-opener")) {
    const chooser = opener.querySelector('[type="file"]');
    opener.querySelector("[data-choose-pack]").addEventListener("click", () => chooser.click());
    onChosen(chooser, ([file]) => upload(file, opener));
  }
  element.addEventListener("click", ({ target }) => {
    if (target.matches("[data-pack]")) describe(false);
    if (target.matches("[data-with-data]")) describe(target.checked);
    if (target.matches("[data-gone] button")) relocate(target.closest("[data-gone]"));
  });
  element.addEventListener("keydown", ({ target, key }) => {
    if (key === "Enter" && target.matches("[data-gone] input")) relocate(target.closest("[data-gone]"));
  });
  addEventListener("tuneboard:moved", () => fillSlots(element, { pack: "" }));
}
