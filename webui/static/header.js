// The header: the switch of language, and who is logged in.

import { ask, fill } from "./live.js";

export function mount(element, raise) {
  const choice = element.querySelector("select");
  document.documentElement.lang = choice.value;
  choice.addEventListener("change", () => {
    document.cookie = `tuneboard-language=${choice.value}; max-age=${365 * 86400}; path=/; samesite=lax`;
    raise.switch({});
  });
  ask("visitor", {}).then(({ slots }) => fill(element, slots), console.warn);
}
