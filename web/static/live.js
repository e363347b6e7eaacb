// Keeps a page current: fetches it again, and changes `[data-live]` in place. What stays keeps its
// focus, its plot, what was typed into it, and how far the reader has opened or scrolled it.

import { errorBox, request } from "./dom.js";
import { drawPlots, keepPlotsDrawn } from "./plots.js";

const [PAUSE_MS, LONGEST_PAUSE_MS] = [2000, 10_000];
// After a slow answer the pause is so many times as long, which leaves the machine to the games.
const SLOW_PAUSE = 3;
const READERS_OWN = ["open", "tabindex", "aria-busy"];
const page = document.querySelector("[data-live]");
let complaint, refusal;

/** What makes a node the same one in the next version. A link or a row goes by where it leads. */
function keyOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const link = node.matches("tr, li") ? node.querySelector("a") : node;
  return `${node.nodeName} ${node.id || link?.getAttribute("href") || node.getAttribute("value")}`;
}

function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!(old instanceof Element)) old.data = fresh.data;
  else if (old.matches(".plot")) old.dataset.figure = fresh.dataset.figure;
  else {
    patchAttributes(old, fresh);
    patchChildren(old, fresh);
  }
}

function patchAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !READERS_OWN.includes(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
}

function patchChildren(old, fresh) {
  const spare = Map.groupBy(old.childNodes, keyOf);
  const children = [...fresh.childNodes].map((child) => {
    const kept = spare.get(keyOf(child))?.shift();
    if (kept) patch(kept, child);
    return kept ?? child;
  });
  for (const child of [...spare.values()].flat()) child.remove();
  let next = old.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else old.insertBefore(child, next);
  }
}

/** A moved element loses the focus, and gets it back. A removed one hands it to what held it. */
function update(fresh) {
  const holders = [];
  for (let at = document.activeElement; page.contains(at); at = at.parentElement) holders.push(at);
  patchChildren(page, fresh);
  const heir = holders.find((holder) => holder.isConnected);
  if (!heir || heir === document.activeElement) return;
  if (heir !== holders[0]) heir.tabIndex = -1;
  heir.focus({ preventScroll: true });
}

async function refresh() {
  try {
    const text = await (await request(location.pathname + location.search)).text();
    const fresh = new DOMParser().parseFromString(text, "text/html");
    complaint?.remove();
    update(fresh.querySelector("[data-live]"));
    await drawPlots();
  } catch (error) {
    complaint?.remove();
    page.before((complaint = errorBox(error)));
  }
}

/** A form that acts may take a minute. Its button says so, and the page stays live meanwhile. */
async function act(event) {
  const { target: form, submitter } = event;
  if (form.method !== "post") return;
  event.preventDefault();
  if (submitter.ariaBusy) return;
  submitter.ariaBusy = true;
  refusal?.remove();
  try {
    await request(form.action, {});
  } catch (error) {
    page.before((refusal = errorBox(error)));
    submitter.ariaBusy = null;
  }
}

page.addEventListener("submit", act);
keepPlotsDrawn();
setTimeout(async function follow() {
  const began = performance.now();
  if (!document.hidden) await refresh();
  const pause = SLOW_PAUSE * (performance.now() - began);
  setTimeout(follow, Math.min(Math.max(PAUSE_MS, pause), LONGEST_PAUSE_MS));
}, PAUSE_MS);
