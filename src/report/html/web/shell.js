// What surrounds every view: the header, the theme, the keys and the address.

import { address, h, link, nodes, remember } from "mutabyte/dom.js";

const THEME = "mutabyte-theme";
const KEYS = [
  ["j  k", "Next and previous row or mutant"],
  ["Enter", "Open it"],
  ["/", "Search"],
  ["1 – 4", "Go to a tab"],
  ["t", "Light or dark"],
  ["?", "These keys"],
];

/** @param {string} [chosen] the saved theme is used if none is given. */
function setTheme(chosen) {
  if (chosen) document.documentElement.style.colorScheme = chosen;
  try {
    if (chosen) localStorage.setItem(THEME, chosen);
    else document.documentElement.style.colorScheme = localStorage.getItem(THEME) ?? "";
  } catch {
    // A sandboxed page has no storage, and forgets its theme.
  }
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  setTheme((document.documentElement.style.colorScheme || system) === "dark" ? "light" : "dark");
}

/** @param {number} step */
function moveFocus(step) {
  const stops = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-stop]"))];
  const current = stops.indexOf(/** @type {HTMLElement} */ (document.activeElement));
  const firstInSight = () => stops.find((stop) => stop.getBoundingClientRect().top > 0) ?? stops.at(-1);
  const next = current < 0 ? firstInSight() : stops[current + step];
  if (!next) return;
  const [from, to] = [stops[current]?.parentElement, next.parentElement];
  if (from instanceof HTMLDetailsElement) from.open = false;
  if (to instanceof HTMLDetailsElement) to.open = true;
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "center" });
}

/**
 * @param {object} page
 * @param {string} page.title
 * @param {[view: string | null, title: string][]} page.tabs
 * @param {(view: string | null) => string | null} page.searchedView where a search from this view shows its results.
 * @param {() => Promise<Child>} page.draw the view that the address names.
 */
export function start({ title, tabs, searchedView, draw }) {
  const main = h("main", "");
  const links = tabs.map(([view, name]) => h("a", { href: link({ view }) }, name));
  const keys = KEYS.map(([key, action]) => [h("dt", "", h("kbd", "", key)), h("dd", "", action)]);
  const help = h("dialog", { click: () => help.close() }, h("h2", "", "Keys"), h("dl", "", keys));
  const search = h("input", { type: "search", placeholder: "Search  /", "aria-label": "Search", input: onSearch });
  const place = h("span", "project");
  let latest = 0;

  async function redraw() {
    const turn = ++latest;
    main.ariaBusy = "true";
    const view = await draw().catch((error) => h("p", "warning", `This file is damaged or cut short: ${error}`));
    if (turn !== latest) return;
    main.replaceChildren(...nodes([view]));
    main.ariaBusy = "false";
    // The file's own heading scrolls away.
    place.replaceChildren(...nodes([address().has("file") ? main.querySelector("h1")?.textContent : title]));
    document.title = `${place.textContent} · Mutabyte`;
    search.value = address().get("q") ?? "";
    links.forEach((tab, at) => {
      tab.ariaCurrent = !address().has("file") && tabs[at]?.[0] === address().get("view") ? "page" : null;
    });
    const target = /** @type {HTMLElement | null} */ (main.querySelector("[data-target]"));
    if (target) target.scrollIntoView({ block: "center" });
    else scrollTo(0, 0);
    target?.focus({ preventScroll: true });
  }

  function onSearch() {
    const view = searchedView(address().get("view"));
    if (address().has("file") || view !== address().get("view")) history.pushState(null, "", link({ view }));
    remember({ q: search.value || null });
    redraw();
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLSelectElement) return;
    /** @type {Record<string, (() => void) | undefined>} */
    const actions =
      event.target === search
        ? { Escape: () => search.blur(), Enter: () => moveFocus(1), ArrowDown: () => moveFocus(1) }
        : {
            ...Object.fromEntries(links.map((tab, at) => [at + 1, () => tab.click()])),
            j: () => moveFocus(1),
            k: () => moveFocus(-1),
            t: switchTheme,
            "/": () => search.focus(),
            "?": () => help.showModal(),
          };
    const action = actions[event.key];
    if (action) event.preventDefault();
    action?.();
  }

  setTheme();

  document.getElementById("waiting")?.remove();
  const header = h(
    "header",
    "",
    h("a", { class: "brand", href: "#" }, h("span", { class: "logo", "aria-hidden": "true" }, "≠"), "Mutabyte"),
    h("nav", "", links),
    place,
    search,
    h("button", { class: "icon", "aria-label": "Light or dark", title: "Light or dark", click: switchTheme }, "◐"),
    h("button", { class: "icon", "aria-label": "Keys", title: "Keys", click: () => help.showModal() }, "?"),
  );
  document.body.prepend(header, main, help);
  addEventListener("hashchange", redraw);
  addEventListener("keydown", onKey);
  redraw();
}
