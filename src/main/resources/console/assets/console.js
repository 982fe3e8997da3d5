// Gives every page its live parts, and the behaviour that its buttons and forms ask for in their data attributes.
import { attempt } from "./dialog.js";
import { applyFinders, call, findAll, root, showCommand, startCommand, toast, typed } from "./page.js";
import { reloadParts, startParts } from "./parts.js";

/**
 * Returns the command that a form stands for. An input's name is its option, or empty for an argument.
 * @param {HTMLFormElement} form
 * @returns {string[]}
 */
function wordsOf(form) {
  const options = [];
  const others = [];
  for (const input of findAll("input, select, textarea", form)) {
    if (input.type === "checkbox") {
      options.push(...(input.checked ? [input.name] : []));
      continue;
    }
    for (const line of input.value.split("\n").filter((text) => text.trim() !== "")) {
      const word = (input.dataset.prefix ?? "") + (input.type === "textarea" ? line.trim() : line);
      (input.name ? options : others).push(...(input.name ? [input.name, word] : [word]));
    }
  }
  const name = JSON.parse(form.dataset.command);
  return others.some((word) => word.startsWith("-")) ? [...name, ...options, "--", ...others] : [...name, ...others, ...options];
}

/** @param {HTMLButtonElement} pressed */
async function send(pressed) {
  const answer = await call(pressed.dataset.call, JSON.parse(pressed.dataset.body));
  if (answer.job) {
    location.replace(`${root}jobs/${answer.job}`);
  } else if (answer.run) {
    toast(`Run ${answer.run} stops once its chunks in flight are written. The same command resumes it.`);
  }
  reloadParts();
}

document.addEventListener("click", async (event) => {
  /** @type {HTMLButtonElement} */
  const pressed = /** @type {Element} */ (event.target).closest("button[data-start], button[data-call], button[data-back]");
  if (pressed && "back" in pressed.dataset) {
    history.back();
  } else if (pressed && !pressed.ariaDisabled) {
    pressed.ariaDisabled = "true";
    await attempt(() => (pressed.dataset.start ? startCommand(JSON.parse(pressed.dataset.start)) : send(pressed)));
    pressed.ariaDisabled = null;
  }
});

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.dataset.command) {
    event.preventDefault();
    attempt(() => startCommand(wordsOf(form)));
  }
});

document.addEventListener("input", (event) => {
  const input = /** @type {HTMLInputElement} */ (event.target);
  if (input.dataset.finds) {
    applyFinders();
  } else if (input.form && "showsCommand" in input.form.dataset) {
    showCommand(typed(wordsOf(input.form)));
  }
});

// A table is opened when it is picked with the pointer. From the keyboard Enter opens it, so that the arrows only choose.
for (const picker of findAll(".picker select")) {
  let byKeyboard = false;
  picker.onpointerdown = () => (byKeyboard = false);
  picker.onkeydown = (event) => {
    byKeyboard = event.key !== "Enter";
    return byKeyboard || picker.form.submit();
  };
  picker.onchange = () => byKeyboard || picker.form.submit();
}

startParts();
