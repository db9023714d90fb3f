// Keeping a panel up to date: asking again and again while it is in view, and replacing only what changed.

export async function ask(route, question, signal) {
  const response = await fetch(`/tuneboard/${route}`, { method: "POST", body: JSON.stringify(question), signal });
  if (response.status === 401) location.reload(); // which leads to the login
  if (!response.ok) throw new Error(`${route}: ${response.status}`);
  return response.json();
}

// `refresh` gets an abort signal, and returns the milliseconds until its next call. The returned function, and any
// change of tab or run, cuts a waiting call short and makes a new one.
export function keepFresh(element, refresh) {
  let timer, current;
  async function turn() {
    clearTimeout(timer);
    current?.abort();
    if (!element.isConnected) return;
    const { signal } = (current = new AbortController());
    let pause = 300;
    if (element.offsetParent && !document.hidden) {
      const banner = document.getElementById("offline");
      try {
        pause = await refresh(signal);
        banner.hidden = true;
      } catch (error) {
        if (signal.aborted) return;
        console.warn(error);
        banner.hidden = false;
        pause = 1000;
      }
    }
    if (!signal.aborted) timer = setTimeout(turn, pause);
  }
  addEventListener("tuneboard:moved", turn);
  new ResizeObserver(() => element.offsetParent && turn()).observe(element.appendChild(document.createElement("div")));
  return turn;
}

const filled = new WeakMap();

// The markup comes from the server's templates, which escape every value.
export function fill(element, slots) {
  for (const [name, markup] of Object.entries(slots)) {
    const slot = element.querySelector(`[data-slot="${name}"]`);
    if (filled.get(slot) === markup) continue;
    const controls = () => [...slot.querySelectorAll("button, a, input")];
    const focused = controls().indexOf(document.activeElement);
    slot.innerHTML = markup.trim();
    filled.set(slot, markup);
    if (focused >= 0) (controls()[focused] ?? controls()[0])?.focus({ preventScroll: true });
  }
}
