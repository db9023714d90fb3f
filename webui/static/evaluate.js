// The Evaluate tab's result: its verdict, its tables of scores, and its answers.

import { mountCorrections } from "./corrections.js";
import { openJudge, showJudge } from "./judge.js";
import { fillSlots, poll, post } from "./live.js";
import { chosenModels } from "./page.js";
import { onAnswers } from "./reading.js";

const ALL_ROWS = { change: "", page: 0, label: null, answer: null };

export function mount(element, emit) {
  let choice;
  let job;
  let stamp;
  let table = {};
  let beforeStart = null; // `{live}` from a press of Evaluate until its job shows
  const liveJob = () => element.querySelector("[data-abort]")?.dataset.abort;
  const showCorrections = mountCorrections(element, "evaluate", () => ({ run: table.run, job: table.job }));

  async function showAnswers(changes) {
    table = { ...table, ...changes };
    const request = table;
    const { slots } = await post("evaluate/answers", request);
    if (request !== table) return;
    fillSlots(element, slots);
    await showCorrections();
  }

  async function showDetails(whole) {
    const { run, job } = table;
    const { slots } = await post("evaluate/details", { run, job, whole });
    if (job === table.job) fillSlots(element, slots);
  }

  async function showAnswersInView(changes) {
    await showAnswers(changes);
    element.querySelector(".tb-answers").scrollIntoView();
  }

  // An upload's path is longer than its box, and only its end tells which file it is.
  function showFileName() {
    const box = document.querySelector("#evaluate-field-eval_dataset input");
    if (box && box !== document.activeElement) box.scrollLeft = box.scrollWidth;
  }

  const refresh = poll(element, async (signal) => {
    showFileName();
    // Pressing Evaluate makes a new choice, too.
    if (choice !== chosenModels.evaluate) {
      choice = chosenModels.evaluate;
      job = undefined;
      stamp = undefined;
      showJudge().catch(console.warn);
    }
    if (!choice) return 250;
    const reply = await post("evaluate/watch", { ...choice, job, stamp }, signal);
    fillSlots(element, reply.slots);
    if (beforeStart && liveJob() && liveJob() !== beforeStart.live) {
      beforeStart = null;
      scrollTo(0, 0); // With a judge, the button is a screen below the job.
    }
    if (reply.finished !== table.job) {
      try {
        await Promise.all([showAnswers({ ...ALL_ROWS, run: choice.run, job: reply.finished }), showDetails(false)]);
      } catch (error) {
        table = {}; // The next poll asks again.
        throw error;
      }
    }
    stamp = reply.stamp;
    return 250;
  });

  // A question about the data may stand in the form as well as in the result.
  const tab = element.closest("#tab-evaluate");
  onAnswers(tab, { answer: (overrides) => emit.answer({ overrides }), columns: emit.pick });
  tab.addEventListener("click", ({ target }) => {
    if (target.closest("#evaluate-start")) beforeStart = { live: liveJob() };
  });
  tab.addEventListener("change", ({ target }) => {
    if (target.matches("[data-beside]")) showAnswers({ beside: target.value });
  });
  element.addEventListener("click", async ({ target: { dataset } }) => {
    if ("change" in dataset) showAnswers({ ...ALL_ROWS, change: dataset.change });
    if ("label" in dataset) showAnswersInView({ ...ALL_ROWS, label: dataset.label, answer: dataset.answer ?? null });
    if ("chooseFile" in dataset) document.getElementById("evaluate-upload").click();
    if (dataset.judge) openJudge(dataset.judge);
    if ("whole" in dataset) showDetails(Boolean(dataset.whole));
    if (dataset.turn) showAnswersInView({ page: Math.max(table.page + Number(dataset.turn), 0) });
    if (dataset.show) {
      job = dataset.show;
      stamp = undefined;
      refresh();
      scrollTo(0, 0);
    }
    if (dataset.abort) fillSlots(element, await post("evaluate/abort", { run: choice.run, job: dataset.abort }));
  });
}
