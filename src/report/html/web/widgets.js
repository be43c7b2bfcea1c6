// Statuses and fractions, and the small pictures of them.

import { h, sum } from "mutabyte/dom.js";

/** @type {Status[]} */
export const STATUSES = ["killed", "timed_out", "survived", "no_coverage", "equivalent", "ignored", "error"];
/** @type {Status[]} */
export const NEED_ATTENTION = ["survived", "no_coverage", "error"];

/** @param {Status} status */
export function statusName(status) {
  return status.replace("_", " ");
}

/**
 * @param {number[]} tally
 * @param {Status[]} statuses
 */
export function countOf(tally, ...statuses) {
  return sum(statuses.map((status) => tally[STATUSES.indexOf(status)] ?? 0));
}

/**
 * @param {number[]} tally
 * @returns {Fraction}
 */
export function score(tally) {
  return [countOf(tally, "killed", "timed_out"), sum(tally) - countOf(tally, "equivalent", "ignored")];
}

/**
 * @param {number[]} tally
 * @returns {Fraction}
 */
export function strength(tally) {
  const [detected, scored] = score(tally);
  return [detected, scored - countOf(tally, "no_coverage")];
}

/**
 * Rounds down, so that only the whole reads as 100%.
 * @param {Fraction} fraction
 */
export function percent([part, whole]) {
  if (whole === 0) return "–";
  return part === whole ? "100%" : `${(Math.floor((part * 1000) / whole) / 10).toFixed(1)}%`;
}

/** @param {Fraction} fraction */
export function outOf([part, whole]) {
  return `${part.toLocaleString("en")} of ${whole.toLocaleString("en")}`;
}

/** @param {Fraction} fraction */
export function grade([part, whole]) {
  if (whole === 0) return "none";
  return part >= 0.8 * whole ? "good" : part >= 0.6 * whole ? "fair" : "poor";
}

/** @param {Fraction} fraction */
export function meter(fraction) {
  const width = fraction[1] && (100 * fraction[0]) / fraction[1];
  return h("span", `meter ${grade(fraction)}`, h("i", { style: `width:${width}%` }));
}

/** @param {number[]} tally */
export function statusBar(tally) {
  const part = (/** @type {Status} */ status) => {
    const count = countOf(tally, status);
    return count > 0 && h("i", { class: status, style: `flex:${count}`, title: `${count} ${statusName(status)}` });
  };
  return h("span", "bar", STATUSES.filter((status) => status !== "equivalent" && status !== "ignored").map(part));
}

/** @param {Status} status */
export function badge(status) {
  return h("span", `badge ${status}`, statusName(status));
}

/**
 * Buttons that put statuses into a set and take them out.
 * @param {number[]} tally
 * @param {Set<string>} shown
 * @param {() => void} onChange
 */
export function statusFilter(tally, shown, onChange) {
  const chip = (/** @type {Status} */ status) => {
    const click = () => {
      if (!shown.delete(status)) shown.add(status);
      button.ariaPressed = String(shown.has(status));
      onChange();
    };
    const attributes = { class: `chip ${status}`, "aria-pressed": String(shown.has(status)), click };
    const button = h("button", attributes, h("b", "", countOf(tally, status)), " ", statusName(status));
    return button;
  };
  return h("div", "chips", STATUSES.filter((status) => countOf(tally, status) > 0).map(chip));
}

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => Fraction} fraction
 * @param {string} hint
 * @returns {Column<Row>}
 */
export function percentColumn(title, fraction, hint) {
  return {
    title,
    hint,
    style: "number",
    key: (row) => (fraction(row)[1] === 0 ? null : fraction(row)[0] / fraction(row)[1]),
    cell: (row) =>
      h("span", { class: `figure ${grade(fraction(row))}`, title: outOf(fraction(row)) }, percent(fraction(row))),
  };
}

/**
 * @template Row
 * @param {(row: Row) => Record<"score" | "strength" | "lines" | "branches", Fraction>} figures
 * @returns {Column<Row>[]}
 */
export function figureColumns(figures) {
  return [
    percentColumn("Score", (row) => figures(row).score, "The mutants that the tests detect"),
    percentColumn("Strength", (row) => figures(row).strength, "The score among the mutants that tests execute"),
    percentColumn("Lines", (row) => figures(row).lines, "The lines that tests execute"),
    percentColumn("Branches", (row) => figures(row).branches, "The branches that tests take"),
  ];
}

/**
 * @param {string} title
 * @param {Fraction} fraction
 */
export function statistic(title, fraction) {
  const figure = h("strong", "", percent(fraction));
  return (
    fraction[1] > 0 &&
    h("div", "statistic", h("span", "", title), figure, meter(fraction), h("small", "", outOf(fraction)))
  );
}
