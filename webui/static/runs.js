// The Runs tab. The page holds its own place in the log, so the server remembers nothing about it.

import { Chart } from "./chart.js";
import { fill, keepFresh } from "./live.js";
import { go, select, selected } from "./page.js";

const DOUBLE_CLICK_MS = 700;

export function mount(element, server, raise) {
  const part = (name) => element.querySelector(`[data-part="${name}"]`);
  const rows = element.querySelector("tbody");
  const log = element.querySelector(".tb-log");
  const chart = new Chart(part("chart"));
  let version = null;
  let shown = { run: null, cursor: [0, 0], state: null };
  let lastAction = -Infinity;

  function markSelected() {
    rows.querySelector("[aria-current]")?.removeAttribute("aria-current");
    rows.querySelector(`[data-run="${CSS.escape(selected() ?? "")}"]`)?.setAttribute("aria-current", "true");
  }

  const refreshTable = keepFresh(element, async () => {
    const table = await server.table({ version });
    if (table.all !== null) rows.innerHTML = table.all;
    for (const [run, markup] of Object.entries(table.live)) {
      const row = rows.querySelector(`[data-run="${CSS.escape(run)}"]`);
      if (!row.matches(":hover, :focus-within")) row.outerHTML = markup;
    }
    version = table.version;
    part("empty").hidden = rows.children.length > 0;
    part("content").hidden = rows.children.length === 0;
    if (!selected() && rows.firstElementChild) select(rows.firstElementChild.dataset.run);
    markSelected();
    return 1500;
  });

  function showLog(tail) {
    if (log.textContent === tail || log.contains(getSelection().focusNode) && !getSelection().isCollapsed) return;
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 30;
    log.textContent = tail;
    if (following) log.scrollTop = log.scrollHeight;
  }

  function showValidation() {
    const { y } = chart.curves.eval_loss;
    const cell = element.querySelector('[data-measure="eval_loss"] dd');
    if (!y.length) return;
    cell.firstChild.textContent = `${y.at(-1).toFixed(4)} `;
    cell.lastElementChild.textContent = y.length > 1 ? chart.words.from.replace("{value}", y[0].toFixed(2)) : "";
  }

  const refreshRun = keepFresh(element, async () => {
    const run = selected();
    if (!run) return 1000;
    const isNew = run !== shown.run;
    const news = await server.watch({ run, cursor: isNew ? [0, 0] : shown.cursor });
    if (run !== selected()) return 0;
    part("missing").hidden = !news.missing;
    part("run").hidden = Boolean(news.missing);
    if (news.missing) return 1000;
    if (isNew) {
      fill(element, { refusal: "" });
      chart.resetZoom();
      markSelected();
    } else if (news.state !== shown.state) refreshTable();
    shown = { run, cursor: news.cursor, state: news.state };
    fill(element, news.slots);
    showLog(news.log);
    chart.add(news.points, news.total, news.restarted);
    showValidation();
    if (news.more) return 0;
    await chart.draw();
    return ["queued", "running", "stopping"].includes(news.state) ? 350 : 1500;
  });

  async function act({ action, confirm: question }) {
    const { run } = shown;
    if (action === "export") return go("export");
    if (action === "clone") return raise.clone({ run }), go("train");
    if (action === "log") return (part("log").open = true), part("log").scrollIntoView({ block: "center" });
    // Abort gives way to Force stop, and that to Resume, so a double click must count once.
    if (performance.now() - lastAction < DOUBLE_CLICK_MS || (question && !confirm(question))) return;
    lastAction = performance.now();
    const { refusal } = await server.act({ run, action });
    fill(element, { refusal });
    if (action === "delete" && !refusal) {
      rows.querySelector("[aria-current]")?.remove();
      select(null);
    }
    refreshRun();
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
