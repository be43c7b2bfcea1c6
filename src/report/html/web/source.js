// Draws source code.

import { address, h } from "mutabyte/dom.js";

const COLOURS = ["comment", "text", "number", "keyword", "annotation", "type"];

/** The browser lays out only the runs of lines that are in sight. */
const LINES_IN_A_RUN = 100;
const LINES_LAID_OUT_AT_ONCE = 3000;

/**
 * A line in its colours, with classes on some of its columns.
 * @param {string} text
 * @param {number[]} colours
 * @param {[start: number, end: number, style: string][]} marks
 */
export function coloured(text, colours, marks = []) {
  const spans = [...marks];
  for (let at = 0; at < colours.length; at += 3) {
    spans.push([colours[at], colours[at + 1], `token-${COLOURS[colours[at + 2]]}`]);
  }
  const cuts = [...new Set([0, text.length, ...spans.flatMap((span) => [span[0], span[1]])])].sort((a, b) => a - b);
  const places = new Map(cuts.map((cut, at) => [cut, at]));
  const styles = cuts.map(() => "");
  for (const [start, end, style] of spans) {
    for (let at = places.get(start) ?? 0; cuts[at] < end; at++) styles[at] += ` ${style}`;
  }
  return cuts.slice(1).map((end, at) => {
    const piece = text.slice(cuts[at], end);
    return styles[at] ? h("span", styles[at].trim(), piece) : piece;
  });
}

/**
 * @param {number} line
 * @param {{ class: string, title?: string, style?: string }} attributes
 * @param {Child} gutter
 * @param {Child} code
 */
export function lineRow(line, attributes, gutter, code) {
  const isTarget = address().get("line") === String(line) && !address().has("mutant");
  return h(
    "div",
    {
      class: `line ${attributes.class}`,
      style: attributes.style,
      "data-line": String(line),
      "data-target": isTarget && "",
    },
    h("span", { class: "line-number", title: attributes.title }, String(line)),
    h("span", "gutter", gutter),
    h("code", "", code),
  );
}

/**
 * Every line of the source, and any others that there is something to say about.
 * @param {Highlighted | null} source
 * @param {Iterable<number>} mentioned
 * @param {(line: number) => Child} draw
 */
export function sourceView(source, mentioned, draw) {
  const lines = [...new Set([...(source?.lines.map((_, at) => at + 1) ?? []), ...mentioned])].sort((a, b) => a - b);
  const runs = [];
  for (let at = 0; at < lines.length; at += LINES_IN_A_RUN) {
    const style = lines.length > LINES_LAID_OUT_AT_ONCE ? "lazy" : "";
    runs.push(h("div", style, lines.slice(at, at + LINES_IN_A_RUN).map(draw)));
  }
  const note = !source && h("p", "empty", "The source of this file was not found. Give its root as --sources.");
  return h("div", "source card", note, runs);
}
