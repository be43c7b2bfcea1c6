// A source file, with its mutants between the lines.

import { address, counted, fileName, h, link, linkToFile, nodes, remember, unpack } from "mutabyte/dom.js";
import { diff, editOf, shortChange, verdict } from "mutabyte/mutant.js";
import { coloured, lineRow, sourceView } from "mutabyte/source.js";
import {
  badge,
  grade,
  NEED_ATTENTION,
  outOf,
  percent,
  score,
  statistic,
  statusFilter,
  statusName,
  strength,
} from "mutabyte/widgets.js";

const MOST_DOTS = 5;

/**
 * The statuses to show, which stay from one file to the next.
 * @type {Set<string>}
 */
const shown = new Set(NEED_ATTENTION);

/**
 * @param {Place} file
 * @param {Mutant} mutant
 * @param {string | undefined} text
 */
function inline(file, mutant, text) {
  const isTarget = address().get("mutant") === mutant.id;
  const summary = h(
    "summary",
    { "data-stop": "", "data-target": isTarget && "" },
    badge(mutant.status),
    shortChange(mutant.description, editOf(mutant, text)),
    h("span", "cause", mutant.cause ?? mutant.test ?? mutant.reason),
  );
  const details = h("details", { class: `mutant ${mutant.status}`, toggle }, summary);

  function toggle() {
    if (!details.open) return;
    remember({ mutant: mutant.id, line: null });
    if (details.children.length > 1) return;
    const permalink = h(
      "a",
      { href: linkToFile(file, { mutant: mutant.id }), title: "A link to this mutant" },
      mutant.id,
    );
    const footer = h("footer", "", h("span", "", mutant.description), h("span", "", mutant.operator), permalink);
    details.append(h("div", "", diff(mutant, text), verdict(mutant), footer));
  }

  details.open = isTarget;
  if (isTarget) toggle();
  return details;
}

/** @param {FilePack["coverage"][number] | undefined} coverage */
function coverageOf(coverage) {
  if (!coverage) return { class: "" };
  const [, isCovered, isFullyCovered, branches] = coverage;
  const taken = branches[1] > 0 ? `; ${outOf(branches)} branches taken` : "";
  if (isFullyCovered) return { class: "covered", title: `Executed${taken}` };
  return isCovered
    ? { class: "partly", title: `Partly executed${taken}` }
    : { class: "uncovered", title: "Not executed" };
}

/**
 * @param {Place} file
 * @param {FilePack} pack
 */
function listing(file, { source, coverage, mutants }) {
  const mutantsByLine = Map.groupBy(mutants, (mutant) => mutant.line);
  const coverageByLine = new Map(coverage.map((entry) => [entry[0], entry]));
  const isShown = (/** @type {Mutant} */ mutant) => shown.has(mutant.status) || mutant.id === address().get("mutant");

  return sourceView(source, mutantsByLine.keys(), (line) => {
    const [text, colours] = [source?.lines[line - 1], source?.colours[line - 1] ?? []];
    const attributes = coverageOf(coverageByLine.get(line));
    const all = mutantsByLine.get(line);
    if (!all) return lineRow(line, attributes, null, coloured(text ?? "", colours));

    const below = h("div", "below");
    const show = (/** @type {Mutant[]} */ some) =>
      below.replaceChildren(...some.map((mutant) => inline(file, mutant, text)));
    const click = () => show(below.children.length === all.length ? [] : all);
    const title = `${counted(all.length, "mutant")}: ${all.map((mutant) => statusName(mutant.status)).join(", ")}`;
    const worstFirst = all.toSorted((a, b) => NEED_ATTENTION.indexOf(b.status) - NEED_ATTENTION.indexOf(a.status));
    const dots = worstFirst.slice(0, MOST_DOTS).map((mutant) => h("i", mutant.status));
    /** @type {[number, number, string][]} */
    const marks = all
      .filter(isShown)
      .flatMap(({ columns, status }) => (columns ? [[...columns, `mark ${status}`]] : []));
    const code = coloured(text ?? "", colours, marks);
    show(all.filter(isShown));
    return [
      lineRow(line, attributes, h("button", { class: "dots", title, "aria-label": title, click }, dots), code),
      below,
    ];
  });
}

/** @param {Method[]} methods */
function outline(methods) {
  const entry = (/** @type {Method} */ method) => {
    const focal = method.focal_count > 0 ? `Checked by ${method.focal_tests.join(", ")}` : "No focal test";
    const title = `${method.class}.${method.name}\nComplexity ${method.complexity}, ${counted(method.tests, "test")}\n${focal}`;
    const click = () => document.querySelector(`[data-line="${method.line}"]`)?.scrollIntoView({ block: "center" });
    const figure = h("span", `figure ${grade(method.score)}`, percent(method.score));
    return h("button", { title, click }, h("span", "method-name", method.name), figure);
  };
  return methods.length > 0 && h("aside", "outline card", h("h2", "", "Methods"), methods.map(entry));
}

/**
 * @param {Overview} overview
 * @param {number} number
 */
export async function fileView(overview, number) {
  const file = overview.files[number];
  /** @type {FilePack} */
  const pack = await unpack(`file-${number}`);
  const code = h("div", "", listing(file, pack));
  const parent = h("a", { href: link({ package: file.package }) }, file.package || "(unnamed package)");
  const figures = [
    statistic("Score", score(file.tally)),
    statistic("Test strength", strength(file.tally)),
    statistic("Lines", file.lines),
    statistic("Branches", file.branches),
  ];
  return [
    h(
      "section",
      "file-head",
      h("div", "", h("p", "crumbs", parent), h("h1", { title: file.path }, fileName(file))),
      figures,
    ),
    h(
      "div",
      "toolbar",
      statusFilter(file.tally, shown, () => code.replaceChildren(...nodes([listing(file, pack)]))),
      h("span", "faint", h("kbd", "", "j"), " ", h("kbd", "", "k"), " step through the mutants"),
    ),
    h("div", "file-body", code, outline(pack.methods)),
  ];
}
