// The Data tab: mounts each of its views.

import { mountAudit } from "./audit.js";
import { mountViews } from "./data_views.js";
import * as draft from "./draft.js";

export function mount(element) {
  const view = (name) => element.querySelector(`[data-view="${name}"]`);
  mountViews(element);
  mountAudit(view("audit"));
  draft.onTrouble((trouble) => trouble === "login_ended" && element.offsetParent && location.reload());
}
