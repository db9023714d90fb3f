// Keeping a panel up to date: asking again and again while it is in view, and replacing only what changed.

// `refresh` returns the milliseconds until its next call. The returned function calls it at once.
export function keepFresh(element, refresh) {
  let timer, running, again;
  async function turn() {
    clearTimeout(timer);
    if (running) return void (again = true);
    if (!element.isConnected) return;
    running = true;
    let pause = 250;
    if (element.offsetParent && !document.hidden) {
      const banner = document.getElementById("offline");
      try {
        pause = await refresh();
        banner.hidden = true;
      } catch (error) {
        console.warn(error);
        banner.hidden = false;
        pause = 1000;
      }
    }
    timer = setTimeout(turn, again ? 0 : pause);
    running = again = false;
  }
  addEventListener("tuneboard:moved", turn);
  turn();
  return turn;
}

const filled = new WeakMap();

// The markup comes from the server's templates, which escape every value.
export function fill(element, slots) {
  for (const [name, markup] of Object.entries(slots)) {
    const slot = element.querySelector(`[data-slot="${name}"]`);
    if (filled.get(slot) === markup) continue;
    const hadFocus = slot.contains(document.activeElement);
    slot.innerHTML = markup.trim();
    filled.set(slot, markup);
    if (hadFocus) slot.querySelector("button")?.focus();
  }
}
