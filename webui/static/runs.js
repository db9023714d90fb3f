// The Runs tab. The page holds its own place in the log, so the server remembers nothing about it.

import { Chart } from "./chart.js";
import { ask, fill, keepFresh } from "./live.js";
import { go, select, selected } from "./page.js";

const DOUBLE_CLICK_MS = 700;

export function mount(element, raise) {
  const part = (name) => element.querySelector(`[data-part="${name}"]`);
  const rows = element.querySelector("tbody");
  const log = element.querySelector(".tb-log");
  const chart = new Chart(part("chart"), showRows);
  let version = null;
  let shown = {};
  let lastAction = {};

  const rowOf = (run) => rows.querySelector(`[data-run="${CSS.escape(run ?? "")}"]`);

  function markSelected() {
    rows.querySelector("[aria-current]")?.removeAttribute("aria-current");
    rowOf(selected())?.setAttribute("aria-current", "true");
  }

  // All but the first cell, whose link may have the focus.
  function updateRow(run, markup) {
    const fresh = Object.assign(document.createElement("template"), { innerHTML: markup }).content.querySelector("tr");
    for (const [at, cell] of [...(rowOf(run)?.cells ?? [])].entries()) {
      if (at && cell.innerHTML !== fresh.cells[at].innerHTML) cell.innerHTML = fresh.cells[at].innerHTML;
    }
  }

  const refreshTable = keepFresh(element, async (signal) => {
    const table = await ask("runs/table", { version }, signal);
    if (table.all !== null) rows.innerHTML = table.all;
    for (const [run, markup] of Object.entries(table.live)) updateRow(run, markup);
    version = table.version;
    part("empty").hidden = rows.children.length > 0;
    part("content").hidden = rows.children.length === 0;
    if (!selected() && rows.firstElementChild) select(rows.firstElementChild.dataset.run);
    markSelected();
    return 3000;
  });

  function showLog(tail) {
    if (log.textContent === tail || log.contains(getSelection().focusNode) && !getSelection().isCollapsed) return;
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 30;
    log.textContent = tail;
    if (following) log.scrollTop = log.scrollHeight;
  }

  async function showRows(first, last) {
    fill(element, await ask("runs/rows", { run: shown.run, first, last }));
    element.querySelector('[data-slot="rows"]').scrollIntoView({ block: "nearest", behavior: "smooth" });
  }

  function showValidation() {
    const cell = element.querySelector('[data-measure^="eval_"] dd');
    const { x, y } = chart.curves[cell.parentElement.dataset.measure];
    if (!y.length) return;
    cell.firstChild.textContent = `${y.at(-1).toFixed(3)} `;
    const [words, value] = y.length > 1 ? [chart.words.from, y[0].toFixed(3)] : [chart.words.at, x[0]];
    cell.lastElementChild.textContent = words.replace("{value}", value);
  }

  const refreshRun = keepFresh(element, async (signal) => {
    const run = selected();
    if (!run) return 1000;
    const isNew = run !== shown.run;
    const news = await ask("runs/watch", isNew ? { run, cursor: [0, 0] } : shown, signal);
    part("missing").hidden = !news.missing;
    part("run").hidden = Boolean(news.missing);
    if (news.missing) return 1000;
    if (isNew) {
      fill(element, { refusal: "", rows: "" });
      chart.resetZoom();
      chart.offer(news.views);
      markSelected();
    }
    shown = { run, cursor: news.cursor, stamp: news.more ? null : news.stamp };
    fill(element, news.slots);
    updateRow(run, news.row);
    showLog(news.log);
    chart.add(news.points, news.total, news.restarted);
    showValidation();
    part("run").classList.toggle("stepless", !news.live && !chart.curves.loss.x.length);
    if (news.more) return 0;
    await chart.draw();
    return 250;
  });

  async function act({ action, confirm: question }) {
    const { run } = shown;
    if (["evaluate", "chat", "export"].includes(action)) return go(action);
    if (action === "close") return fill(element, { rows: "" });
    if (action === "clone" || action === "fix") return raise.clone({ run }), go("train");
    if (action === "further") return raise.further({ run }), go("train");
    if (action === "log") return (part("log").open = true), part("log").scrollIntoView({ block: "center" });
    // Abort gives way to Force stop, and that to Resume, so a double click must count once.
    const isRepeat = lastAction.run === run && performance.now() - lastAction.time < DOUBLE_CLICK_MS;
    if (isRepeat || (question && !confirm(question))) return;
    if (!["save", "sooner", "later"].includes(action)) lastAction = { run, time: performance.now() };
    const { refusal } = await ask("runs/act", { run, action });
    fill(element, { refusal });
    if (action === "delete" && !refusal) {
      rows.querySelector("[aria-current]")?.remove();
      select(null);
    }
    refreshRun();
    refreshTable();
  }

  element.addEventListener("click", (event) => {
    const row = event.target.closest("[data-run]");
    if (event.target.dataset.action) act(event.target.dataset);
    else if (row && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      go("runs", row.dataset.run);
    }
  });
}
