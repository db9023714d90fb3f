// A dialog in which a row's label is chosen, or its several labels.

// Resolves to the chosen ones of `labels`, or to null if the user cancels.
export function pickLabels(dialog, { text, labels, chosen, several }) {
  const search = dialog.querySelector('[type="search"]');
  const list = dialog.querySelector('[data-part="labels"]');
  const boxes = labels.map((value) => {
    const type = several ? "checkbox" : "radio";
    const box = Object.assign(document.createElement("input"), { type, name: "label", value });
    box.checked = chosen.includes(value);
    document.createElement("label").append(box, value);
    return box;
  });
  const shown = () => boxes.filter((box) => !box.parentElement.hidden);
  const simple = (words) => words.toLowerCase().replaceAll("_", " ");
  list.replaceChildren(...boxes.toSorted((a, b) => b.checked - a.checked).map((box) => box.parentElement));
  dialog.querySelector('[data-part="text"]').textContent = text;
  dialog.returnValue = search.value = "";

  const bestMatch = () => shown().find((box) => simple(box.value) === simple(search.value)) ?? shown()[0];
  function filter() {
    for (const box of boxes) box.parentElement.hidden = !simple(box.value).includes(simple(search.value));
    if (!several && search.value && bestMatch()) bestMatch().checked = true;
  }
  search.oninput = filter;
  search.onkeydown = (event) => {
    if (event.key !== "Enter" || !search.value || (!several && bestMatch())) return;
    event.preventDefault(); // With several labels, Enter ticks the match, and the next Enter saves.
    if (!bestMatch()) return;
    bestMatch().click();
    search.value = "";
    filter();
  };
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () =>
      resolve(dialog.returnValue ? boxes.filter((box) => box.checked).map((box) => box.value) : null);
  });
}
