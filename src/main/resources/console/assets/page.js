// What every screen's script uses: calls to the console, elements that hold only text, and messages.

/** The start of every address, which has the token. */
export const root = document.body.dataset.root;

/** False for those who only watch. The server refuses them anyway. */
export const isOwner = "owner" in document.body.dataset;

/** @type {(selector: string, within?: ParentNode) => any} */
export const find = (selector, within = document) => within.querySelector(selector);

/** @type {(selector: string, within?: ParentNode) => any[]} */
export const findAll = (selector, within = document) => [...within.querySelectorAll(selector)];

/** @type {(number: number, noun: string) => string} */
export const count = (number, noun) => `${number.toLocaleString("en-US")} ${noun}${number === 1 ? "" : "s"}`;

/**
 * Makes an element. A child that is a string becomes text, never markup, and one that is false or null is left out.
 * @param {string} tag
 * @param {Record<string, any>} properties those with a dash, and role and list, are attributes
 * @param {...any} children
 * @returns {any}
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (/-|^role$|^list$/.test(name)) {
      made.setAttribute(name, value);
    } else {
      made[name] = value;
    }
  }
  made.append(...children.flat().filter((child) => child !== false && child != null));
  return made;
}

/** @type {(text: string, onclick: () => any, properties?: Record<string, any>) => HTMLButtonElement} */
export const button = (text, onclick, properties = {}) => element("button", { type: "button", className: "small", onclick, ...properties }, text);

/** @type {(text: string | null) => HTMLElement} */
export const value = (text) => (text === null ? element("i", { className: "quiet" }, "null") : element("span", { className: "value" }, text));

/** @type {(text: string, tone?: string) => HTMLElement} */
export const badge = (text, tone = text.replace(" ", "-")) => element("span", { className: `badge ${tone}` }, text);

/** @type {(text: string, ...more: any[]) => HTMLElement} */
export const problem = (text, ...more) => element("div", { className: "notice bad", role: "alert" }, value(text), ...more);

/** @type {(text: string) => HTMLElement} */
export const loading = (text) => element("p", { className: "loading" }, text);

/**
 * Makes a table whose rows start with their headings.
 * @param {string[]} headings an empty one is for buttons
 * @param {{name?: string, cells: any[]}[]} rows a name lets the page's finder find the row
 * @returns {HTMLTableElement}
 */
export function table(headings, rows) {
  const heading = (text) => element("th", {}, text || element("span", { className: "unseen" }, "Actions"));
  const line = (row) =>
    element("tr", row.name === undefined ? {} : { "data-name": row.name }, row.cells.map((cell, i) => (i === 0 ? element("th", { scope: "row" }, cell) : element("td", {}, cell))));
  return element("table", {}, element("thead", {}, element("tr", {}, headings.map(heading))), element("tbody", {}, rows.map(line)));
}

/**
 * Asks the console, and throws an error with words for the user unless it answers well.
 * @param {string} path
 * @param {RequestInit} options
 * @returns {Promise<Response>}
 */
export async function request(path, options) {
  const reply = await fetch(root + path, options).catch(() => null);
  if (reply === null || reply.status === 403) {
    throw new Error("The console does not answer. Start it again with: layover serve. Then open the new URL.");
  }
  if (!reply.ok) {
    const body = await reply.json().catch(() => ({}));
    throw new Error(body.problem ?? `The console answered ${reply.status}. Load the page again.`);
  }
  return reply;
}

/** @type {(path: string, body: any) => Promise<Response>} */
export const post = (path, body) => request(path, { method: "POST", body: JSON.stringify(body) });

/** @type {(path: string, body: any) => Promise<any>} */
export const call = async (path, body) => (await post(path, body)).json();

/**
 * Has a command tried or started, and goes to its page.
 * @param {string[]} words those after "layover"
 */
export async function startCommand(words) {
  const { job } = await call("jobs", { words });
  location.assign(`${root}jobs/${job}`);
}

/** @type {(words: string[]) => string} */
export const typed = (words) => ["layover", ...words].map((word) => (/^[\w./:=@,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");

/** @param {string} text the command that does in a terminal what the screen does */
export function showCommand(text) {
  find("#command").textContent = text;
}

let toastTimer;

/** @param {...any} parts what has just been done */
export function toast(...parts) {
  find("#toast").replaceChildren(...parts);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => find("#toast").replaceChildren(), 8000);
}

/**
 * Returns a function that runs some work, and tells the work whether its results are still the latest that were asked for.
 * @param {(isLatest: () => boolean, ...rest: any[]) => Promise<void>} work
 * @returns {(...rest: any[]) => Promise<void>}
 */
export function latestOnly(work) {
  let asked = 0;
  return (...rest) => {
    const own = ++asked;
    return work(() => own === asked, ...rest);
  };
}

/** Hides what does not fit the boxes that find by name. A script calls it after it has filled a list. */
export function applyFinders() {
  for (const finder of findAll("[data-finds]")) {
    const wanted = finder.value.trim().toLowerCase();
    for (const item of findAll(`[data-found="${finder.dataset.finds}"] [data-name]`)) {
      item.hidden = !item.dataset.name.toLowerCase().includes(wanted);
    }
  }
}
