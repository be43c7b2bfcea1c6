// The views that list things from all files: mutants, methods and findings.

import { address, counted, fileName, h, link, linkToFile, matcher, nodes, remember, unpack } from "mutabyte/dom.js";
import { shortChange } from "mutabyte/mutant.js";
import { filesTable } from "mutabyte/overview.js";
import { countColumn, table } from "mutabyte/table.js";
import { badge, figureColumns, NEED_ATTENTION, STATUSES, statusFilter } from "mutabyte/widgets.js";

const MOST_FILES_FOUND = 5;

/**
 * Narrows a list by one field of the address.
 * @param {string} field
 * @param {Iterable<string | null>} values
 */
function choice(field, values) {
  const option = (/** @type {string} */ value) =>
    h("option", { value, selected: value === address().get(field) && "" }, value);
  const options = [...new Set(values)].flatMap((value) => (value ? [value] : [])).sort();
  const change = () => {
    location.hash = link({ ...Object.fromEntries(address()), [field]: select.value || null });
  };
  const select = h(
    "select",
    { "aria-label": field, change },
    h("option", { value: "" }, `Any ${field}`),
    options.map(option),
  );
  return options.length > 0 && select;
}

/** @param {Overview} overview */
export async function mutantsView({ files, causes }) {
  /** @type {IndexedMutant[]} */
  const all = await unpack("index");
  const [query, within, wantedOperator, wantedCause] = ["q", "package", "operator", "cause"].map((field) =>
    address().get(field),
  );
  const matches = matcher(query ?? "");
  const found = all.filter(
    ([id, file, line, , operator, description, cause, edit]) =>
      (within === null || files[file].package === within) &&
      (wantedOperator === null || operator === wantedOperator) &&
      (wantedCause === null || cause === wantedCause) &&
      matches(() => `${id} ${files[file].path}:${line} ${operator} ${description} ${cause ?? ""} ${edit ?? ""}`),
  );
  const tally = STATUSES.map(() => 0);
  for (const mutant of found) tally[STATUSES.indexOf(mutant[3])]++;
  /** @type {Set<string>} */
  const shown = new Set(address().get("status")?.split(" ") ?? (query ? STATUSES : NEED_ATTENTION));

  /** @type {Column<IndexedMutant>[]} */
  const columns = [
    {
      title: "Place",
      key: ([, file, line]) => file * 2 ** 20 + line,
      cell: ([id, file, line]) =>
        h("a", { href: linkToFile(files[file], { mutant: id }), "data-stop": "" }, `${fileName(files[file])}:${line}`),
    },
    { title: "Status", key: (mutant) => mutant[3], cell: (mutant) => badge(mutant[3]) },
    { title: "Change", style: "wide", key: (mutant) => mutant[5], cell: (mutant) => shortChange(mutant[5], mutant[7]) },
    { title: "Cause", key: (mutant) => mutant[6], cell: (mutant) => h("small", "", mutant[6]) },
  ];
  const list = h("div", "");
  const draw = () =>
    list.replaceChildren(
      table(
        "Mutants",
        columns,
        found.filter((mutant) => shown.has(mutant[3])),
      ),
    );
  const onFilter = () => {
    remember({ status: [...shown].join(" ") });
    draw();
  };
  draw();
  const choices = [
    choice(
      "package",
      files.map((file) => file.package),
    ),
    choice(
      "cause",
      causes.map(([cause]) => cause),
    ),
    choice(
      "operator",
      all.map((mutant) => mutant[4]),
    ),
  ];
  const named = query ? files.filter((file) => matches(() => file.path)) : [];
  return [
    h("h1", "", query ? `Search for “${query}”` : "Mutants"),
    named.length > 0 && named.length <= MOST_FILES_FOUND && filesTable(named),
    h("div", "toolbar", statusFilter(tally, shown, onFilter), h("div", "choices", choices)),
    list,
  ];
}

/** @param {Overview} overview */
export async function methodsView({ files }) {
  /** @type {Method[]} */
  const all = await unpack("methods");
  const matches = matcher(address().get("q") ?? "");
  const methods = all.filter((method) => matches(() => `${files[method.file].package}.${method.class}.${method.name}`));
  /** @type {Column<Method>[]} */
  const columns = [
    {
      title: "Method",
      style: "wide",
      key: (method) => `${method.class}.${method.name}`,
      cell: (method) => [
        h("span", "faint", `${method.class}.`),
        h("a", { href: linkToFile(files[method.file], { line: method.line }), "data-stop": "" }, method.name),
      ],
    },
    countColumn("Undetected", ({ score }) => score[1] - score[0]),
    ...figureColumns((/** @type {Method} */ method) => method),
    countColumn("Complexity", (method) => method.complexity, "McCabe's: one more than the number of decisions"),
    {
      ...countColumn(
        "Tests",
        (method) => method.tests,
        "The tests that execute it; marked if fewer than its complexity",
      ),
      cell: ({ tests, complexity }) => h("span", tests < complexity ? "figure poor" : "", tests),
    },
    {
      ...countColumn("Focal tests", (method) => method.focal_count, "The tests that check what it does"),
      cell: (method) => h("span", { title: method.focal_tests.join("\n") }, method.focal_count),
    },
  ];
  return [h("h1", "", counted(methods.length, "method")), table("Methods", columns, methods, ["Undetected", -1])];
}

/** @param {Overview} overview */
export async function findingsView({ files }) {
  /** @type {FindingList[]} */
  const lists = await unpack("findings");
  const chosen = lists.find((list) => list.title === address().get("list")) ?? lists.at(0);
  const hint = h(
    "p",
    "faint",
    "A run with --matrix also lists tests that kill nothing, redundant tests and subsumed mutants.",
  );
  if (!chosen) return [h("h1", "", "No findings"), hint];

  const matches = matcher(address().get("q") ?? "");
  const label = (/** @type {Finding} */ { label, file, line, mutant }) =>
    file === null ? label : h("a", { href: linkToFile(files[file], { line, mutant }), "data-stop": "" }, label);
  /** @type {Column<Finding>[]} */
  const columns = [
    { title: "Name", style: "wide", key: (item) => item.label, cell: label },
    { title: "Detail", style: "wide", key: (item) => item.detail, cell: (item) => item.detail },
  ];
  const tab = (/** @type {FindingList} */ list) => {
    const attributes = {
      class: "chip",
      href: link({ view: "findings", list: list.title }),
      "aria-current": list === chosen && "page",
    };
    return h("a", attributes, h("b", "", list.items.length), " ", list.title);
  };
  return nodes([
    h("div", "chips", lists.map(tab)),
    h("div", "", h("h1", "", chosen.title), h("p", "faint", chosen.about)),
    table(
      chosen.title,
      columns,
      chosen.items.filter((item) => matches(() => `${item.label} ${item.detail}`)),
    ),
  ]);
}
