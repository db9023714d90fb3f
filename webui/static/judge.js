// The judge's part of the Evaluate tab's form. Its markup is `form` in templates/judge.html.

import { connectChatModel } from "./chat_model.js";
import { identified } from "./connection.js";
import { fillSlots, post } from "./live.js";
import { chosenModels } from "./page.js";
import { keep, lastingStorage, recalled } from "./storage.js";

const RUBRIC = "judge-rubric";
let form;

export async function mount(element) {
  await identified;
  const find = (selector) => element.querySelector(selector);
  const rubric = find("[data-rubric]");
  const reset = find("[data-default-rubric]");
  form = {
    element,
    rubric,
    use: find("[data-use]"),
    cap: find("#judge-cap"),
    chosen: connectChatModel(find("#judge")),
  };

  function setRubric(words) {
    if (rubric.value !== words) rubric.value = words;
    reset.hidden = words === rubric.defaultValue;
    keep(RUBRIC, reset.hidden ? null : words, lastingStorage);
  }

  setRubric(recalled(RUBRIC, lastingStorage) ?? rubric.defaultValue);
  find("details").open = !reset.hidden;
  rubric.addEventListener("input", () => setRubric(rubric.value));
  reset.addEventListener("click", () => setRubric(rubric.defaultValue));
  form.use.addEventListener("change", showJudge);
}

// The browser never keeps the tick, so no data goes to a judge that is out of sight.
export async function showJudge() {
  if (!form) return;
  form.element.querySelector("[data-settings]").hidden = !form.use.checked;
  const choice = chosenModels.evaluate;
  if (!(form.use.checked && choice)) return;
  const { slots } = await post("evaluate/judge_note", choice);
  if (choice === chosenModels.evaluate) fillSlots(form.element, slots);
}

// `part` is "model" or "rubric".
export function openJudge(part) {
  form.use.checked = true;
  showJudge();
  if (part === "rubric") form.element.querySelector("details").open = true;
  (part === "rubric" ? form.rubric : form.element.querySelector("#judge input")).focus();
  form.element.scrollIntoView({ block: "center" });
}

// The options as JSON, or none without the tick.
export function read() {
  if (!form?.use.checked) return "{}";
  const { model, url } = form.chosen();
  const rubric = form.rubric.value === form.rubric.defaultValue ? "" : form.rubric.value;
  return JSON.stringify({ judge_model: model, judge_url: url, judge_rubric: rubric, max_judge_tokens: form.cap.value });
}
