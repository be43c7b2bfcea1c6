// Opens the reports of the current directory in headless Chromium.

const assert = require("node:assert/strict");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

/**
 * Fails if a page throws, opens a dialog or asks for anything but itself.
 * @param {(page: import("playwright-core").Page, open: (file: string, hash?: string) => Promise<void>) => Promise<void>} use
 */
async function withPage(use) {
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking"];
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
  try {
    const page = await browser.newPage({ offline: true });
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => faults.push(message.text()));
    page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => /^data:|^file:.*\.html/.test(request.url()) || faults.push(request.url()));
    await use(page, async (file, hash = "") => {
      await page.goto("about:blank");
      await page.goto(`${pathToFileURL(file)}${hash}`);
      await page.locator("main[aria-busy=false]").waitFor();
    });
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
  }
}

module.exports = { withPage };
