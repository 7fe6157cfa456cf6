import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { kindOf, widen } from "../../shared/export/tables/shapes.ts";

const kindFor = (declared, values) => kindOf(values.reduce(widen, declared));

test("a column is as narrow as all its values allow", () => {
  const cases = [
    ["unknown", [null], "text"],
    ["unknown", [1, null, 2n ** 60n], "integer"],
    ["unknown", [1, 0.5], "number"],
    ["unknown", [0.5, 2n ** 60n], "text"],
    ["unknown", [2n ** 63n], "text"],
    ["unknown", [true, 1], "text"],
    ["unknown", ["2024-03-03"], "text"],
    ["unknown", [[1], { a: 1 }], "json"],
    ["number", [1], "number"],
    ["date", ["2024-02-29"], "date"],
    ["date", ["2023-02-29"], "text"],
    ["datetime", ["2024-03-03T10:00:00Z", "2024-03-03T10:00:00.5-08:00"], "instant"],
    ["datetime", ["2024-03-03T10:00:00"], "timestamp"],
    ["datetime", ["2024-03-03T10:00:00", "2024-03-03T10:00:00Z"], "text"],
    [{ list: "text" }, ["one"], "text"],
  ];
  assert.deepEqual(
    cases.map(([declared, values]) => kindFor(declared, values)),
    cases.map((one) => one[2]),
  );
});

test("a nested field widens by itself, and a key that is not declared makes the column JSON", () => {
  const shape = {
    list: {
      fields: [
        ["n", "integer"],
        ["day", "date"],
      ],
    },
  };
  assert.deepEqual(widen(shape, [{ n: 0.5 }, null]), {
    list: {
      fields: [
        ["n", "number"],
        ["day", "date"],
      ],
    },
  });
  assert.deepEqual(widen(shape, [{ other: 1 }]), { list: "json" });
});

test("the order of the rows does not change a column's type", () => {
  const times = fc.constantFrom("2024-03-03", "2024-03-03T10:00:00", "2024-03-03T10:00:00Z");
  const value = fc.oneof(fc.integer(), fc.constantFrom(0.5, 2n ** 60n, 2n ** 70n, true, null, [1]), times);
  const declared = fc.constantFrom("unknown", "integer", "number", "date", "datetime", { list: "date" });
  fc.assert(
    fc.property(declared, fc.array(value, { maxLength: 4 }), (shape, values) => {
      assert.deepEqual(values.reduce(widen, shape), values.reduceRight(widen, shape));
    }),
    { seed: 1, numRuns: 2000 },
  );
});
