// Requests to the dashboard, and the banner that says when it is down or the login has ended.

const PROXY_ERRORS = [502, 503, 504];
const OTHER_USER = 409;
const RETRY_MS = 2000;

let user; // null on a dashboard without users; undefined until the dashboard has said
let retry;

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
export const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);
export const currentUser = () => user;

// What an HTTP status says of the dashboard. 0 stands for no answer.
export function troubleOf(status) {
  if (status === 401 || status === 403) return "login_ended";
  return status === 0 || PROXY_ERRORS.includes(status) ? "offline" : "failed";
}

// Shows one of the messages that the markup holds in `place`; for none, hides them all.
export function showMessage(place, name) {
  for (const message of place.querySelectorAll("[data-message]")) message.hidden = message.dataset.message !== name;
}

// Shows the banner until the dashboard answers again. `wasClick` adds that the user's action has not been carried out.
export function showTrouble(trouble, wasClick = false) {
  const banner = document.getElementById("offline");
  const notDone = banner?.querySelector("[data-not-done]");
  // A click that failed stays reported until the next one, although other requests get through.
  if (!banner || (!trouble && !notDone.hidden && banner.dataset.trouble === "failed")) return;
  showMessage(banner, trouble);
  notDone.hidden = !trouble || (notDone.hidden && !wasClick);
  banner.hidden = !trouble;
  banner.dataset.trouble = trouble ?? "";
  clearTimeout(retry);
  if (trouble) retry = setTimeout(() => ping().catch((error) => showTrouble(error.trouble)), RETRY_MS);
}

// Posts JSON, and resolves to the response. If that fails, the error has a `trouble`.
export async function send(route, request, signal) {
  const headers = user === undefined ? {} : { "Tuneboard-User": encodeURIComponent(user ?? "") };
  const sent = { method: "POST", headers, body: JSON.stringify(request, wellFormed), signal };
  const response = await fetch(`tuneboard/${route}`, sent).catch((error) => {
    throw signal?.aborted ? error : Object.assign(error, { trouble: troubleOf(0) });
  });
  if (response.status === OTHER_USER) {
    location.reload(); // which takes up what that user has typed, and nothing of this one's
    return new Promise(() => {});
  }
  if (response.ok) return response;
  throw Object.assign(new Error(`${route}: ${response.status}`), { trouble: troubleOf(response.status) });
}

export async function post(route, request, signal) {
  const response = await send(route, request, signal);
  return response.json().catch((error) => {
    throw signal?.aborted ? error : Object.assign(error, { trouble: troubleOf(0) }); // The reply broke off.
  });
}

// Asks who is logged in. It rejects if the dashboard is down, or the login has ended.
export async function ping() {
  const visitor = await post("visitor", {});
  showTrouble(null);
  return visitor;
}

async function identify() {
  while (true) {
    try {
      const visitor = await ping();
      user = visitor.user;
      return visitor;
    } catch (error) {
      showTrouble(error.trouble);
      await pause(RETRY_MS);
    }
  }
}

// Resolves once `currentUser` is known.
export const identified = identify();

// Shows the banner for any request that failed unhandled, so a button's handler needs no `catch`.
addEventListener("unhandledrejection", (event) => {
  if (!event.reason?.trouble) return;
  event.preventDefault();
  showTrouble(event.reason.trouble, true);
});

function onClick({ target }) {
  document.querySelector("#offline [data-not-done]")?.setAttribute("hidden", "");
  if (document.getElementById("offline")?.dataset.trouble === "failed") showTrouble(null);
  // Gradio's buttons and the browser's downloads make their own requests, whose failures name no cause.
  if (target.closest?.("button:is(.lg, .sm), a[download]:not([href^=blob])")) ping();
}
addEventListener("click", onClick, true);

// Back can bring up a page as it was left, after its user has logged out.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
