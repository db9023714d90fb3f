// The comparison of runs on the Runs tab: those that were ticked, or a sweep's trials.

import { Chart, extend, RAW_VIEWS, smooth } from "./chart.js";
import { edit } from "./draft.js";
import { fillSlots, poll, post } from "./live.js";
import { navigate, setUrlParameters, urlParameter } from "./page.js";

export const comparedRuns = () => urlParameter("compare")?.split(",") ?? [];
export const isComparing = () => Boolean(urlParameter("sweep")) || comparedRuns().length > 1;

// Plotly reads some HTML in a name.
const escapeHtml = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

class ComparisonChart extends Chart {
  runs = [];

  show(runs) {
    const earlier = new Map(this.runs.map((run) => [run.id, run.curves]));
    this.stale ||= String([...earlier.keys()]) !== String(runs.map((run) => run.id));
    this.runs = runs.map((run) => {
      const curves = run.restarted ? undefined : earlier.get(run.id);
      return { ...run, curves: curves ?? {} };
    });
    for (const run of this.runs) {
      if (extend(run.curves, run.points)) this.stale = true;
    }
    this.total = Math.max(0, ...runs.map((run) => run.total ?? 0));
  }

  get lastStep() {
    const lastSteps = (this.runs ?? []).map((run) => run.curves.loss.x.at(-1) ?? 0);
    return Math.max(0, ...lastSteps) || undefined;
  }

  get hasLegend() {
    return false;
  }

  onPointClick() {}

  traces(colour) {
    return this.runs.flatMap(({ name, curves }, place) => {
      const color = colour(`curve-${place}`);
      const training = curves[this.view];
      const validation = curves[`eval_${this.view}`];
      if (!validation?.x.length) {
        const curve = RAW_VIEWS.includes(this.view) ? training : smooth(training);
        return [this.trace(escapeHtml(name), curve, { color, width: 2 })];
      }
      const markers = { mode: "lines+markers", marker: { color, size: 5 } };
      return [
        this.trace(escapeHtml(name), smooth(training), { color, width: 1.2 }, { opacity: 0.5, hoverinfo: "skip" }),
        this.trace(escapeHtml(name), validation, { color, width: 2 }, markers),
      ];
    });
  }
}

export function mountComparison(element, changed) {
  const part = (name) => element.querySelector(`[data-part="${name}"]`);
  const panel = part("several");
  const chart = new ComparisonChart(part("overlay"));
  let shown = {};

  const refresh = poll(element, async (signal) => {
    if (!isComparing()) {
      panel.hidden = true;
      return 1000;
    }
    const chosen = { sweep: urlParameter("sweep"), runs: comparedRuns() };
    const isNew = JSON.stringify(chosen) !== shown.key;
    const reply = await post("runs/compare", isNew ? chosen : { ...chosen, ...shown }, signal);
    part("missing").hidden = !reply.missing;
    panel.hidden = reply.missing;
    if (isNew) {
      fillSlots(panel, { objection: "" });
      chart.resetZoom();
    }
    const more = reply.runs.some((run) => run.more);
    const cursors = Object.fromEntries(reply.runs.map((run) => [run.id, run.cursor]));
    shown = { key: JSON.stringify(chosen), cursors, stamp: more ? null : reply.stamp };
    fillSlots(panel, reply.slots);
    if (String(reply.views) !== String(chart.views)) chart.setViews(reply.views);
    chart.show(reply.runs);
    if (more) return 0;
    await chart.draw();
    return 1000;
  });

  panel.addEventListener("click", async (event) => {
    const { action, of: run, open, confirm: question } = event.target.dataset;
    if (open && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      return navigate("runs", open);
    }
    if (action === "leave") return setUrlParameters({ compare: null }, true);
    if (action === "clone") {
      edit({ kind: "clone", run });
      return navigate("train", run);
    }
    if (["evaluate", "predict", "chat", "export"].includes(action)) return navigate(action, run);
    if (!action || (question && !confirm(question))) return;
    const { refusal } = await post("runs/sweep", { sweep: urlParameter("sweep"), action });
    fillSlots(panel, { objection: refusal });
    if (action === "delete" && !refusal) navigate("runs", null);
    shown.stamp = null;
    refresh();
    changed();
  });
}
