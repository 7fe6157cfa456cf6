// The forms of `render`, brought to one.
import type { Report } from "../problems.ts";
import { quote } from "../problems.ts";
import type { RenderSettings } from "../types.ts";
import { checkQueries } from "./check-fields.ts";

export type RenderInput = boolean | RenderSettings["when"] | RenderSettings;

/** What cheerio takes and a browser does not. */
const NOT_IN_BROWSERS = /:(i?contains|eq|gt|lt|first|last|even|odd|parent|header|selected|matches)(?![\w-])/;

export async function checkRender(given: RenderInput, report: Report): Promise<RenderSettings | undefined> {
  if (given === false) return undefined;
  if (typeof given !== "object") return { when: given === true ? "always" : given };
  if (given.match && given.when !== "auto") {
    report(
      ["render", "match"],
      "every page is rendered already: add `when: auto` to render these and the shells alone",
    );
  }
  for (const key of ["waitFor", "click"] as const) {
    const [text, path] = [given[key], ["render", key]];
    if (text === undefined) continue;
    const foreign = text.startsWith("$")
      ? "JSONPath"
      : NOT_IN_BROWSERS.exec(text.replace(/"[^"]*"|'[^']*'|\\./g, ""))?.[0];
    if (foreign) report(path, `${quote(text)} is run by the browser, which takes plain CSS and has no ${foreign}`);
    else await checkQueries([{ text, path, each: true }], report);
  }
  return given;
}
