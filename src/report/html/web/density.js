// The report on mutant density: a chart of the files, and a heat map of each.

import { address, addressedFile, counted, fileName, h, link, linkToFile, matcher, sum, unpack } from "mutabyte/dom.js";
import { start } from "mutabyte/shell.js";
import { coloured, lineRow, sourceView } from "mutabyte/source.js";
import { countColumn, table } from "mutabyte/table.js";

const SERIES_COLOURS = 6;

/** @type {DensityOverview} */
const { project, series, notes, files, densest_lines } = await unpack("overview");

/** @param {number} number */
const styleOf = (number) => `series-${number % SERIES_COLOURS}`;
/** @param {number[]} mutants */
const inWords = (mutants) => mutants.map((count, at) => `${count} ${series[at]}`).join(", ");
/** @param {Pick<DenseFile, "mutants" | "relevant_lines">} file */
const average = (file) => file.relevant_lines && sum(file.mutants) / file.relevant_lines;

/** @param {number[]} mutants */
function legend(mutants) {
  return h(
    "div",
    "chips",
    series.map((name, at) => h("span", `chip ${styleOf(at)}`, h("b", "", mutants[at]), " ", name)),
  );
}

/**
 * @param {number[]} mutants
 * @param {number} share of the longest bar.
 */
function stackedBar(mutants, share) {
  const parts = mutants.map((count, at) => count > 0 && h("i", { class: styleOf(at), style: `flex:${count}` }));
  return h("span", { class: "bar chart", style: `width:${100 * share}%`, title: inWords(mutants) }, parts);
}

function filesView() {
  const matches = matcher(address().get("q") ?? "");
  const highest = files.reduce((most, file) => Math.max(most, average(file)), 0);
  const mutants = series.map((_, at) => sum(files.map((file) => file.mutants[at])));
  const lines = sum(files.map((file) => file.relevant_lines));
  /** @type {Column<DenseFile>[]} */
  const columns = [
    {
      title: "File",
      key: fileName,
      cell: (file) => [
        h("a", { href: linkToFile(file), title: file.path, "data-stop": "" }, fileName(file), !file.has_source && " *"),
        " ",
        h("small", "faint", file.package),
      ],
    },
    { title: "Density", style: "number", key: average, cell: (file) => h("b", "", average(file).toFixed(2)) },
    {
      title: "Mutants per line",
      style: "wide",
      key: average,
      cell: (file) => stackedBar(file.mutants, average(file) / highest),
    },
    ...series.map((name, at) => countColumn(name, (/** @type {DenseFile} */ file) => file.mutants[at])),
    countColumn("Lines", (file) => file.relevant_lines, "Lines of code inside methods and constructors"),
  ];
  return [
    h(
      "section",
      "card summary",
      h("h1", "", `${average({ mutants, relevant_lines: lines }).toFixed(2)} mutants per line`),
      h(
        "p",
        "faint",
        `${counted(sum(mutants), "mutant")} on ${counted(lines, "line")} inside methods and constructors`,
      ),
      legend(mutants),
      notes.map((note) => h("p", "faint", note)),
    ),
    table(
      "Files",
      columns,
      files.filter((file) => matches(() => file.path)),
      ["Density", -1],
    ),
  ];
}

function linesView() {
  const matches = matcher(address().get("q") ?? "");
  const highest = sum(densest_lines.at(0)?.mutants ?? []);
  /** @type {Column<DensityOverview["densest_lines"][number]>[]} */
  const columns = [
    {
      title: "Line",
      key: ({ file }) => fileName(files[file]),
      cell: ({ file, line }) =>
        h("a", { href: linkToFile(files[file], { line }), "data-stop": "" }, `${fileName(files[file])}:${line}`),
    },
    {
      title: "Mutants",
      key: ({ mutants }) => sum(mutants),
      cell: ({ mutants }) =>
        h("span", "sized", h("span", "", sum(mutants)), h("span", "", stackedBar(mutants, sum(mutants) / highest))),
    },
    { title: "Source", style: "wide", key: ({ text }) => text, cell: ({ text }) => h("code", "", text) },
  ];
  const rows = densest_lines.filter(({ file, text }) => matches(() => `${files[file].path} ${text ?? ""}`));
  return [h("h1", "", "The densest lines"), table("Lines", columns, rows, ["Mutants", -1])];
}

/** @param {number} number */
async function heatMap(number) {
  /** @type {DensityPack} */
  const { source, lines } = await unpack(`file-${number}`);
  const file = files[number];
  const byLine = new Map(lines.map((entry) => [entry.line, entry]));
  const highest = lines.reduce((most, { mutants }) => Math.max(most, sum(mutants)), 1);
  const draw = (/** @type {number} */ line) => {
    const { is_relevant = false, mutants = [] } = byLine.get(line) ?? {};
    const attributes = { class: is_relevant ? "heat" : "irrelevant", style: `--heat:${sum(mutants) / highest}` };
    const count =
      sum(mutants) > 0 && h("b", { title: inWords(mutants), tabindex: "-1", "data-stop": "" }, sum(mutants));
    return lineRow(line, attributes, count, coloured(source?.lines[line - 1] ?? "", source?.colours[line - 1] ?? []));
  };
  return [
    h(
      "section",
      "summary",
      h("p", "crumbs", h("a", { href: link({}) }, "All files")),
      h("h1", { title: file.path }, fileName(file)),
      h(
        "p",
        "faint",
        `${average(file).toFixed(2)} mutants per line, over ${counted(file.relevant_lines, "line")}. Greyed lines do not count.`,
      ),
      legend(file.mutants),
    ),
    sourceView(source, byLine.keys(), draw),
  ];
}

start({
  title: `Density of ${project ?? "the code"}`,
  tabs: [
    [null, "Files"],
    ["lines", "Densest lines"],
  ],
  searchedView: (view) => view,
  draw: async () => {
    const file = addressedFile(files);
    if (file >= 0) return heatMap(file);
    return address().get("view") === "lines" ? linesView() : filesView();
  },
});
