// One mutant: its change as a diff, and the reason for its verdict.

import { counted, h } from "mutabyte/dom.js";

/**
 * Sets what lies between backticks as code.
 * @param {string} sentence
 */
function prose(sentence) {
  return sentence.split(/`([^`]*)`/).map((part, at) => (at % 2 === 1 ? h("code", "", part) : part));
}

/**
 * The change in a few characters, or else in words.
 * @param {string} description
 * @param {[string, string] | null} edit
 */
export function shortChange(description, edit) {
  if (!edit) return h("span", "change", description);
  const [old, replacement] = edit;
  const after = replacement ? [" → ", h("ins", "", replacement)] : " removed";
  return h("span", { class: "change", title: description }, h("del", "", old), after);
}

/**
 * @param {Mutant} mutant
 * @param {string | null | undefined} text its line.
 * @returns {[string, string] | null}
 */
export function editOf({ columns, replacement }, text) {
  return columns && text && replacement !== null ? [text.slice(...columns), replacement] : null;
}

/**
 * @param {Mutant} mutant
 * @param {string | null | undefined} text its line.
 */
export function diff({ columns, replacement }, text) {
  if (!text) return null;
  /** @type {(style: string, sign: string, code: Child) => Node} */
  const row = (style, sign, code) => h("div", style, h("span", "sign", sign), h("code", "", code));
  if (!columns) return h("div", "diff", row("whole", "", text.trim()));
  const [before, old, after] = [text.slice(0, columns[0]).trimStart(), text.slice(...columns), text.slice(columns[1])];
  if (replacement === null) return h("div", "diff", row("whole", "", [before, h("del", "", old), after]));
  return h(
    "div",
    "diff",
    row("removed", "−", [before, h("del", "", old), after]),
    row("added", "+", [before, h("ins", "", replacement), after]),
  );
}

/** @param {Mutant} mutant */
export function verdict({ notes, test, reason, by_accident, killers, killer_count }) {
  const others = killer_count > killers.length && ` and ${killer_count - killers.length} more`;
  return [
    notes.map((note, at) => h("p", at === 0 ? "lead" : "", prose(note))),
    test !== null && h("p", "lead", "Detected by ", h("code", "", test)),
    reason !== null && h("pre", "", reason),
    by_accident && h("p", "", "That was by accident: none of the tests that check this method fails."),
    killer_count > 0 && h("p", "", `Killed by ${counted(killer_count, "test")}: `, killers.join(", "), others),
  ];
}
