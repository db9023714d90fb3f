// The buttons of the audit's findings: apply a cure, undo it, see its rows, and choose between conflicting answers.

import { dataEdited, showRows } from "./data_views.js";
import * as draft from "./draft.js";
import { fillSlots, post } from "./live.js";

// `shownCheck` gives the key of the audit that the page shows.
export function mountCures(element, shownCheck) {
  const dialog = element.querySelector("#compare-rows");
  const picks = new Map(); // by conflict: the chosen button's `value`, and how many rows that leaves out
  let compared = {};
  let undo = null;
  let isBusy = false;

  async function alone(work) {
    if (isBusy) return;
    isBusy = true;
    element.querySelector('[data-slot="audit"]').ariaBusy = true;
    try {
      await draft.settled();
      await work();
    } finally {
      isBusy = false;
      element.querySelector('[data-slot="audit"]').ariaBusy = false;
    }
  }

  function tell(slots) {
    fillSlots(element, slots);
    element.querySelector('[data-slot="cured"]').scrollIntoView({ block: "nearest" });
  }

  // A `setting` has the overrides that apply it, and those that take it back.
  async function apply(request, setting) {
    const { slots, changes } = await draft.ask("data/cures/apply", request);
    tell(slots);
    if (!changes) return;
    if (setting) draft.edit({ kind: "answer", overrides: setting[0] });
    else dataEdited();
    undo = async () => {
      tell((await draft.ask("data/cures/undo", { changes })).slots);
      if (setting) draft.edit({ kind: "answer", overrides: setting[1] });
      else dataEdited();
    };
  }

  async function compare(request) {
    const { slots } = await post("data/cures/compare", request);
    compared = request;
    fillSlots(element, slots);
    for (const group of dialog.querySelectorAll("[data-conflict]"))
      group.querySelector(`[value="${picks.get(Number(group.dataset.conflict))?.value ?? ""}"]`).checked = true;
    countPicks();
    if (!dialog.open) dialog.showModal();
  }

  function countPicks() {
    const button = dialog.querySelector("[data-apply-picks]");
    if (!button) return;
    const rows = [...picks.values()].reduce((sum, pick) => sum + pick.rows, 0);
    button.textContent = button.dataset.applyPicks.replace("#", rows.toLocaleString());
    button.disabled = !rows;
  }

  dialog.addEventListener("change", ({ target }) => {
    const conflict = Number(target.closest("[data-conflict]").dataset.conflict);
    if (target.value) picks.set(conflict, { value: target.value, rows: Number(target.dataset.rows) });
    else picks.delete(conflict);
    countPicks();
  });

  element.addEventListener("click", async ({ target }) => {
    const data = target.closest("button")?.dataset ?? {};
    const check = shownCheck();
    if (data.cure) await alone(() => apply({ check, cure: Number(data.cure) }, JSON.parse(data.setting ?? "null")));
    if ("undoCure" in data) await alone(undo);
    if (data.curedRows) {
      const request = { check, cure: Number(data.curedRows), dataset: Number(data.dataset) };
      const { rows, slots } = await post("data/cures/rows", request);
      if (rows) showRows(rows);
      else tell(slots);
    }
    if (data.compare) {
      if (check !== compared.check) picks.clear(); // Otherwise they outlast a dialog that was closed by mistake.
      await compare({ check, name: data.compare, page: 0 });
    }
    if (data.page) await compare({ ...compared, page: compared.page + Number(data.page) });
    if (data.applyPicks) {
      const chosen = [...picks].map(([conflict, { value }]) => [conflict, JSON.parse(value)]);
      await alone(() => apply({ check: compared.check, picks: chosen }));
    }
    if ("close" in data || data.applyPicks) dialog.close();
  });

  // What was done to other data cannot be undone from here.
  draft.onChange(({ lastEdit }) => {
    if (!["edited", "latest", "answer", "refresh"].includes(lastEdit.kind)) fillSlots(element, { cured: "" });
  });
}
