// The Data tab's Rows view: the table with its search, filters and keys, and the list of changes.

import { dataEdited, onDataEdited, onShowRows } from "./data_views.js";
import * as draft from "./draft.js";
import { fillSlots, poll } from "./live.js";
import { takeAnswers } from "./reading.js";
import { connectRowForm } from "./row_form.js";

const TYPING_PAUSE_MS = 200;
const LOOK_AGAIN_MS = 3000; // for the edits of other users, and the end of the audit
const EVERY_ROW = { search: "", filter: "all", label: "", selection: null, stay: [], page: 0 };

export function mountRows(element) {
  const part = (name) => element.querySelector(`[data-part="${name}"]`);
  const search = element.querySelector("input[type=search]");
  const rows = () => [...element.querySelectorAll("[data-row]")];
  let query = { dataset: 0, ...EVERY_ROW };
  let stamp = null; // of the page that is shown; null once that is outdated
  let check = "";
  let audited = null; // the text of the draft that `check` is the audit of
  let focused = null; // the id of the row that has the focus, or is to get it; `true` for the first
  let editing = null; // the id of the row in the dialog
  let timer;

  const ask = (route, body, signal) => draft.ask(`data/rows${route}`, { ...query, check, ...body }, signal);

  function focusRow(row) {
    for (const other of rows()) other.tabIndex = other === row ? 0 : -1;
    row?.focus();
  }

  async function findAudit({ source }) {
    if (source === audited) return;
    audited = source;
    check = (await ask("/audit")).check;
    if (check) refresh();
  }

  const refresh = poll(element, async (signal) => {
    const current = await draft.settled();
    const reply = await ask("", { stamp }, signal);
    stamp = reply.stamp ?? null;
    part("empty").hidden = !reply.isEmpty;
    part("mend").hidden = Boolean(reply.isEmpty);
    part("card").hidden = Boolean(reply.problems);
    if (reply.problems) fillSlots(element, { problems: reply.problems, notes: "", history: "" });
    if (reply.slots) show(reply);
    part("history").hidden = !element.querySelector(".tb-changes");
    if (reply.slots) findAudit(current).catch(console.warn);
    return LOOK_AGAIN_MS;
  });

  function show({ slots, page, ids, isEarlier }) {
    const wanted = focused ?? document.activeElement.closest("[data-row]")?.dataset.row;
    focused = null;
    query.page = page;
    if (ids) query.selection = { title: query.selection?.title, ids };
    fillSlots(element, { ...slots, problems: "" });
    if (isEarlier) fillSlots(element, { done: "" });
    element.querySelector("[data-add]").hidden = isEarlier;
    part("card").ariaBusy = "false";
    if (wanted) focusRow(rows().find(({ dataset }) => dataset.row === wanted) ?? rows()[0]);
  }

  function lookAnew() {
    stamp = null;
    refresh();
  }

  function look(changes) {
    clearTimeout(timer);
    query = { ...query, stay: [], page: 0, ...changes };
    part("selection").hidden = !query.selection;
    part("selection").firstElementChild.textContent = query.selection?.title ?? "";
    part("card").ariaBusy = "true";
    element.querySelector('[data-slot="table"]').scrollTop = 0;
    lookAnew();
  }

  function turnPage(step) {
    if (element.querySelector(`[data-page="${step}"]:enabled`)) look({ page: query.page + step, stay: query.stay });
  }

  async function edit(request) {
    const reply = await ask("/edit", request);
    if (reply.problems) return reply;
    fillSlots(element, { done: reply.done });
    if (reply.original) draft.edit({ kind: "original", dataset: query.dataset, entry: reply.original });
    if (reply.row) query.stay = [...query.stay, reply.row];
    if (reply.row && request.action === "save" && !request.row) {
      query.page = Number.MAX_SAFE_INTEGER; // A new row is the last.
      focused = reply.row;
    }
    dataEdited();
    return reply;
  }

  async function act(button) {
    const { action, change, confirm: question } = button?.dataset ?? {};
    if (!action || (question && !confirm(question))) return;
    const { problems } = await edit({ action, change, row: button.closest("[data-row]")?.dataset.row });
    if (problems) fillSlots(element, { done: problems });
  }

  const openForm = connectRowForm(element.querySelector("dialog"), (request) => edit({ ...request, row: editing }));
  element.querySelector("dialog").addEventListener("close", () => {
    const hasLostFocus = document.activeElement === document.body; // The table was drawn anew meanwhile.
    if (hasLostFocus) focusRow(rows().find(({ dataset }) => dataset.row === editing));
  });
  async function open(row, column) {
    const { form, problems } = await ask("/form", { row });
    if (problems) return fillSlots(element, { done: problems });
    editing = row;
    openForm(form, column);
  }

  element.addEventListener("click", ({ target }) => {
    const row = target.closest("[data-row]");
    const { page, changeRows } = target.dataset;
    if (target.dataset.action) act(target);
    else if (row && getSelection().isCollapsed) open(row.dataset.row, target.closest("td")?.dataset.column);
    if (page) turnPage(Number(page));
    if (target.matches("[data-add]")) open(null);
    if (part("selection").contains(target)) look({ selection: null });
    if (changeRows) {
      search.value = "";
      look({ ...EVERY_ROW, selection: { title: target.textContent, change: Number(changeRows) } });
      part("card").scrollIntoView({ block: "nearest" });
    }
  });

  element.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (target.closest("dialog")) return;
    const row = target.matches("[data-row]") && target;
    const toRow = (step) => () => focusRow(rows()[rows().indexOf(row) + step] ?? row);
    const toPage = (step) => () => {
      focused = true;
      turnPage(step);
    };
    const toggle = () => act(row.querySelector("[data-action]"));
    const undo = () => act(element.querySelector('[data-slot="done"] [data-action]'));
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
    const onRow = {
      ArrowDown: toRow(1),
      ArrowUp: toRow(-1),
      ArrowRight: toPage(1),
      ArrowLeft: toPage(-1),
      Enter: () => open(row.dataset.row),
      Delete: toggle,
      Backspace: toggle,
      "/": () => search.focus(),
    };
    const inSearch = { ArrowDown: () => focusRow(rows()[0]) };
    const onAnyRow = hasModifier ? { z: undo } : onRow;
    const keys = row ? onAnyRow : inSearch;
    if (!(row || target === search) || !Object.hasOwn(keys, key)) return;
    event.preventDefault();
    keys[key]();
  });

  search.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => look({ search: search.value }), TYPING_PAUSE_MS);
  });
  element.querySelector('[data-slot="filters"]').addEventListener("change", ({ target: { name, value } }) => {
    look(name === "dataset" ? { dataset: Number(value), label: "", selection: null } : { [name]: value });
  });

  onShowRows(({ dataset = 0, filter = "all", ...selection }) => {
    search.value = "";
    look({ ...EVERY_ROW, dataset, filter, selection: selection.ids || selection.places ? selection : null });
  });
  onDataEdited(lookAnew);
  let dataName;
  draft.onChange(({ view, lastEdit }) => {
    const isOtherData = view.entries.dataset !== dataName && !["latest", "version"].includes(lastEdit.kind);
    if (isOtherData && dataName !== undefined) {
      search.value = "";
      fillSlots(element, { done: "", table: "", pager: "" });
      look({ dataset: 0, ...EVERY_ROW });
    } else if (lastEdit.kind !== "edited" || element.querySelector('[data-action="restore"]')) lookAnew();
    dataName = view.entries.dataset;
  });
  takeAnswers(element);
}
