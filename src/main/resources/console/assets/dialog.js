// Modal forms.
import { button, element, find, problem } from "./page.js";

/** @type {(label: string, control: HTMLElement) => HTMLElement} */
export const field = (label, control) => element("label", {}, label, control);

/** @type {(label: string, control: HTMLElement) => HTMLElement} */
export const tick = (label, control) => element("label", { className: "check" }, control, label);

/**
 * Fills a box, and returns a function that gives its text. A box drops or changes line ends, so a text that was not edited is given as it came.
 * @param {HTMLInputElement | HTMLTextAreaElement} box
 * @param {string} given
 * @returns {() => string}
 */
export function holding(box, given) {
  box.value = given;
  const shown = box.value;
  return () => (box.value === shown ? given : given.includes("\r\n") ? box.value.replaceAll("\n", "\r\n") : box.value);
}

/** @type {(options: Record<string, string>, chosen?: string) => HTMLSelectElement} */
export const choice = (options, chosen) =>
  element("select", {}, Object.entries(options).map(([key, text]) => element("option", { value: key, selected: key === chosen }, text)));

/**
 * Shows a form until it is submitted without a failure, or closed. A failure shows in it, and what was typed stays.
 * @param {string} title
 * @param {any[]} content
 * @param {{action?: string, submit?: () => Promise<any>, others?: any[], isWide?: boolean}} options without submit it only shows
 * @returns {HTMLDialogElement}
 */
export function openDialog(title, content, { action = "Save", submit, others = [], isWide = false } = {}) {
  const outcome = element("div");
  const submitter = submit && element("button", { className: "primary" }, action);
  const closer = button(submit ? "Cancel" : "Close", () => dialog.close(), { className: "" });
  const form = element("form", { className: "stack" }, element("h2", { id: "dialog-title" }, title), content, outcome, element("p", { className: "actions" }, submitter, closer, others));
  const dialog = element("dialog", { "aria-labelledby": "dialog-title", className: isWide ? "wide" : "", onclose: () => dialog.remove() }, form);
  // What has been sent cannot be called off, so the dialog stays to show how it went.
  dialog.oncancel = () => !closer.disabled;
  form.onsubmit = async (event) => {
    event.preventDefault();
    submitter.disabled = closer.disabled = true;
    outcome.replaceChildren();
    try {
      await submit();
      dialog.close();
    } catch (error) {
      outcome.replaceChildren(problem(error.message));
      submitter.disabled = closer.disabled = false;
      // A second Escape closes a dialog whatever its script says.
      if (!dialog.open) {
        openDialog("That was not done", [problem(error.message)]);
      }
      submitter.focus();
    }
  };
  form.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit && !submitter.disabled) {
      form.requestSubmit();
    }
  };
  find("main").append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Does some work, and shows its failure, if any, in a dialog.
 * @param {() => Promise<any>} work
 */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    openDialog("That was not done", [problem(error.message)]);
  }
}
