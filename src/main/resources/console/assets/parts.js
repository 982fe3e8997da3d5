// Loads the parts of a page that come later, and keeps live ones up to date.
import { applyFinders, button, find, findAll, problem, request } from "./page.js";

/** A part is asked for again only after so many times its own making, so that watching costs a run little. */
const PAUSE_PER_MILLISECOND = { idle: 8, duringRun: 30, ofScan: 80 };

/** A console that has just started is slow, so its first scan may say little about the next. */
const FIRST_PAUSE = 10_000;

const timers = new Map();
const shown = new Map();

/** When each part was last asked for. The answer to an earlier request is dropped. */
const latest = new Map();

/** @type {(part: HTMLElement) => string} */
const runIn = (part) => find("[data-run]", part)?.dataset.run ?? "";

/** @type {(part: HTMLElement) => any[]} */
const focusable = (part) => findAll("a, button, input, [tabindex]", part);

/**
 * Replaces a part's content, and keeps the focus and the scrolling where they were.
 * @param {HTMLElement} part
 * @param {string} html made and escaped by the console's templates
 */
function replace(part, html) {
  const focused = document.activeElement;
  const position = focusable(part).indexOf(focused);
  const scrolled = findAll(".scroller", part).map((each) => each.scrollTop);
  const finder = find("[data-finds]", part);
  part.replaceChildren(...new DOMParser().parseFromString(html, "text/html").body.childNodes);
  if (finder) {
    find("[data-finds]", part)?.replaceWith(finder);
  }
  findAll(".scroller", part).forEach((each, i) => (each.scrollTop = scrolled[i] ?? 0));
  findAll(".log", part).forEach((log) => (log.scrollTop = log.scrollHeight));
  // A button of another name may have taken the place, such as the one that agrees to a write.
  const same = focusable(part)[position];
  if (same?.matches(".scroller, .log") || (same && same.textContent === focused.textContent)) {
    same.focus({ preventScroll: true });
  } else if (position >= 0) {
    part.tabIndex = -1;
    part.focus({ preventScroll: true });
  }
  applyFinders();
  part.dispatchEvent(new Event("loaded", { bubbles: true }));
}

/**
 * @param {HTMLElement} part
 * @param {boolean} isRefresh whether nobody asked for it
 */
async function load(part, isRefresh) {
  clearTimeout(timers.get(part));
  const started = performance.now();
  const isFirst = !shown.has(part);
  const isSelected = !getSelection().isCollapsed && part.contains(getSelection().anchorNode);
  latest.set(part, started);
  if (isRefresh && (document.hidden || isSelected)) {
    schedule(part, 0, isFirst);
    return;
  }
  const reply = await request(part.dataset.part, { headers: isRefresh ? { "Layover-Refresh": "true" } : {} })
    .then(async (answer) => ({ html: await answer.text(), problem: "" }))
    .catch((error) => ({ html: "", problem: error.message }));
  const took = performance.now() - started;
  // A click is lost if its button is replaced while it is held down.
  while (isRefresh && part.matches(":active")) {
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  if (latest.get(part) === started) {
    (reply.problem ? fail : show)(part, reply.problem || reply.html, isRefresh);
    schedule(part, took, isFirst);
  }
}

/** @type {(part: HTMLElement, html: string, isRefresh: boolean) => void} */
function show(part, html, isRefresh) {
  const before = runIn(part);
  if (html !== shown.get(part)) {
    shown.set(part, html);
    replace(part, html);
  }
  find("#offline").hidden = true;
  const hasEnded = (before !== "" && runIn(part) !== before) || find("[data-final]", part);
  if (isRefresh && hasEnded) {
    reloadParts(part);
  }
}

/** @type {(part: HTMLElement, message: string, isRefresh: boolean) => void} */
function fail(part, message, isRefresh) {
  if (isRefresh) {
    Object.assign(find("#offline"), { textContent: message, hidden: false });
  } else {
    shown.delete(part);
    findAll(".loading, [role=alert]", part).forEach((each) => each.remove());
    part.prepend(problem(message, " ", button("Try again", () => load(part, false))));
  }
}

/** @type {(part: HTMLElement, took: number, isFirst: boolean) => void} */
function schedule(part, took, isFirst) {
  const later = (pause, work) => {
    clearTimeout(timers.get(part));
    timers.set(part, setTimeout(work, pause));
  };
  const refresh = () => load(part, true);
  const kind = "scans" in part.dataset ? "ofScan" : runIn(document.body) ? "duringRun" : "idle";
  const pause = Math.max(Number(part.dataset.every), took * PAUSE_PER_MILLISECOND[kind]);
  if (!part.dataset.every || find("[data-final]", part)) {
    clearTimeout(timers.get(part));
  } else if (isFirst && pause > FIRST_PAUSE) {
    later(FIRST_PAUSE, () => (runIn(document.body) ? later(pause - FIRST_PAUSE, refresh) : refresh()));
  } else {
    later(pause, refresh);
  }
}

/**
 * Loads the live parts again now, as after a run has ended.
 * @param {HTMLElement} [except]
 */
export function reloadParts(except) {
  findAll("[data-every], [data-part$=diagram]").filter((part) => part !== except).forEach((part) => load(part, false));
}

export function startParts() {
  findAll("[data-part]").forEach((part) => ("pending" in part.dataset ? load(part, false) : schedule(part, 0, true)));
}
