// The dialog in which one row is edited. Only the fields that were touched are sent, so the others stay as they are.

const isTouched = (box) => box.value !== box.defaultValue;

// Each kind of field's value, as `RowForm` takes it.
const READERS = {
  text: (field) => field.querySelector("textarea").value,
  json: (field) => field.querySelector("textarea").value,
  fixed: () => null,
  label: (field) => [field.querySelector("input").value.trim() || field.querySelector("select").value],
  labels: (field) => [...field.querySelectorAll(".tb-tag, select, input")].map(({ value }) => value).filter(Boolean),
  turns: (field) =>
    [...field.querySelectorAll(".tb-form-turn")].map((turn) => {
      const boxes = [...turn.querySelectorAll("textarea")].filter(isTouched);
      return {
        index: "index" in turn.dataset ? Number(turn.dataset.index) : null,
        role: turn.querySelector("select").value,
        ...Object.fromEntries(boxes.map((box) => [box.dataset.key, box.value])),
      };
    }),
};

function addTurn(field) {
  const turns = [...field.querySelectorAll(".tb-form-turn")];
  const turn = field.querySelector("template").content.firstElementChild.cloneNode(true);
  const speaker = turn.querySelector("select");
  const roles = turns.map((one) => one.querySelector("select").value).filter((role) => role !== "system");
  speaker.value = roles.findLast((role) => role !== roles.at(-1)) ?? speaker.options[roles.length ? 2 : 1]?.value;
  field.querySelector("div").append(turn);
  turn.querySelector("textarea").focus();
}

function addLabel(field, box) {
  const tags = field.querySelector(".tb-form-tags");
  const label = box.value.trim();
  box.value = "";
  if (!label || [...tags.children].some(({ value }) => value === label)) return;
  const tag = field.querySelector("template").content.firstElementChild.cloneNode();
  tags.append(Object.assign(tag, { value: label, textContent: label }));
}

// `save` gets `{ action, fields }` or `{ action, line }`, and resolves to the markup of a refusal, if there is one.
// Returns the function that opens the dialog with a form's markup, at one of its fields.
export function connectRowForm(dialog, save) {
  const form = dialog.querySelector("form");
  const fields = () => [...form.querySelectorAll("[data-field]")];
  const read = (field) => READERS[field.dataset.kind](field);
  let atFirst = new Map();

  function typed() {
    const line = form.querySelector("[data-line]");
    if (line) return { line: line.value };
    const touched = fields().filter((field) => JSON.stringify(read(field)) !== atFirst.get(field));
    const entries = touched.map((field) => [field.dataset.field, { seen: field.dataset.seen, value: read(field) }]);
    return { fields: Object.fromEntries(entries) };
  }

  async function submit(request) {
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    try {
      const { problems, seen = {} } = await save(request);
      if (!problems) return dialog.close();
      form.querySelector('[data-slot="refusal"]').innerHTML = problems;
      // The user has now been told of another's edit, and may save over it.
      for (const field of fields()) field.dataset.seen = seen[field.dataset.field] ?? field.dataset.seen;
    } finally {
      form.ariaBusy = "false";
    }
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit({ action: "save", ...typed() });
  });
  form.addEventListener("keydown", (event) => {
    const { target } = event;
    if (event.key !== "Enter" || event.isComposing || event.shiftKey || target.matches("button")) return;
    const field = target.closest("[data-field]");
    const isForced = event.ctrlKey || event.metaKey;
    if (!isForced && target.matches("textarea")) return;
    event.preventDefault();
    if (!isForced && field?.dataset.kind === "labels" && target.value) addLabel(field, target);
    else form.requestSubmit();
  });
  form.addEventListener("click", ({ target }) => {
    const field = target.closest("[data-field]");
    if (target.matches("[data-cancel]")) dialog.close();
    if (target.matches("[data-revert]")) submit({ action: "revert" });
    if (target.matches("[data-add-turn]")) addTurn(field);
    if (target.matches("[data-remove]")) {
      (target.closest(".tb-form-turn") ?? target).remove();
      field.querySelector("[data-add-turn], .tb-form-label select").focus();
    }
  });
  // With the keyboard, a select changes at every step through its options, so there Enter adds the label.
  let isByPointer = false;
  for (const type of ["pointerdown", "keydown"]) {
    form.addEventListener(type, () => {
      isByPointer = type === "pointerdown";
    });
  }
  form.addEventListener("change", ({ target }) => {
    const field = target.closest("[data-field]");
    if (!target.matches(".tb-form-label select")) return;
    if (field.dataset.kind === "label") field.querySelector("input").value = "";
    else if (isByPointer) addLabel(field, target);
  });
  addEventListener("beforeunload", (event) => {
    if (dialog.open && Object.keys(typed().fields ?? { line: true }).length) event.preventDefault();
  });

  return (markup, column) => {
    form.innerHTML = markup;
    atFirst = new Map(fields().map((field) => [field, JSON.stringify(read(field))]));
    dialog.showModal();
    const field =
      fields().find(({ dataset }) => dataset.field === column) ??
      fields().find(({ dataset }) => dataset.kind.startsWith("label") && !("blank" in dataset)) ??
      form;
    (field.querySelector("textarea") ?? field.querySelector("select"))?.focus();
  };
}
