// What to tell a user about fields that gave less than they should. `unmatched` has those that matched nothing.
import { counted } from "../words.ts";
import { fieldsWithin, isJsonPath, queryOf, ruleOf } from "./fields.ts";
import { quote } from "./problems.ts";
import { extractPlace, onwardField, requestRules, ruleTitle, tallyKeys } from "./rules.ts";
import type { Each, Examples, Field, ItemsRule, SingleField, Spec, Tallies } from "./types.ts";

interface FieldWarning {
  code: string;
  message: string;
  remedy: string;
}

const BY_LOCALE = ["number", "integer", "date", "datetime"];

function* rulesOf(spec: Spec): Generator<{ place: string; items?: ItemsRule; onward?: SingleField }> {
  for (const { place, rule } of requestRules(spec)) yield { place, items: rule.items, onward: onwardField(rule) };
  for (const [index, items] of (spec.extract ?? []).entries()) yield { place: extractPlace(index), items };
}

/** The selector library takes any character as the first of a name, so to it `span..price` has the class `.price`. */
export function cssFault(field: string): string | undefined {
  const bare = field
    .replace(/\\./gs, "x")
    .replace(/"[^"]*"|'[^']*'|:i?contains\([^)]*\)|\/\*.*?\*\//gs, "")
    .replace(/@[\p{L}_:][\p{L}\p{N}_:.-]*\s*$/u, "")
    .replace(/(\[[^\]=]*?)[~|^$*!]?=[^\]]*/g, "$1");
  const [, sign] = /([.#])(?![\w\u0080-\uffff-])/.exec(bare) ?? [];
  if (sign) return `no name follows a "${sign}"`;
  const [stray] = /[^\w\u0080-\uffff\s.#:*|,<>+~()[\]-]/.exec(bare) ?? [];
  return stray && `it has a stray ${quote(stray)}`;
}

/** Such selectors are named and not refused, since the other fields of a spec that has one may well work. */
export function invalidSelectors(spec: Spec): FieldWarning[] {
  const warnings: FieldWarning[] = [];
  for (const { place, items, onward } of rulesOf(spec)) {
    const queries: [what: string, query: Field | Each | undefined][] = [
      ["each", items?.each],
      ...[...fieldsWithin(items?.fields)].map(({ path, field }): [string, Field] => [
        `the field ${quote(path)}`,
        field,
      ]),
      ["next", onward],
    ];
    for (const [what, query] of queries) {
      const select = query && ruleOf(query).select;
      const fault = select && !isJsonPath(select) && cssFault(select);
      if (!fault) continue;
      const message = `${ruleTitle(place, items?.name)}: ${what} (${quote(select)}) is not a valid CSS selector: ${fault}.`;
      warnings.push({ code: "invalid-selector", message, remedy: "Correct it, and check it with `orbweaver try`." });
    }
  }
  return warnings;
}

/** With `whole` unset, some pages were not counted, so nothing is said to hold always. */
export function fieldWarnings(spec: Spec, tallies: Tallies, examples: Examples = {}, whole = true): FieldWarning[] {
  const warnings: FieldWarning[] = [];
  const count = (key: string): number => tallies[key] ?? 0;
  for (const { place, items } of rulesOf(spec)) {
    const say = (code: string, text: string, remedy: string): number =>
      warnings.push({ code, message: `${ruleTitle(place, items?.name)}: ${text}.`, remedy });

    for (const { path, field, within } of fieldsWithin(items?.fields)) {
      const { type = "", default: fallback } = ruleOf(field);
      const key = (what: string): string => tallyKeys.fault(place, path, what);
      const [unfit, dropped, blank] = [count(key("unfit")), count(key("dropped")), count(key("blank"))];
      if (unfit) {
        const example = examples[key("unfit")];
        const values = `${counted(unfit, "value")} of the field ${quote(path)}`;
        const result = `${unfit === 1 ? "is" : "are"} not of the type ${type} and became ${fallback === undefined ? "null" : "its default"}`;
        const locale = BY_LOCALE.includes(type) ? ", or set `locale` if the site writes in another" : "";
        const remedy = `Narrow the text with \`regex\` or \`text: own\`${locale}.`;
        say("field-type", `${values} ${result}${example === undefined ? "" : `, such as ${quote(example)}`}`, remedy);
      }
      if (dropped) {
        const what = counted(dropped, within === undefined ? "item" : "nested item");
        const text = `${what} ${dropped === 1 ? "was" : "were"} dropped for lack of the required field ${quote(path)}`;
        say("items-dropped", text, "`orbweaver try` shows why. Take `required` away to keep them.");
      }
      if (whole && blank && blank === count(tallyKeys.field(place, path))) {
        const text = `the field ${quote(path)} (${quote(queryOf(field))}) was empty wherever it matched`;
        say("field-empty", text, "Its value may be in an attribute, or be filled in by a script: see `--render`.");
      }
    }

    const shifted = count(tallyKeys.shifted(place));
    if (shifted) {
      const example = examples[tallyKeys.shifted(place)];
      const text = `fields pick cells by position, but cells that span rows or columns shift them on ${counted(shifted, "page")}`;
      const remedy = "Give the rule that type, and let its `each` choose the table.";
      say(
        "cells-shifted",
        `${text}${example ? `, such as ${quote(example)}` : ""}; \`type: table\` fills spans in`,
        remedy,
      );
    }

    const repeated = count(tallyKeys.repeated(place));
    if (repeated) {
      const example = examples[tallyKeys.repeated(place)];
      const text = `${counted(repeated, "run")} of pages ended at a page that repeated an earlier one and gave no items`;
      const remedy = "If the site has more pages, check the name and the step of the loop's parameter.";
      say("page-repeated", `${text}${example ? `, such as ${quote(example)}` : ""}`, remedy);
    }
  }
  return warnings;
}
