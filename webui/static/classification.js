// A classifier's answer in the Chat tab: its labels, its confidence, and a bar for each of the likeliest labels.

const span = (className, textContent = "") => Object.assign(document.createElement("span"), { className, textContent });

// Never 0% or 100%, which a probability only rounds to.
function percent(share) {
  const format = new Intl.NumberFormat(document.documentElement.lang || undefined, { style: "percent" });
  if (share < 0.005) return `<${format.format(0.01)}`;
  return share >= 0.995 ? `>${format.format(0.99)}` : format.format(share);
}

function scoreRow({ label, score }, isGiven) {
  const row = span(isGiven ? "tb-likely given" : "tb-likely");
  const bar = span("tb-likely-bar");
  bar.style.setProperty("--share", score);
  row.title = label;
  row.append(span("tb-likely-label", label), span("tb-likely-value", percent(score)), bar);
  return row;
}

export function classificationElement({ labels, confidence, truncated, scores }, words) {
  const head = span("tb-given");
  head.append(
    span("tb-given-labels", labels.join(" · ") || words.no_label),
    span("tb-given-note", words.confidence.replace("{share}", percent(confidence))),
  );
  const element = span("tb-classification");
  element.append(head, ...scores.map((one) => scoreRow(one, labels.includes(one.label))));
  if (truncated) element.append(span("tb-given-note", words.truncated));
  return element;
}
