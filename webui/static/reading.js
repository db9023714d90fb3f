// Takes what the user says about the data: an answer to a question, a sheet, a header row, or a role's columns.

import { edit } from "./draft.js";

// `answer` and `table` are given overrides, and `columns` is given `{ role, columns }`.
// `table` is needed only where a file's raw table is shown.
export function onAnswers(element, { answer, table, columns }) {
  element.addEventListener("click", ({ target }) => {
    const { overrides, header } = target.closest("[data-overrides], [data-header]")?.dataset ?? {};
    if (overrides) answer(JSON.parse(overrides));
    const isSelectingText = !getSelection().isCollapsed;
    if (header && !isSelectingText && !target.closest(".header")) table(JSON.parse(header));
    if (target.matches("[data-add-column]")) {
      target.hidden = true;
      target.previousElementSibling.hidden = false;
      target.previousElementSibling.focus();
    }
  });
  element.addEventListener("change", ({ target }) => {
    if (target.matches("[data-table]")) table(JSON.parse(target.value));
    const picker = target.closest(".tb-picker");
    if (!picker) return;
    const chosen = [...picker.querySelectorAll("select")].map((box) => box.value).filter(Boolean);
    columns({ role: picker.dataset.role, columns: chosen });
  });
}

// Turns the answers into edits of the draft.
export function takeAnswers(element) {
  onAnswers(element, {
    answer: (overrides) => edit({ kind: "answer", overrides }),
    table: (overrides) => edit({ kind: "table", overrides }),
    columns: (picked) => edit({ kind: "columns", ...picked }),
  });
}
