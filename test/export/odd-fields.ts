// Fields whose names or defaults a target does not give back as they were.
import assert from "node:assert/strict";
import { exported } from "./fixtures.ts";
import { nights } from "./sync/nights.ts";

const NAMES = [
  "_id",
  "_key",
  "@id",
  "$cost",
  "2nd",
  "a.b",
  "价格.元",
  "€",
  "xmin",
  "constructor",
  "Sku",
  "n".repeat(70),
];
/** Each with a text that it reads. */
const DEFAULTS = {
  day: [{ type: "date", default: "2000-01-02" }, "2024-05-06"],
  time: [{ type: "datetime", default: "2000-01-02T03:04:05" }, "2024-05-06T07:08:09"],
  instant: [{ type: "datetime", default: "2000-01-02T03:04:05+02:00" }, "2024-05-06T07:08:09Z"],
  object: [{ json: "$", default: { unit: "kg", at: [1, true] } }, '{"unit":"g"}'],
  nested: [{ select: ":scope", fields: { size: { type: "integer", default: 0 }, none: { select: "q" } } }, "5"],
  flag: [{ type: "boolean", default: false }, "yes"],
};

/** A field that breaks stops the export. One that has always had its default stops none. */
export async function checkOddFields(t, targets) {
  const cases = [...NAMES.map((name) => [name, [{}, "text"]]), ...Object.entries(DEFAULTS)];
  const ruleOf = (rule, select) =>
    rule.fields ? { ...rule, fields: { ...rule.fields, size: { ...rule.fields.size, select } } } : { ...rule, select };
  const fields = Object.fromEntries([
    ["sku", "h2"],
    ...cases.map(([name, [rule]], at) => [name, ruleOf(rule, `.f${at}`)]),
    ...Object.entries(DEFAULTS).map(([name, [rule]]) => [`never ${name}`, ruleOf(rule, "q")]),
  ]);
  const { night } = await nights(t, { extract: [{ each: "li", name: "-lamp", fields }] });
  function without(broken) {
    const cells = cases.map(([name, [, text]], at) => (name === broken ? "" : `<p class=f${at}>${text}</p>`));
    return night({ "/": [1, 2, 3].map((n) => `<li><h2>${n}</h2>${cells.join("")}</li>`).join("") });
  }
  const whole = await without();
  for (const target of [...targets, ...targets]) await exported(whole, "items", target);
  for (const [name] of cases) {
    const results = await without(name);
    const isNamed = ({ message }) => message.includes(`It has the field "${name.slice(0, 30)}`);
    for (const target of targets)
      await assert.rejects(exported(results, "items", target), isNamed, `${name} ${target.to}`);
  }
}
