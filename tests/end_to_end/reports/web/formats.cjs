// Holds the reports for fixtures/markup to their published schemas, and renders the Markdown.

const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { test } = require("node:test");
const { Ajv } = require("ajv");
const addFormats = require("ajv-formats").default;
const markdownIt = require("markdown-it");

/** @param {string} path */
const read = (path) => JSON.parse(readFileSync(path, "utf8"));

for (const [report, schema, required] of [
  ["mutation-report.json", "mutation-testing-report-schema/dist/src/mutation-testing-report-schema.json", "files"],
  ["mutabyte.sarif", "sarif-schema.json", "runs"],
]) {
  test(`${report} is valid`, () => {
    const ajv = addFormats(new Ajv({ strict: false, unicodeRegExp: false, allErrors: true }));
    // SARIF's schema is of draft 4, whose header Ajv no longer reads. Its keywords mean what they did.
    const { id: _id, $schema: _draft, ...rules } = read(`${process.env.NODE_PATH}/${schema}`);
    const validate = ajv.compile(rules);
    assert.ok(validate(read(report)), ajv.errorsText(validate.errors));
    assert.ok(!validate({ ...read(report), [required]: undefined }));
  });
}

test("summary.md has only the markup that we wrote", () => {
  const html = markdownIt({ html: true, linkify: true }).render(readFileSync("summary.md", "utf8"));
  const tags = [...new Set(html.match(/(?<=<)\w+/g))].sort();
  assert.deepEqual(tags, ["code", "h2", "h3", "p", "pre", "strong", "table", "tbody", "td", "th", "thead", "tr"]);
  assert.equal(html.match(/<pre>/g)?.length, 3);
  assert.match(html, /<pre><code class="language-diff">[^<]*price &gt;= 100;[^<]*@all/);
});
