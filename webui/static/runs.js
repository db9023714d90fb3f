// The Runs tab, and its selected run. The page holds its own place in the log, so the server remembers nothing about it.

import { Chart } from "./chart.js";
import { mountSeveral, showsSeveral } from "./compare.js";
import { ask, fill, keepFresh } from "./live.js";
import { go, select, selected } from "./page.js";
import { mountTable } from "./table.js";

const DOUBLE_CLICK_MS = 700;

export function mount(element, raise) {
  const part = (name) => element.querySelector(`[data-part="${name}"]`);
  const table = mountTable(element);
  const log = element.querySelector(".tb-log");
  const chart = new Chart(part("chart"), showRows);
  let shown = {};
  let lastAction = {};

  mountSeveral(element, raise, table.refresh);

  // A box keeps what is being typed in it, and what the server has refused.
  function showTyped(typed, isNew) {
    for (const box of part("upkeep").querySelectorAll("[name]")) {
      if (isNew || box.value === box.dataset.stored) box.value = typed[box.name];
      Object.assign(box.dataset, { stored: typed[box.name], of: shown.run });
    }
  }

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
    if (!run || showsSeveral()) return (part("run").hidden = true), (shown = {}), 1000;
    const isNew = run !== shown.run;
    const news = await ask("runs/watch", isNew ? { run, cursor: [0, 0] } : shown, signal);
    part("missing").hidden = !news.missing;
    part("run").hidden = Boolean(news.missing);
    if (news.missing) return 1000;
    if (isNew) {
      fill(element, { refusal: "", rows: "", unsaved: "" });
      chart.resetZoom();
      chart.offer(news.views);
    }
    shown = { run, cursor: news.cursor, stamp: news.more ? null : news.stamp };
    fill(element, news.slots);
    table.update(run, news.row);
    showTyped(news.typed, isNew);
    part("log").hidden = !news.live && !news.log;
    showLog(news.log);
    chart.add(news.points, news.total, news.restarted);
    showValidation();
    part("run").classList.toggle("stepless", !news.live && !chart.curves.loss.x.length);
    if (news.more) return 0;
    await chart.draw();
    return news.pause * 1000;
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
      table.remove(run);
      select(null);
    }
    refreshRun();
    table.refresh();
  }

  part("run").addEventListener("click", ({ target }) => target.dataset.action && act(target.dataset));
  part("upkeep").addEventListener("change", async ({ target }) => {
    const { refusal } = await ask("runs/act", { run: target.dataset.of, action: target.name, value: target.value });
    fill(element, { unsaved: refusal });
    table.refresh();
  });
}
