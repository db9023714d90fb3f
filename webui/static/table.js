// The Runs tab's table: its search, its ticks, and the form that opens another tool's folder.

import { showsSeveral, ticked } from "./compare.js";
import { ask, keepFresh } from "./live.js";
import { go, parameter, remember, select, selected } from "./page.js";

export function mountTable(element) {
  const part = (name) => element.querySelector(`[data-part="${name}"]`);
  const rows = element.querySelector("tbody");
  const most = Number(element.querySelector("[data-most]").dataset.most);
  const rowOf = (id) => rows.querySelector(`:is([data-run="${CSS.escape(id ?? "")}"], [data-sweep="${CSS.escape(id ?? "")}"])`);
  let version = null;

  function mark() {
    const [ticks, words] = [ticked(), part("search").value.toLowerCase().split(/\s+/)];
    const current = parameter("sweep") ? [parameter("sweep")] : showsSeveral() ? ticks : [selected()];
    for (const row of rows.children) {
      const [id, box] = [row.dataset.run ?? row.dataset.sweep, row.querySelector("input")];
      row.hidden = !words.every((word) => row.dataset.words.includes(word));
      row.ariaCurrent = current.includes(id) ? "true" : null;
      if (box) Object.assign(box, { checked: ticks.includes(id), disabled: ticks.length >= most && !ticks.includes(id) });
    }
    part("no-match").hidden = Boolean(rows.querySelector("tr:not([hidden])"));
    part("tick-more").hidden = ticks.length !== 1;
  }

  // All but the tick and the link, which may have the focus.
  function update(id, markup) {
    const fresh = Object.assign(document.createElement("template"), { innerHTML: markup }).content.querySelector("tr");
    for (const [at, cell] of [...(rowOf(id)?.cells ?? [])].entries()) {
      if (at > 1 && cell.innerHTML !== fresh.cells[at].innerHTML) cell.innerHTML = fresh.cells[at].innerHTML;
    }
  }

  function replace(markup) {
    const focused = rows.contains(document.activeElement) && document.activeElement;
    const { run, sweep } = focused ? focused.closest("tr").dataset : {};
    rows.innerHTML = markup;
    if (focused) rowOf(run ?? sweep)?.querySelector(focused.localName)?.focus({ preventScroll: true });
  }

  const refresh = keepFresh(element, async (signal) => {
    mark();
    const table = await ask("runs/table", { version }, signal);
    if (table.all !== null) replace(table.all);
    for (const [id, markup] of Object.entries(table.live)) update(id, markup);
    version = table.version;
    part("empty").hidden = rows.children.length > 0;
    part("content").hidden = rows.children.length === 0;
    const newest = rows.querySelector("[data-run]");
    if (!selected() && !showsSeveral() && newest) select(newest.dataset.run);
    mark();
    return 3000;
  });

  part("search").addEventListener("input", mark);
  rows.addEventListener("change", ({ target }) => {
    const { run } = target.closest("tr").dataset;
    const others = ticked().filter((id) => id !== run && rowOf(id));
    remember({ compare: String(target.checked ? [...others, run] : others), sweep: null }, false);
  });
  element.addEventListener("click", (event) => {
    const { run, sweep } = event.target.closest("[data-run], [data-sweep]")?.dataset ?? {};
    if (!(run || sweep) || event.target.closest("label") || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    go("runs", run ?? selected(), sweep);
  });
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    const { run, refusal } = await ask("runs/open", Object.fromEntries(new FormData(event.target)));
    event.target.nextElementSibling.innerHTML = refusal;
    if (run) event.target.reset(), go("runs", run);
  });
  return { refresh, update, remove: (id) => rowOf(id)?.remove() };
}
