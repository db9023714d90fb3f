// The picker of a teacher or a judge, whose markup is `picker` in templates/chat_model.html.

import { fillSlots, post } from "./live.js";
import { keep, lastingStorage, recalled } from "./storage.js";

// Call it once `identified` has resolved. It returns a function that gives `{model, url}`; here, `url` is empty.
// That function's `whenSuggested` resolves once an empty box has had its chance to be filled in.
// The browser keeps the choice. An endpoint is first asked for its models when the picker comes into view.
export function connectChatModel(picker, onChange = () => {}) {
  const where = picker.querySelector("select");
  const box = picker.querySelector("input");
  const key = `chat-model:${picker.id}`;
  const kept = recalled(key, lastingStorage) ?? { models: {} };
  const chosen = () => ({ model: box.value.trim(), url: where.value });
  let listing = null;
  chosen.whenSuggested = async () => box.value || (await listing);

  function show() {
    box.value = kept.models[where.value] ?? "";
    for (const note of picker.querySelectorAll("[data-where]")) note.hidden = note.dataset.where !== where.value;
    picker.querySelector("datalist").replaceChildren();
    fillSlots(picker, { trouble: "" });
  }

  async function list() {
    const url = where.value;
    const { names, suggested, trouble } = await post("chat_models", { url });
    if (url !== where.value) return;
    picker.querySelector("datalist").replaceChildren(...names.map((name) => new Option(name, name)));
    fillSlots(picker, { trouble });
    if (box.value || !suggested || document.activeElement === box) return;
    box.value = suggested;
    onChange(chosen());
  }

  if ([...where.options].some(({ value }) => value === kept.url)) where.value = kept.url;
  show();
  new IntersectionObserver((entries) => {
    if (entries.at(-1).isIntersecting) listing = list().catch(console.warn);
  }).observe(picker);

  where.addEventListener("change", async () => {
    kept.url = where.value;
    keep(key, kept, lastingStorage);
    show();
    onChange(chosen());
    listing = list().catch(console.warn);
  });
  box.addEventListener("change", () => {
    kept.url = where.value;
    kept.models[where.value] = box.value.trim();
    keep(key, kept, lastingStorage);
    onChange(chosen());
  });
  return chosen;
}
