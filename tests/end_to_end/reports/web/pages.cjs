// Uses the pages for fixtures/markup as a reader would.

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { withPage } = require("./browser.cjs");

const MARKUP = "<img src=x onerror=alert(1)>";

test("the report of a run", () =>
  withPage(async (page, open) => {
    const texts = (/** @type {string} */ selector) => page.locator(selector).allTextContents();
    const heading = (/** @type {string} */ name) => page.getByRole("heading", { level: 1, name }).waitFor();

    await open("index.html");
    assert.deepEqual(await texts("h1, .ring strong"), ["57.1%", "The tests detect 4 of 7 mutants"]);
    assert.deepEqual(await texts(".step:first-of-type :is(del, ins)"), [">", ">="]);

    await page.keyboard.press("j");
    await page.keyboard.press("Enter");
    await heading("=1,<b>|%.java");
    const [line] = await texts('[data-line="5"] code');
    assert.ok(line.includes(`é😀</script>${MARKUP}\`\`\`\\u{1b}[31m\\u{202e}`), line);
    assert.deepEqual(await texts('[data-line="5"] .mark'), [">"]);
    assert.deepEqual(await texts('[data-line="5"] .token-number'), ["100"]);
    assert.match((await texts("details[open]"))[0], /no test has price equal to 100/);
    assert.deepEqual(await texts('.uncovered[data-line="9"] .line-number'), ["9"]);

    await page.keyboard.press("j");
    await page.locator("details[open].no_coverage footer").waitFor();
    const [id] = await texts("details[open] footer a");
    await open("index.html", `#mutant=${id}`);
    assert.deepEqual(await texts("details[open] footer a"), [id]);

    await page.getByRole("button", { name: "4 killed" }).click();
    assert.equal(await page.locator("details").count(), 7);
    await page.locator("details.killed summary").first().click();
    assert.ok((await page.locator("details.killed pre").textContent())?.includes(MARKUP));
    assert.equal(await page.locator("img").count(), 0);

    await page.keyboard.press("/");
    await page.keyboard.type("DIVISION");
    await heading("Search for “DIVISION”");
    assert.deepEqual(await texts("tbody .change"), ["/ → *"]);

    await page.keyboard.press("Escape");
    await page.keyboard.press("3");
    await heading("3 methods");
    assert.deepEqual(await texts("tbody a"), ["discount(int)", "isDear(int)", "Prices()"]);
    await page.getByRole("button", { name: "Complexity" }).click();
    await page.getByRole("button", { name: "Complexity" }).click();
    const row = ["Prices.isDear(int)", "1", "80.0%", "80.0%", "100%", "75.0%", "3", "2", "2"];
    assert.deepEqual(await texts("tbody tr:first-child td"), row);

    await page.keyboard.press("4");
    await page.getByRole("link", { name: "2 Subsumed mutants" }).click();
    await heading("Subsumed mutants");
    assert.equal(await page.locator("tbody a").count(), 2);

    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await background(), light);
    await page.keyboard.press("t");
    assert.equal(await background(), light);
  }));

test("the report on density", () =>
  withPage(async (page, open) => {
    await open("density.html");
    assert.deepEqual(await page.locator("tbody td.number").allTextContents(), ["0.50", "3", "0", "6"]);
    assert.equal(await page.locator("tbody .chart i").count(), 1);
    await page.getByRole("link", { name: "=1,<b>|%.java" }).click();
    assert.equal(await page.locator('.heat[data-line="5"] .gutter').textContent(), "2");
    assert.deepEqual(await page.locator(".irrelevant .line-number").allTextContents(), ["1", "2", "3", "7", "11"]);
    assert.equal(await page.locator("img").count(), 0);
  }));
