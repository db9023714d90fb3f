// The Evaluate tab's result, and its table of answers.

import { ask, fill, keepFresh } from "./live.js";
import { picked } from "./page.js";

export function mount(element) {
  let choice, job, stamp;
  let table = {};

  async function showAnswers(changes) {
    const asked = (table = { ...table, ...changes });
    const { slots } = await ask("evaluate/answers", asked);
    if (asked === table) fill(element, slots);
  }

  const refresh = keepFresh(element, async (signal) => {
    if (choice !== picked.evaluate) [choice, job, stamp] = [picked.evaluate]; // Pressing Evaluate picks anew, too.
    if (!choice) return 250;
    const news = await ask("evaluate/watch", { ...choice, job, stamp }, signal);
    fill(element, news.slots);
    if (news.finished !== table.job) await showAnswers({ run: choice.run, job: news.finished, change: "", page: 0 });
    stamp = news.stamp;
    return 250;
  });

  element.addEventListener("click", async ({ target: { dataset } }) => {
    if ("change" in dataset) showAnswers({ change: dataset.change, page: 0 });
    if (dataset.turn) {
      await showAnswers({ page: Math.max(table.page + Number(dataset.turn), 0) });
      element.querySelector(".tb-answers").scrollIntoView();
    }
    if (dataset.show) ([job, stamp] = [dataset.show]), refresh(), scrollTo(0, 0);
    if (dataset.abort) fill(element, await ask("evaluate/abort", { run: choice.run, job: dataset.abort }));
  });
}
