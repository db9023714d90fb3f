// What each run is compared with, where that is not its base. It lasts from tab to tab and over a reload.

import { keep, recalled } from "./storage.js";

const DEFAULT = ":default";

export const againstOf = (run) => recalled(`against:${run}`);
export const setAgainst = (run, against) => keep(`against:${run}`, !against || against === DEFAULT ? null : against);
