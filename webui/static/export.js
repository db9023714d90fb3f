// The Export tab's list of jobs.

import { fill, keepFresh } from "./live.js";
import { selected } from "./page.js";

export function mount(element, server) {
  const refresh = keepFresh(element, async () => {
    fill(element, (await server.watch({ run: selected() })).slots);
    return 600;
  });
  element.addEventListener("click", async ({ target }) => {
    if (!target.dataset.job) return;
    fill(element, await server.abort({ run: selected(), job: target.dataset.job }));
    refresh();
  });
}
