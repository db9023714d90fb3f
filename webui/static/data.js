// The Data tab: mounts each of its views.

import { mountAudit } from "./audit.js";
import { mountViews } from "./data_views.js";
import * as draft from "./draft.js";
import { mountSuspects } from "./suspects.js";

export function mount(element) {
  const view = (name) => element.querySelector(`[data-view="${name}"]`);
  mountViews(element);
  mountAudit(view("audit"));
  mountSuspects(view("labels"), element.querySelector('[data-show-view="labels"]'));
  draft.onTrouble((trouble) => trouble === "login_ended" && element.offsetParent && location.reload());
}
