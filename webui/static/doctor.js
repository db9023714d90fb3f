// The dialog behind the header's Doctor button. It polls only while it is open.

import { copyText, fillSlots, poll, post } from "./live.js";

export function mountDoctor(header) {
  const dialog = header.querySelector("#doctor");
  let stamp;
  const refresh = poll(dialog.firstElementChild, async (signal) => {
    const reply = await post("doctor/watch", { stamp }, signal);
    stamp = reply.stamp;
    fillSlots(dialog, reply.slots);
    return 250;
  });

  async function ask(route, request) {
    const { refusal } = await post(route, request);
    fillSlots(dialog, { refusal });
    refresh();
  }

  const actions = {
    open: () => dialog.showModal(),
    close: () => dialog.close(),
    start: () => ask("doctor/start", {}),
    abort: (button) => ask("doctor/abort", { job: button.dataset.job }),
    copy() {
      const report = dialog.querySelector("pre");
      report.parentElement.open = true;
      report.scrollIntoView({ block: "nearest" });
      copyText(report);
    },
  };
  header.addEventListener("click", ({ target }) => actions[target.dataset.doctor]?.(target));
}
