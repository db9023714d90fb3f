// Corrects the rows of Evaluate and Predict, and starts Retrain. The server keeps the corrections, in the data's log.

import { setAgainst } from "./against.js";
import { dataEdited } from "./data_views.js";
import { fillSlots, post } from "./live.js";
import { navigate } from "./page.js";

const filledWith = new WeakMap();
const beforeForm = new WeakMap();

function fill(place, markup) {
  if (!place || filledWith.get(place) === markup) return;
  const hadFocus = place.contains(document.activeElement);
  place.innerHTML = markup.trim();
  filledWith.set(place, markup);
  if (hadFocus) place.querySelector("button")?.focus({ preventScroll: true });
}

function showRefusal(place, markup) {
  place.querySelector(".tb-note.error")?.remove();
  place.insertAdjacentHTML("beforeend", markup);
  if (markup) place.lastElementChild.scrollIntoView({ block: "nearest" });
}

async function whileBusy(place, work) {
  if (place.ariaBusy === "true") return;
  place.ariaBusy = "true";
  try {
    await work();
  } finally {
    place.ariaBusy = "false";
  }
}

function typedAnswer(form) {
  const typed = form.elements.answer.value;
  if (!form.querySelector("fieldset")) return typed;
  return [...[...form.querySelectorAll(":checked")].map((box) => box.value), ...(typed.trim() ? [typed] : [])];
}

// `shownJob` gives `{ run, job }`. Returns a function to call when the rows have been drawn anew.
export function mountCorrections(element, tab, shownJob) {
  let queue = Promise.resolve(); // One request at a time, so that no late reply shows an earlier state.

  // `acting` is the place of the row that `action` is about.
  async function exchange(action = {}, acting = null) {
    const places = [...element.querySelectorAll("[data-correct]")];
    const bar = element.querySelector("[data-correct-bar]");
    if (!bar) return;
    const rows = places.map(({ dataset }) => Number(dataset.correct));
    if (acting) rows.push(action.row);
    const reply = await post(`${tab}/corrections`, { ...shownJob(), rows, ...action });
    for (const place of places) {
      const keepsForm = place.querySelector("form") && (place !== acting || reply.refusal);
      if (!keepsForm) fill(place, reply.rows[place.dataset.correct] ?? "");
      place.hidden = !place.firstChild;
    }
    if (acting) showRefusal(acting, reply.refusal);
    if (!bar.isConnected) return;
    fill(bar, reply.bar);
    fill(element.querySelector("[data-correct-hint]"), reply.hint);
  }

  function send(action, acting) {
    const sent = queue.then(() => exchange(action, acting));
    queue = sent.catch(() => {});
    return sent;
  }

  function act(place, action, answer) {
    const request = { ...shownJob(), row: Number(place.dataset.correct), action, answer };
    return whileBusy(place, async () => {
      await send(request, place);
      dataEdited();
    });
  }

  async function openForm(place) {
    const { form } = await post(`${tab}/correction-form`, { ...shownJob(), row: Number(place.dataset.correct) });
    beforeForm.set(place, filledWith.get(place));
    fill(place, form);
    place.querySelector("textarea, input")?.focus();
  }

  const closeForm = (place) => fill(place, beforeForm.get(place));

  async function retrain(bar) {
    await queue;
    const { run, refusal } = await post(`${tab}/retrain`, shownJob());
    if (!run) return showRefusal(bar, refusal);
    setAgainst(run, shownJob().run);
    navigate("runs", run);
  }

  element.addEventListener("click", ({ target }) => {
    const { correction, retrained } = target.dataset;
    const place = target.closest("[data-correct]");
    const bar = target.closest("[data-correct-bar]");
    if (correction === "form") openForm(place);
    else if (correction === "cancel") closeForm(place);
    else if (correction) act(place, correction);
    if ("retrain" in target.dataset) whileBusy(bar, () => retrain(bar));
    if (retrained) navigate("runs", retrained);
  });
  element.addEventListener("submit", (event) => {
    const place = event.target.closest("[data-correct]");
    if (!place) return;
    event.preventDefault();
    act(place, "typed", typedAnswer(event.target));
  });
  element.addEventListener("keydown", ({ key, target }) => {
    if (key === "Escape" && target.closest(".tb-correction")) closeForm(target.closest("[data-correct]"));
  });
  // Another tab may have undone a correction, or made one of the same row.
  addEventListener("tuneboard:moved", () => requestAnimationFrame(() => element.offsetParent && send()));
  return () => send();
}

// The button on the page of a retrained run.
export function evaluateAgainstEarlier(element, run, button) {
  return whileBusy(button, async () => {
    const { refusal } = await post("runs/compare-with-earlier", { run });
    fillSlots(element, { refusal });
    if (refusal) return;
    setAgainst(run, button.dataset.evaluateAgainst);
    navigate("evaluate", run);
  });
}
