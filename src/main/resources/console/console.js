// Keeps a live screen up to date. A screen that is slow to make is asked for less often, so that watching costs a run little.
"use strict";

const LEAST_PAUSE = 2000;
const PAUSE_PER_MILLISECOND = 25;

async function refresh() {
  const started = performance.now();
  const main = document.querySelector("main");
  // Replacing the content would take away the focus, or a selection that is about to be copied.
  if (!document.hidden && !main.contains(document.activeElement) && getSelection().isCollapsed) {
    try {
      const reply = await fetch(location.href);
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      main.replaceChildren(...page.querySelector("main").childNodes);
      main.dataset.refreshed = new Date().toISOString();
      document.getElementById("offline").hidden = true;
    } catch {
      document.getElementById("offline").hidden = false;
    }
  }
  setTimeout(refresh, Math.max(LEAST_PAUSE, PAUSE_PER_MILLISECOND * (performance.now() - started)));
}

if (document.querySelector("main[data-live]")) {
  setTimeout(refresh, LEAST_PAUSE);
}
