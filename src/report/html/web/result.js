// The report of a run.

import { address, addressedFile, h, remember, unpack } from "mutabyte/dom.js";
import { fileView } from "mutabyte/file.js";
import { findingsView, methodsView, mutantsView } from "mutabyte/lists.js";
import { overviewView } from "mutabyte/overview.js";
import { start } from "mutabyte/shell.js";

/** @type {Overview} */
const overview = await unpack("overview");

/**
 * An id is enough for a link, since it outlives a change of the file's path.
 * @param {string} id
 */
async function fileOfMutant(id) {
  /** @type {IndexedMutant[]} */
  const index = await unpack("index");
  const number = index.find((mutant) => mutant[0] === id)?.[1] ?? -1;
  if (number >= 0) remember({ file: overview.files[number].path, module: overview.files[number].module || null });
  return number;
}

async function draw() {
  const id = address().get("mutant");
  if (id !== null || address().has("file")) {
    const named = addressedFile(overview.files);
    const file = named < 0 && id !== null ? await fileOfMutant(id) : named;
    return file < 0 ? h("p", "empty", "This report has no such file or mutant.") : fileView(overview, file);
  }
  switch (address().get("view")) {
    case "mutants":
      return mutantsView(overview);
    case "methods":
      return methodsView(overview);
    case "findings":
      return findingsView(overview);
    default:
      return overviewView(overview);
  }
}

start({
  title: overview.project ?? "Report",
  tabs: [
    [null, "Overview"],
    ["mutants", "Mutants"],
    ["methods", "Methods"],
    ["findings", "Findings"],
  ],
  searchedView: (view) => view ?? "mutants",
  draw,
});
