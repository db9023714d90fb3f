// Several runs at once, on the Runs tab: those that were ticked, or a sweep's trials.

import { Chart, extend, PLAIN, smooth } from "./chart.js";
import { ask, fill, keepFresh } from "./live.js";
import { go, parameter, remember } from "./page.js";

export const ticked = () => parameter("compare")?.split(",") ?? [];
export const showsSeveral = () => Boolean(parameter("sweep")) || ticked().length > 1;

// Plotly reads some HTML in a name.
const asText = (words) => words.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

class Overlay extends Chart {
  runs = [];

  show(news) {
    const earlier = new Map(this.runs.map((run) => [run.id, run.curves]));
    this.stale ||= String([...earlier.keys()]) !== String(news.map((run) => run.id));
    this.runs = news.map((run) => ({ ...run, curves: (!run.restarted && earlier.get(run.id)) || {} }));
    for (const run of this.runs) this.stale = extend(run.curves, run.points) || this.stale;
    this.total = Math.max(0, ...news.map((run) => run.total ?? 0));
  }

  get lastStep() {
    return Math.max(0, ...(this.runs ?? []).map((run) => run.curves.loss.x.at(-1) ?? 0)) || undefined;
  }

  get hasLegend() {
    return false;
  }

  clicked() {}

  traces(colour) {
    return this.runs.flatMap(({ name, curves }, place) => {
      const color = colour(`curve-${place}`);
      const [trained, validated] = [curves[this.view], curves[`eval_${this.view}`]];
      if (!validated?.x.length) return [this.trace(asText(name), PLAIN.includes(this.view) ? trained : smooth(trained), { color, width: 2 })];
      return [
        this.trace(asText(name), smooth(trained), { color, width: 1.2 }, { opacity: 0.5, hoverinfo: "skip" }),
        this.trace(asText(name), validated, { color, width: 2 }, { mode: "lines+markers", marker: { color, size: 5 } }),
      ];
    });
  }
}

export function mountSeveral(element, raise, changed) {
  const part = (name) => element.querySelector(`[data-part="${name}"]`);
  const panel = part("several");
  const chart = new Overlay(part("overlay"));
  let shown = {};

  const refresh = keepFresh(element, async (signal) => {
    if (!showsSeveral()) return (panel.hidden = true), 1000;
    const chosen = { sweep: parameter("sweep"), runs: ticked() };
    const isNew = JSON.stringify(chosen) !== shown.key;
    const news = await ask("runs/compare", isNew ? chosen : { ...chosen, ...shown }, signal);
    [part("missing").hidden, panel.hidden] = [!news.missing, news.missing];
    if (isNew) fill(panel, { objection: "" }), chart.resetZoom();
    const more = news.runs.some((run) => run.more);
    const cursors = Object.fromEntries(news.runs.map((run) => [run.id, run.cursor]));
    shown = { key: JSON.stringify(chosen), cursors, stamp: more ? null : news.stamp };
    fill(panel, news.slots);
    if (String(news.views) !== String(chart.views)) chart.offer(news.views);
    chart.show(news.runs);
    if (more) return 0;
    await chart.draw();
    return 1000;
  });

  panel.addEventListener("click", async (event) => {
    const { action, of: run, open, confirm: question } = event.target.dataset;
    if (open && !event.ctrlKey && !event.metaKey) return event.preventDefault(), go("runs", open);
    if (action === "leave") return remember({ compare: null }, true);
    if (action === "clone") return raise.clone({ run }), go("train", run);
    if (action === "evaluate") return go(action, run);
    if (!action || (question && !confirm(question))) return;
    const { refusal } = await ask("runs/sweep", { sweep: parameter("sweep"), action });
    fill(panel, { objection: refusal });
    if (action === "delete" && !refusal) go("runs", null);
    shown.stamp = null;
    refresh();
    changed();
  });
}
