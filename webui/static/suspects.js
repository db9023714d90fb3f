// The Data tab's view of the likely wrong labels. It is offered only for data that has labels.

import { dataEdited, onDataEdited, showView } from "./data_views.js";
import * as draft from "./draft.js";
import { pickLabels } from "./label_picker.js";
import { fillSlots, poll } from "./live.js";

const ACTIONS = { a: "accept", k: "keep", o: "pick", l: "leave_out", u: "reopen" };
const MOVES = { ArrowUp: -1, ArrowDown: 1 };
const EDITS = ["accept", "pick", "leave_out", "reopen", "bulk", "undo_bulk"];

export function mountSuspects(element, button) {
  const rows = () => [...element.querySelectorAll("li.tb-suspect")];
  let shown = {};
  let queue = Promise.resolve();

  // Requests go one at a time, so that quick keys are applied in their order, and no late reply hides a newer one.
  function request(body = {}) {
    const sent = queue.then(async () => {
      await draft.settled();
      const reply = await draft.ask("suspects/show", { job: shown.job, start: shown.start, ...body });
      const focused = rows().indexOf(document.activeElement.closest("li"));
      const staysOnPage = reply.start === shown.start;
      shown = reply;
      fillSlots(element, body.action || reply.refusal ? { ...reply.slots, refusal: reply.refusal } : reply.slots);
      if (focused >= 0 && staysOnPage) focus(rows()[focused]);
      if (EDITS.includes(body.action)) dataEdited();
    });
    queue = sent.catch(() => {});
    return sent;
  }

  function focus(row) {
    for (const other of rows()) other.tabIndex = other === row ? 0 : -1;
    row?.focus({ preventScroll: true });
  }

  async function turn(step) {
    const { disabled, dataset } = element.querySelector(`[data-turn="${step}"]`);
    if (disabled) return;
    document.activeElement.blur(); // A key that is pressed meanwhile is not meant for the row that had the focus.
    await request({ start: Number(dataset.start) });
    focus(rows().at(step > 0 ? 0 : -1));
    document.activeElement.scrollIntoView({ block: "center" });
  }

  function move(from, step) {
    const next = rows()[rows().findIndex((row) => row.dataset.id === from.dataset.id) + step];
    if (!next) return turn(step);
    focus(next);
    next.scrollIntoView({ block: "nearest" });
  }

  async function decide(row, action) {
    if (!row.querySelector(`[data-action="${action}"]`)) return;
    const body = { action, id: row.dataset.id, dataset: Number(row.dataset.dataset) };
    if (action === "pick") {
      const text = row.querySelector('[data-part="text"]').textContent;
      const choices = { text, labels: shown.labels, chosen: JSON.parse(row.dataset.labels), several: shown.several };
      body.labels = await pickLabels(element.querySelector("dialog"), choices);
      if (!body.labels) return;
    }
    focus(row);
    await Promise.all([request(body), action !== "reopen" && move(row, 1)]);
  }

  element.addEventListener("click", async ({ target }) => {
    const { action, turn: step } = target.dataset;
    const row = target.closest("li.tb-suspect");
    if (step) return turn(Number(step));
    if (!action) return;
    if (row) return decide(row, action);
    await request({ action, start: null });
    refresh();
  });
  element.addEventListener("keydown", (event) => {
    const row = event.target.closest("li.tb-suspect");
    const action = ACTIONS[event.key.toLowerCase()];
    if (!row || event.ctrlKey || event.metaKey || event.altKey || !(action || MOVES[event.key])) return;
    event.preventDefault();
    if (!action) move(row, MOVES[event.key]);
    else if (!event.repeat) decide(row, action);
  });

  const refresh = poll(element, async () => {
    await request();
    return shown.isLive ? 500 : 10_000;
  });

  let offeredFor = null;
  const offer = poll(element.parentElement, async (signal) => {
    const current = await draft.settled();
    if (current.source !== offeredFor) {
      const { isOffered } = await draft.ask("suspects/offer", {}, signal);
      offeredFor = current.source;
      button.hidden = !isOffered;
      if (!isOffered && !element.hidden) showView("audit");
    }
    return 1000;
  });
  draft.onChange(offer);
  onDataEdited(() => element.contains(document.activeElement) || refresh());
}
