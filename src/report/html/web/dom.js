// Builds elements, and reads the page's data and its address.

/** Control characters, and those that reorder the text around them. */
const INVISIBLE = /(?![\t\n])[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

/**
 * Strings become text, never markup.
 * @param {Child[]} children
 * @returns {(Node | string)[]}
 */
export function nodes(children) {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return nodes(child);
    if (child === false || child === null || child === undefined) return [];
    if (child instanceof Node) return [child];
    if (typeof child === "number") return [child.toLocaleString("en")];
    return [child.replace(INVISIBLE, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`)];
  });
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string | false | undefined | ((event: Event) => void)>} attributes or just classes.
 *   A function listens for the event that its key names.
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  if (typeof attributes === "string") {
    if (attributes) element.className = attributes;
  } else {
    for (const [name, value] of Object.entries(attributes)) {
      if (typeof value === "function") element.addEventListener(name, value);
      else if (typeof value === "string") element.setAttribute(name, value);
    }
  }
  for (const child of nodes(children)) element.append(child);
  return element;
}

/** @type {Map<string, Promise<unknown>>} */
const unpacked = new Map();

/**
 * @template Data
 * @param {string} name
 * @returns {Promise<Data>}
 */
export function unpack(name) {
  if (!unpacked.has(name)) {
    const text = atob(document.getElementById(`pack-${name}`)?.textContent ?? "");
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    unpacked.set(name, new Response(stream).json());
  }
  return /** @type {Promise<Data>} */ (unpacked.get(name));
}

/** All that a link can share lies after the `#`. */
export function address() {
  return new URLSearchParams(location.hash.slice(1));
}

/** @param {Record<string, string | number | null | undefined>} fields */
export function link(fields) {
  const given = Object.entries(fields).filter(([, value]) => value !== null && value !== undefined);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return `#${query.toString().replaceAll("%2F", "/")}`;
}

/**
 * Changes the address to match the page, without drawing it again.
 * @param {Record<string, string | null>} fields
 */
export function remember(fields) {
  history.replaceState(null, "", link({ ...Object.fromEntries(address()), ...fields }));
}

/**
 * @param {Place} file
 * @param {Record<string, string | number | null>} [more]
 */
export function linkToFile(file, more) {
  return link({ file: file.path, module: file.module || null, ...more });
}

/**
 * The number of the file that the address names, or -1.
 * @param {Place[]} files
 */
export function addressedFile(files) {
  const [path, module] = [address().get("file"), address().get("module") ?? ""];
  return files.findIndex((file) => file.path === path && file.module === module);
}

/** @param {Place} file */
export function fileName(file) {
  return file.path.slice(file.path.lastIndexOf("/") + 1);
}

/**
 * Whether a text has every word of a query, in any case.
 * @param {string} query
 * @returns {(text: () => string) => boolean}
 */
export function matcher(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => {
    const lower = words.length > 0 ? text().toLowerCase() : "";
    return words.every((word) => lower.includes(word));
  };
}

/** @param {number[]} numbers */
export function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
