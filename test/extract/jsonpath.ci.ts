// The JSONPath Compliance Test Suite, through the parser and the queries that items use.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { compileJsonPath, openJson, queryJson } from "../../shared/extract/fields/jsonpath.ts";

const SUITE = new URL("../../../shared/conformance/jsonpath-cts/cts.json", import.meta.url);

function passes({ selector, invalid_selector: invalid, document, result, results = [result] }) {
  try {
    compileJsonPath(selector);
  } catch {
    return invalid === true;
  }
  if (invalid) return false;
  const found = [
    ...queryJson(
      selector,
      openJson({ url: "https://a.example/", body: Buffer.from(JSON.stringify(document)) }).rootFor(),
    ),
  ];
  return results.some((expected) => isDeepStrictEqual(found, expected));
}

test("every case of the JSONPath compliance suite passes", {
  skip: !existsSync(SUITE) && "the suite is not here",
}, (t) => {
  const { tests } = JSON.parse(readFileSync(SUITE, "utf8"));
  assert.ok(tests.length > 600);
  assert.deepEqual(
    tests.filter((one) => !passes(one)).map(({ name, selector }) => `${name}: ${selector}`),
    [],
  );
  t.diagnostic(`${tests.length} cases`);
});
