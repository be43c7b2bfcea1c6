// A table that sorts by any column, and draws its rows a page at a time.

import { h } from "mutabyte/dom.js";

const PAGE = 100;

/**
 * The order of each table, so that it is the same on coming back.
 * @type {Map<string, [column: number, direction: number]>}
 */
const orders = new Map();

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row> | undefined} column
 * @param {number} direction
 */
function sorted(rows, column, direction) {
  if (!column) return rows;
  const keyed = rows.map((row) => ({ row, key: column.key(row) }));
  keyed.sort(({ key: a }, { key: b }) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return direction * (Number(a > b) - Number(a < b));
  });
  return keyed.map(({ row }) => row);
}

/**
 * @template Row
 * @param {string} name
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {[title: string, direction: number]} [first] the order to start in; by default, that of the rows.
 */
export function table(name, columns, rows, first) {
  if (rows.length === 0) return h("p", "empty", "Nothing matches.");
  const body = h("tbody", "");
  const more = h("button", { class: "more", click: addPage });
  const heads = columns.map((column, at) => {
    const button = h("button", { title: column.hint, click: () => sortBy(at) }, column.title);
    return h("th", { scope: "col", class: column.style }, button);
  });
  let [by, direction] = orders.get(name) ?? [columns.findIndex(({ title }) => title === first?.[0]), first?.[1] ?? 1];
  let ordered = rows;

  function addPage() {
    for (const row of ordered.slice(body.rows.length, body.rows.length + PAGE)) {
      const cells = columns.map((column) => h("td", column.style ?? "", column.cell(row)));
      body.append(h("tr", "", cells));
    }
    more.textContent = `Show more (${(rows.length - body.rows.length).toLocaleString("en")} left)`;
    more.hidden = body.rows.length === rows.length;
  }

  function draw() {
    ordered = sorted(rows, columns[by], direction);
    heads.forEach((head, at) => {
      head.ariaSort = at === by ? (direction > 0 ? "ascending" : "descending") : null;
    });
    body.replaceChildren();
    addPage();
  }

  /** @param {number} column */
  function sortBy(column) {
    [by, direction] = [column, column === by ? -direction : 1];
    orders.set(name, [by, direction]);
    draw();
  }

  draw();
  return h("div", "table", h("table", { "aria-label": name }, h("thead", "", h("tr", "", heads)), body), more);
}

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => number} count
 * @param {string} [hint]
 * @returns {Column<Row>}
 */
export function countColumn(title, count, hint) {
  return { title, hint, style: "number", key: count, cell: (row) => h("span", count(row) ? "" : "faint", count(row)) };
}
