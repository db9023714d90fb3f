// A form's collapsible groups of options, and the search among them.
// A tab's elements exist only once it has been opened, so each form's state is kept here.

import { post } from "./live.js";

const PAGE_ID = String(Math.random());
const MAX_HINTS = 2;
const forms = {};

function formOf(id) {
  forms[id] ??= {
    entries: {}, // the text of each option that is not at its default
    notes: {}, // the markup of each option's problems
    hidden: null, // the options that do not apply; at first, those that the markup hides
    unused: [], // the options that do not apply either, given `defaults`
    searchOnly: [], // the options that are of no use on this machine, and show only if they are set or searched for
    defaults: {}, // what the run would use in place of an option's declared default
    opened: [], // the groups to open at the next draw
    takesImages: false,
    hasExperts: false,
    matches: null, // the search's results, best first; null without a query
  };
  return forms[id];
}

function defaultOf(box) {
  if (box.type === "checkbox") return String(box.defaultChecked);
  if (box.type === "radio") return box.closest("[data-option]").querySelector("[checked]").value;
  return box.querySelector("[selected]")?.value ?? "";
}

const entryOf = (box) => (box.type === "checkbox" ? String(box.checked) : box.value);
const nameOf = (field) => field.dataset.option;

// `typedIn` names a box to leave alone, since the user is typing in it.
function fillBoxes({ root, entries, defaults }, typedIn) {
  for (const box of root?.querySelectorAll("[name]") ?? []) {
    if (box.placeholder) {
      box.dataset.declared ??= box.placeholder;
      box.placeholder = defaults[box.name] ?? box.dataset.declared;
    }
    if (box.name === typedIn && box === document.activeElement) continue;
    const entry = entries[box.name] ?? ((box.matches("[type=radio], select") && defaults[box.name]) || defaultOf(box));
    if (box.type === "checkbox") box.checked = entry === "true";
    else if (box.type === "radio") box.checked = entry === box.value;
    else if (box.value !== entry) box.value = entry;
  }
}

function drawNote(form, field) {
  const note = field.querySelector("[data-note]");
  const markup = form.notes[nameOf(field)] ?? "";
  if (note.markup !== markup) note.innerHTML = markup;
  note.markup = markup;
}

const applies = (form, field) => ![...form.hidden, ...form.unused].includes(nameOf(field));

function isListed(form, field) {
  const isInUse = nameOf(field) in form.entries || field.contains(document.activeElement);
  return isInUse || !form.searchOnly.includes(nameOf(field));
}

function drawGroup(form, group) {
  const fields = group.declaredFields;
  const applying = fields.filter((field) => applies(form, field));
  for (const field of fields) {
    const isMatch = form.matches?.some((match) => match.name === nameOf(field)) ?? isListed(form, field);
    field.hidden = !applying.includes(field) || !isMatch;
  }
  const isOffered = { vision: form.takesImages, experts: form.hasExperts }[group.dataset.group] ?? true;
  group.hidden = !isOffered || fields.every((field) => field.hidden);
  group.open ||= form.opened.includes(group.dataset.group);
  const changed = applying.filter((field) => nameOf(field) in form.entries);
  const labels = changed.map((field) => field.querySelector("label").textContent);
  group.querySelector("small").textContent = labels.join(", ");
}

// Says where the best matches are that the groups cannot show, or that nothing matches.
function drawHints({ root, matches }) {
  const line = root.querySelector("[data-hints]");
  if (!line) return;
  const isShown = ({ name }) => root.querySelector(`details:not([hidden]) [data-option="${name}"]:not([hidden])`);
  const elsewhere = (matches ?? []).filter((match) => match.hint && !isShown(match));
  const hints = elsewhere.slice(0, MAX_HINTS).map((match) => match.hint);
  const words = matches?.length === 0 ? line.dataset.notFound : hints.join(" ");
  if (line.textContent !== words) line.textContent = words; // A screen reader reads out each change.
}

function draw(form) {
  if (!form.root) return;
  const focused = form.root.contains(document.activeElement) && document.activeElement.closest("[data-option]");
  for (const field of form.root.querySelectorAll("[data-option]")) drawNote(form, field);
  for (const group of form.groups) drawGroup(form, group);
  const outsideGroups = form.root.querySelectorAll(":is(#train-main, #at-hand) [data-option]");
  for (const field of outsideGroups) {
    const wasHidden = field.hidden;
    field.hidden = !applies(form, field);
    // The teacher's box would appear behind the Start bar.
    const comesWithStage = wasHidden && !field.hidden && focused?.dataset?.option === "stage";
    if (comesWithStage && field.closest("#train-main")) field.scrollIntoView({ block: "nearest" });
  }
  form.opened = [];
  if (focused?.hidden) focused.parentElement.querySelector(`#${focused.id} ~ :not([hidden]) [name]`)?.focus();
  drawHints(form);
}

// Moves the elements themselves, so that the Tab key follows the order on the screen.
function reorder(elements, rankOf) {
  const parent = elements[0].parentElement;
  const sorted = [...elements].sort((left, right) => rankOf(left) - rankOf(right));
  const current = [...parent.children].filter((child) => elements.includes(child));
  if (sorted.some((element, index) => element !== current[index])) parent.append(...sorted);
}

// Shows the matches, best first. Without any query, all options go back to their declared order.
function showMatches(form, matches) {
  form.matches = matches;
  draw(form);
  const names = (matches ?? []).map((match) => match.name);
  const rankOf = (field) => (field.hidden ? names.length : names.indexOf(nameOf(field)));
  for (const group of form.groups) {
    group.open = matches !== null;
    reorder(group.declaredFields, matches ? rankOf : () => 0);
  }
  reorder(form.groups, (group) => (matches ? Math.min(...group.declaredFields.map(rankOf)) : 0));
  form.root.querySelector(".tb-groups").classList.toggle("searching", matches !== null);
  if (matches) scrollToResults(form.root);
}

// The search box starts at the foot of the first screen, where its results would be out of sight.
function scrollToResults(root) {
  const head = root.querySelector(".tb-groups-head");
  if (head.getBoundingClientRect().top > innerHeight / 2) head.scrollIntoView({ block: "center" });
}

async function search(form, query) {
  form.pendingSearch?.abort();
  form.pendingSearch = new AbortController();
  const { signal } = form.pendingSearch;
  if (!query.trim()) return showMatches(form, null);
  try {
    const { matches } = await post("find_option", { query }, signal);
    if (!signal.aborted) showMatches(form, matches);
  } catch (error) {
    if (!signal.aborted) console.warn(error);
  }
}

export const read = (id) => JSON.stringify({ entries: formOf(id).entries, page: PAGE_ID });

// Takes entries from the server. This page's own come back here too, and are ignored: more may have been typed since.
export function write(id, typed) {
  const { entries = {}, page } = JSON.parse(typed);
  if (page === PAGE_ID) return;
  fillBoxes(Object.assign(formOf(id), { entries }));
  draw(formOf(id));
}

export function fill(id, entries, typedIn) {
  fillBoxes(Object.assign(formOf(id), { entries: { ...entries } }), typedIn);
}

// Takes what the model and the data decide, and leaves alone the box that is being typed in.
export function adapt(id, state) {
  update(id, state);
  fillBoxes(formOf(id), document.activeElement.type === "radio" ? null : document.activeElement.name);
}

export const update = (id, state) => draw(Object.assign(formOf(id), state));
export const show = (id, state) => update(id, JSON.parse(state));
export const mount = (root, raise) => connect(root.closest("[id$=groups]").id, root, () => raise.edited({}));

// Drives the boxes within `root`, and calls `edited` with the option's name and text at each change.
export function connect(id, root, edited) {
  const form = formOf(id);
  form.root = root;
  form.groups = [...root.querySelectorAll("details[data-group]")];
  for (const group of form.groups) group.declaredFields = [...group.querySelectorAll("[data-option]")];
  form.hidden ??= [...root.querySelectorAll("[data-option][hidden]")].map(nameOf);

  root.addEventListener("input", ({ target: box }) => {
    if (box.type === "search") return search(form, box.value);
    if (!box.name) return;
    if (entryOf(box) === defaultOf(box) && !(box.name in form.defaults)) delete form.entries[box.name];
    else form.entries[box.name] = entryOf(box);
    edited(box.name, entryOf(box));
    draw(form);
  });
  // A line break takes Shift, as it is seldom meant; but a sweep has a line for each option.
  root.addEventListener("keydown", (event) => {
    const isBreak = event.key === "Enter" && event.target.matches("textarea[name]:not([name=sweep])");
    if (isBreak && !event.shiftKey && !event.isComposing) event.preventDefault();
  });
  fillBoxes(form);
  draw(form);
}
