// The Runs tab, and its selected run. The page holds its own cursor in the log, so the server keeps no state.

import { Chart } from "./chart.js";
import { isComparing, mountComparison } from "./compare.js";
import { evaluateAgainstEarlier } from "./corrections.js";
import { showView } from "./data_views.js";
import { edit } from "./draft.js";
import { fillSlots, poll, post } from "./live.js";
import { mountNotes } from "./notes.js";
import { mountPacks } from "./packs.js";
import { forgetWeights, navigate, selectedRun, selectRun } from "./page.js";
import { mountTable } from "./table.js";
import { withLocalTimes } from "./time.js";

const DOUBLE_CLICK_MS = 700;

export function mount(element) {
  const part = (name) => element.querySelector(`[data-part="${name}"]`);
  const table = mountTable(element);
  const log = element.querySelector(".tb-log");
  const chart = new Chart(part("chart"), showRows);
  const nameBox = part("upkeep").querySelector('[name="name"]');
  const showNotes = mountNotes(element, () => {
    refreshRun(); // A reply that is on its way may have the notes as they were.
    table.refresh();
  });
  let shown = {};
  let lastAction = {};

  mountComparison(element, table.refresh);
  mountPacks(element);

  // The box keeps what is being typed in it, and what the server has refused.
  function showName(name, isNew) {
    if (isNew || nameBox.value === nameBox.dataset.stored) nameBox.value = name;
    Object.assign(nameBox.dataset, { stored: name, of: shown.run });
  }

  function showLog(tail) {
    const hasSelection = log.contains(getSelection().focusNode) && !getSelection().isCollapsed;
    if (log.textContent === tail || hasSelection) return;
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 30;
    log.textContent = tail;
    if (following) log.scrollTop = log.scrollHeight;
  }

  async function showRows(first, last) {
    fillSlots(element, await post("runs/rows", { run: shown.run, first, last }));
    element.querySelector('[data-slot="rows"]').scrollIntoView({ block: "nearest", behavior: "smooth" });
  }

  function showValidation() {
    const cell = element.querySelector('[data-measure^="eval_"] dd');
    const { x, y } = chart.curves[cell.parentElement.dataset.measure];
    if (!y.length) return;
    cell.firstChild.textContent = `${y.at(-1).toFixed(3)} `;
    const hasHistory = y.length > 1;
    const template = hasHistory ? chart.labels.from : chart.labels.at;
    cell.lastElementChild.textContent = template.replace("{value}", hasHistory ? y[0].toFixed(3) : x[0]);
  }

  const refreshRun = poll(element, async (signal) => {
    const run = selectedRun();
    if (!run || isComparing()) {
      part("run").hidden = true;
      shown = {};
      showNotes(null);
      return 1000;
    }
    const isNew = run !== shown.run;
    const reply = await post("runs/watch", isNew ? { run, cursor: [0, 0] } : shown, signal);
    part("missing").hidden = !reply.missing;
    part("run").hidden = Boolean(reply.missing);
    showNotes(reply.missing ? null : { run, ...reply.typed });
    if (reply.missing) return 1000;
    if (isNew) {
      fillSlots(element, { refusal: "", rows: "", unsaved: "" });
      chart.resetZoom();
      chart.setViews(reply.views);
    }
    shown = { run, cursor: reply.cursor, stamp: reply.more ? null : reply.stamp };
    fillSlots(element, reply.slots);
    table.update(run, reply.row);
    showName(reply.typed.name, isNew);
    part("log").hidden = !reply.live && !reply.log;
    showLog(withLocalTimes(reply.log, reply.logged_at));
    chart.add(reply.points, reply.total, reply.restarted);
    showValidation();
    part("run").classList.toggle("stepless", !reply.live && !chart.curves.loss.x.length);
    if (reply.more) return 0;
    await chart.draw();
    return reply.pause * 1000;
  });

  async function act({ action, confirm: question }) {
    const { run } = shown;
    if (["evaluate", "chat", "export"].includes(action)) return navigate(action);
    if (action === "close") return fillSlots(element, { rows: "" });
    if (["clone", "fix", "mend"].includes(action)) {
      edit({ kind: "clone", run });
      return action === "mend" ? showView("audit") : navigate("train");
    }
    if (action === "further") {
      edit({ kind: "further", run });
      return navigate("train");
    }
    if (action === "log") {
      part("log").open = true;
      return part("log").scrollIntoView({ block: "center" });
    }
    // Abort gives way to Force stop, and that to Resume, so a double click must count once.
    const isRepeat = lastAction.run === run && performance.now() - lastAction.time < DOUBLE_CLICK_MS;
    if (isRepeat || (question && !confirm(question))) return;
    if (!["save", "sooner", "later"].includes(action)) lastAction = { run, time: performance.now() };
    const { refusal } = await post("runs/act", { run, action });
    fillSlots(element, { refusal });
    if (action === "delete" && !refusal) {
      table.remove(run);
      selectRun(null);
    }
    refreshRun();
    table.refresh();
  }

  async function takeAdvice(button) {
    if (button.ariaBusy === "true") return;
    button.ariaBusy = "true";
    try {
      const { run, refusal } = await post("runs/advice", { run: shown.run, advice: button.dataset.advice });
      fillSlots(element, { refusal });
      if (run) forgetWeights(run);
      if (run && run !== shown.run) navigate("runs", run);
    } finally {
      button.ariaBusy = "false";
    }
    refreshRun();
    table.refresh();
  }

  part("run").addEventListener("click", ({ target }) => {
    if (target.dataset.action) act(target.dataset);
    if (target.dataset.advice) takeAdvice(target);
    if (target.dataset.evaluateAgainst) evaluateAgainstEarlier(element, shown.run, target);
  });
  nameBox.addEventListener("change", async ({ target }) => {
    const { refusal } = await post("runs/act", { run: target.dataset.of, action: "name", value: target.value });
    fillSlots(element, { unsaved: refusal });
    table.refresh();
  });
}
