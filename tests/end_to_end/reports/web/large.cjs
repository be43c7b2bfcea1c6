// Opens each view of a report with 250,000 mutants, and prints how long that took.

const assert = require("node:assert/strict");
const { statSync } = require("node:fs");
const { test } = require("node:test");
const { withPage } = require("./browser.cjs");

test("a large report", () =>
  withPage(async (page, open) => {
    console.log(`${(statSync("index.html").size / 1e6).toFixed(1)} MB`);
    for (const hash of [
      "",
      "#file=main/p1000/Marks.java",
      "#view=methods",
      "#view=mutants",
      "#view=mutants&q=p1000/",
    ]) {
      await open("index.html", hash);
      console.log(`${Math.round(await page.evaluate(() => performance.now()))} ms: index.html${hash}`);
      assert.ok((await page.locator("[data-stop]").count()) > 50);
      assert.ok((await page.locator("main *").count()) < 10_000);
    }
    await open("index.html");
    const counts = await page.locator(".hero .chip b").allTextContents();
    assert.equal(
      counts.reduce((sum, count) => sum + Number(count.replaceAll(",", "")), 0),
      250_000,
    );
  }));
