// The Export tab's list of jobs.

import { ask, fill, keepFresh } from "./live.js";
import { picked } from "./page.js";

export function mount(element) {
  let shown = {};
  keepFresh(element, async (signal) => {
    const run = picked.export?.run;
    if (!run) return 250;
    const { slots, stamp } = await ask("export/watch", run === shown.run ? shown : { run }, signal);
    shown = { run, stamp };
    fill(element, slots);
    return 250;
  });
  element.addEventListener("click", async ({ target }) => {
    if ("copy" in target.dataset) navigator.clipboard.writeText(target.previousElementSibling.textContent);
    if (!target.dataset.job) return;
    const { refusal } = await ask("export/abort", { run: shown.run, job: target.dataset.job });
    fill(element, { refusal });
  });
}
