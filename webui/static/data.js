// The Data tab: mounts each of its views.

import { mountAudit } from "./audit.js";
import { mountViews } from "./data_views.js";
import * as draft from "./draft.js";
import { mountMake } from "./make.js";
import { mountRows } from "./rows.js";
import { mountSuspects } from "./suspects.js";
import { mountVersions } from "./versions.js";

export function mount(element) {
  const view = (name) => element.querySelector(`[data-view="${name}"]`);
  mountViews(element);
  mountVersions(element.querySelector('[data-part="versions"]'));
  mountAudit(view("audit"));
  mountMake(view("make"));
  mountRows(view("rows"));
  mountSuspects(view("labels"), element.querySelector('[data-show-view="labels"]'));
  draft.onTrouble((trouble) => trouble === "login_ended" && element.offsetParent && location.reload());
}
