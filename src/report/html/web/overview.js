// The first page: the score, what to do next, and the packages and files.

import { address, counted, fileName, h, link, linkToFile, sum } from "mutabyte/dom.js";
import { diff, verdict } from "mutabyte/mutant.js";
import { countColumn, table } from "mutabyte/table.js";
import {
  badge,
  countOf,
  figureColumns,
  grade,
  outOf,
  percent,
  STATUSES,
  score,
  statistic,
  statusBar,
  statusName,
  strength,
} from "mutabyte/widgets.js";

/** @typedef {Figures & { name: string, detail: string, href: string }} Row */

/**
 * @param {Figures[]} parts
 * @returns {Figures}
 */
export function total(parts) {
  const add = (/** @type {(part: Figures) => number} */ count) => sum(parts.map(count));
  return {
    tally: STATUSES.map((_, at) => add((part) => part.tally[at])),
    lines: [add((part) => part.lines[0]), add((part) => part.lines[1])],
    branches: [add((part) => part.branches[0]), add((part) => part.branches[1])],
  };
}

/**
 * @param {string} name
 * @param {Row[]} rows
 */
function figuresTable(name, rows) {
  /** @type {Column<Row>[]} */
  const columns = [
    {
      title: name,
      style: "wide",
      key: (row) => row.name.toLowerCase(),
      cell: (row) => [h("a", { href: row.href, "data-stop": "" }, row.name), " ", h("small", "faint", row.detail)],
    },
    {
      title: "Mutants",
      key: (row) => score(row.tally)[1],
      cell: (row) => h("span", "sized", h("span", "", score(row.tally)[1]), statusBar(row.tally)),
    },
    countColumn("Survived", (row) => countOf(row.tally, "survived")),
    countColumn("No coverage", (row) => countOf(row.tally, "no_coverage")),
    ...figureColumns((/** @type {Row} */ row) => ({ ...row, score: score(row.tally), strength: strength(row.tally) })),
  ];
  return table(name, columns, rows, ["Survived", -1]);
}

/** @param {Overview["files"]} files */
export function filesTable(files) {
  const detail = (/** @type {Place} */ file) => [file.module, file.package].filter(Boolean).join(" · ");
  return figuresTable(
    "File",
    files.map((file) => ({ ...file, name: fileName(file), detail: detail(file), href: linkToFile(file) })),
  );
}

/** @param {Map<string, Overview["files"]>} packages */
function packagesTable(packages) {
  const rows = [...packages].map(([name, files]) => ({
    ...total(files),
    name: name || "(unnamed package)",
    detail: counted(files.length, "file"),
    href: link({ package: name }),
  }));
  return figuresTable("Package", rows);
}

/**
 * @param {Figures} figures
 * @param {Child} heading
 * @param {string | null} within the package that they are of.
 */
function hero({ tally, lines, branches }, heading, within) {
  const [detected, scored] = score(tally);
  const ring = h(
    "div",
    { class: `ring ${grade(score(tally))}`, style: `--share:${scored && (100 * detected) / scored}%` },
    h("div", "", h("strong", "", percent(score(tally))), h("small", "", "mutation score")),
  );
  const chip = (/** @type {Status} */ status) => {
    const attributes = { class: `chip ${status}`, href: link({ view: "mutants", status, package: within }) };
    return h("a", attributes, h("b", "", countOf(tally, status)), " ", statusName(status));
  };
  const chips = h("div", "chips", STATUSES.filter((status) => countOf(tally, status) > 0).map(chip));
  const figures = [
    statistic("Test strength", strength(tally)),
    statistic("Line coverage", lines),
    statistic("Branch coverage", branches),
  ];
  return h(
    "section",
    "hero card",
    ring,
    h("div", "summary", heading, statusBar(tally), chips),
    h("div", "statistics", figures),
  );
}

/** @param {Overview} overview */
function nextSteps({ files, first_steps, causes, findings }) {
  const step = (/** @type {Overview["first_steps"][number]} */ { file, text, mutant }) => {
    const href = linkToFile(files[file], { mutant: mutant.id });
    const place = h("a", { href, "data-stop": "" }, `${fileName(files[file])}:${mutant.line}`);
    const head = h("h3", "", badge(mutant.status), place, h("span", "cause", mutant.description));
    return h("article", `step ${mutant.status}`, head, diff(mutant, text), verdict(mutant));
  };
  const most = Math.max(...causes.map(([, , count]) => count));
  const bars = causes
    .toSorted((a, b) => b[2] - a[2])
    .map(([cause, title, count]) => {
      const bar = h("span", "meter", h("i", { style: `width:${(100 * count) / most}%` }));
      return h(
        "a",
        { class: "count", href: link({ view: "mutants", cause }) },
        h("span", "", title),
        h("b", "", count),
        bar,
      );
    });
  const lists = findings.map(([title, count]) =>
    h("a", { class: "count", href: link({ view: "findings", list: title }) }, h("span", "", title), h("b", "", count)),
  );
  /** @type {(title: string, items: Node[]) => Child} */
  const card = (title, items) => items.length > 0 && h("section", "card", h("h2", "", title), items);
  const side =
    bars.length + lists.length > 0 &&
    h("div", "side", card("Why mutants went undetected", bars), card("About the tests", lists));
  return h("div", "next", card("Start here", first_steps.map(step)), side);
}

/** @param {Overview} overview */
export function overviewView(overview) {
  const packages = Map.groupBy(overview.files, (file) => file.package);
  const within = address().get("package");
  if (within !== null) {
    const files = packages.get(within) ?? [];
    const heading = [
      h("p", "crumbs", h("a", { href: "#" }, "All packages")),
      h("h1", "", within || "(unnamed package)"),
    ];
    return [hero(total(files), heading, within), filesTable(files)];
  }
  const figures = total(overview.files);
  const [detected, scored] = score(figures.tally);
  const heading = [
    h("h1", "", scored > 0 ? `The tests detect ${outOf([detected, scored])} mutants` : "There was no mutant to judge"),
    h(
      "p",
      "faint",
      `${counted(overview.tests, "test")} · ${counted(overview.files.length, "file")} · ${overview.seconds.toFixed(1)} s`,
    ),
  ];
  return [
    overview.warnings.map((warning) => h("p", "warning", warning)),
    hero(figures, heading, null),
    nextSteps(overview),
    packages.size > 1 && packagesTable(packages),
    filesTable(overview.files),
    h("p", "faint", `Mutabyte ${overview.version}`),
  ];
}
