// The Export tab's list of jobs.

import { copyText, fillSlots, poll, post } from "./live.js";
import { chosenModels } from "./page.js";

export function mount(element) {
  let shown = {};
  poll(element, async (signal) => {
    const run = chosenModels.export?.run;
    if (!run) return 250;
    const { slots, stamp } = await post("export/watch", run === shown.run ? shown : { run }, signal);
    shown = { run, stamp };
    const opened = [...element.querySelectorAll("details[open]")].map((details) => details.dataset.jobDetails);
    fillSlots(element, slots);
    for (const details of element.querySelectorAll("details"))
      details.open = opened.includes(details.dataset.jobDetails);
    return 250;
  });
  element.addEventListener("click", async ({ target }) => {
    if ("copy" in target.dataset) copyText(target.previousElementSibling);
    if (!target.dataset.job) return;
    const { refusal } = await post("export/abort", { run: shown.run, job: target.dataset.job });
    fillSlots(element, { refusal });
  });
}
