// Files that the user brings: data to upload, and configs to load into the Train tab.

import { showMessage, troubleOf } from "./connection.js";
import { edit } from "./draft.js";

const MAX_CONFIG_BYTES = 2 ** 20;
let transfer = null;
let arrival = Promise.resolve(true);

// Resolves once no upload is under way: to false if the one that was waited for failed.
export const uploaded = () => arrival;

export async function loadConfig(file) {
  const isTooLarge = file.size > MAX_CONFIG_BYTES;
  showMessage(document.getElementById("load-note"), isTooLarge && "not_a_config");
  if (isTooLarge) return;
  const bytes = new Uint8Array(await file.arrayBuffer());
  const content = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  edit({ kind: "load", name: file.name, content });
}

// An API refusal's causes and remedies, as one text.
export const inWords = (problems) => problems.map(({ cause, remedy }) => `${cause} ${remedy}`).join(" ");

// A request that shows its upload's progress in `bar`. XMLHttpRequest, since `fetch` does not report that.
export function uploadRequest(bar) {
  const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
  Object.assign(bar, { hidden: false, value: 0 });
  request.upload.onprogress = ({ loaded, total }) => {
    bar.value = total ? loaded / total : 1;
  };
  return request;
}

function showRefusal(note, { status, response }) {
  if (troubleOf(status) !== "failed" || !response?.problems) {
    edit({ kind: "refresh" }); // This finds out whether the dashboard is down or the login has ended, and says so.
    return showMessage(note, "not_uploaded");
  }
  note.querySelector('[data-message="refused"]').textContent = inWords(response.problems);
  showMessage(note, "refused");
}

function upload(file, zone, note, use) {
  transfer?.abort();
  const bar = zone.querySelector("progress");
  const request = uploadRequest(bar);
  transfer = request;
  arrival = new Promise((resolve) => {
    request.onabort = () => resolve(false);
    request.onload = request.onerror = () => {
      bar.hidden = true;
      if (request.status === 201) use(request.response.path);
      else showRefusal(note, request);
      resolve(request.status === 201);
      arrival = Promise.resolve(true);
    };
  });
  request.open("PUT", `api/v1/uploads/${encodeURIComponent(file.name)}`);
  request.send(file);
}

// Calls `take` with the files chosen in an input, which is emptied so that the same file can be chosen again.
export function onChosen(input, take) {
  input.addEventListener("change", () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) take(files);
  });
}

// A file may be dropped anywhere on the tab: beside the zone, the browser would open it in place of the page.
// `use` is given the upload's path. Without it, the file becomes the draft's data or its config.
export function takeFiles(element, zoneId = "upload", use = null) {
  const zone = element.querySelector(`#${zoneId}`);
  const note = element.querySelector(`#${zoneId}-note`);

  function take([file, ...others]) {
    showMessage(note, null);
    if (others.length) showMessage(note, "one_file");
    else if (!use && /\.ya?ml$/i.test(file.name)) loadConfig(file);
    else if (file.size > Number(zone.dataset.limit)) showMessage(note, "too_large");
    else upload(file, zone, note, use ?? ((path) => edit({ kind: "upload", file: path })));
  }

  onChosen(zone.querySelector("input"), take);
  for (const type of ["dragover", "dragleave", "drop"]) {
    element.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type !== "drop") return;
      if (event.dataTransfer.items[0].webkitGetAsEntry()?.isDirectory) showMessage(note, "one_file");
      else take([...event.dataTransfer.files]);
    });
  }
}
