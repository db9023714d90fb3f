// A form's closed groups. A tab's elements exist only once it has been opened, so what they are to show is kept here.

const PAGE = String(Math.random());
const forms = {};
const formOf = (id) => (forms[id] ??= { entries: {}, notes: {}, hidden: null, opened: [], sees: false, wanted: [] });

const usualOf = (box) => (box.type === "checkbox" ? String(box.defaultChecked) : box.querySelector("[selected]")?.value ?? "");
const entryOf = (box) => (box.type === "checkbox" ? String(box.checked) : box.value);

function fillBoxes({ root, entries }) {
  for (const box of root?.querySelectorAll("[name]") ?? []) {
    const entry = entries[box.name] ?? usualOf(box);
    if (box.type === "checkbox") box.checked = entry === "true";
    else if (box.value !== entry) box.value = entry;
  }
}

function draw(form) {
  if (!form.root) return;
  const focused = form.root.contains(document.activeElement) && document.activeElement.closest("[data-option]");
  const isWanted = (field) => form.wanted.every((word) => field.words.includes(word));
  for (const group of form.root.querySelectorAll("details")) {
    const fields = [...group.querySelectorAll("[data-option]")];
    const applying = fields.filter((field) => !form.hidden?.includes(field.dataset.option));
    for (const field of fields) {
      const [slot, markup] = [field.querySelector("[data-note]"), form.notes[field.dataset.option] ?? ""];
      field.hidden = !applying.includes(field) || !isWanted(field);
      if (slot.markup !== markup) slot.innerHTML = slot.markup = markup;
    }
    const isOffered = group.dataset.group === "vision" ? form.sees : form.hidden || !group.hiddenAtFirst;
    group.hidden = !isOffered || fields.every((field) => field.hidden);
    group.open ||= form.opened.includes(group.dataset.group);
    const changed = applying.filter((field) => field.dataset.option in form.entries);
    group.querySelector("small").textContent = changed.map((field) => field.querySelector("label").textContent).join(", ");
  }
  form.opened = [];
  if (focused?.hidden) focused.parentElement.querySelector(`#${focused.id} ~ :not([hidden]) [name]`)?.focus();
  form.root.querySelector("[data-none]")?.toggleAttribute("hidden", Boolean(form.root.querySelector("details:not([hidden])")));
}

export const read = (id) => JSON.stringify({ entries: formOf(id).entries, page: PAGE });

// What this page has sent comes back here too, by when more may have been typed.
export function write(id, typed) {
  const { entries = {}, page } = JSON.parse(typed);
  if (page === PAGE) return;
  fillBoxes(Object.assign(formOf(id), { entries }));
  draw(formOf(id));
}

export const show = (id, shown) => draw(Object.assign(formOf(id), JSON.parse(shown)));
export const offerImages = (id, sees) => draw(Object.assign(formOf(id), { sees }));

export function mount(root, raise) {
  const form = Object.assign(formOf(root.closest("[id$=groups]").id), { root });
  const groups = root.querySelectorAll("details");
  for (const group of groups) group.hiddenAtFirst = group.hidden;
  for (const field of root.querySelectorAll("[data-option]")) field.words = `${field.dataset.option} ${field.textContent}`.toLowerCase();

  root.addEventListener("input", ({ target: box }) => {
    if (box.type === "search") {
      form.wanted = box.value.toLowerCase().match(/\S+/g) ?? [];
      for (const group of groups) group.open = form.wanted.length > 0;
    } else {
      if (entryOf(box) === usualOf(box)) delete form.entries[box.name];
      else form.entries[box.name] = entryOf(box);
      raise.edited({});
    }
    draw(form);
  });
  // A line break takes Shift, as it is seldom meant; but a sweep has a line for each option.
  root.addEventListener("keydown", (event) => {
    const isBreak = event.key === "Enter" && event.target.matches("textarea:not([name=sweep])");
    if (isBreak && !event.shiftKey && !event.isComposing) event.preventDefault();
  });
  fillBoxes(form);
  draw(form);
}
