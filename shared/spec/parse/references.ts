// `${NAME}` in a spec's text. Its writer gives the values, so a spec sent to the stack can never read a function's variables.

import { messageOf } from "../../errors.ts";
import { parseJson } from "../json.ts";
import type { Path, Report } from "../problems.ts";
import type { Spec } from "../types.ts";
import { hideBodySecrets, textMapper } from "./body-references.ts";
import { isMapping } from "./shape.ts";
import { type LookUp, REFERENCE, UrlSecretsReader } from "./url-references.ts";

/**
 * Fills headers (a request's too), proxy, webhookSecret, login and cookies in place. `$${NAME}` gives the text itself.
 * The function that it returns adds the secrets of URLs and of requests' bodies to the checked spec.
 */
export function fillReferences(spec: Record<string, unknown>, lookUp: LookUp, report: Report): (spec: Spec) => Spec {
  function filled(value: string, path: Path): string {
    return value.replace(REFERENCE, (reference: string, escaped: string, name: string, offset: number) => {
      if (escaped) return reference.slice(1);
      const found = lookUp(name, path);
      const inPassword =
        path[0] === "proxy" && value.includes("//") && offset > value.indexOf("//") && offset < value.lastIndexOf("@");
      // Colons and escapes stay, so that one variable may hold user:password, encoded or not.
      return inPassword ? found.replace(/[/?#@\\]|%(?![\da-f]{2})/gi, encodeURIComponent) : found;
    });
  }

  const mapped = textMapper();
  const fillAll = (value: unknown, path: Path): unknown => mapped(value, path, filled);
  /** A name that stands for the whole of it holds JSON. */
  function fillJson(value: unknown, path: Path): unknown {
    const text = fillAll(value, path);
    if (typeof text !== "string" || !/^\$\{\w+\}$/.test(String(value)) || !/^\s*[[{]/.test(text)) return text;
    try {
      return parseJson(text);
    } catch (error) {
      return report(path, `the value of ${value} ${messageOf(error)}`);
    }
  }
  for (const key of ["headers", "webhook", "webhookSecret", "proxy"]) spec[key] = fillAll(spec[key], [key]);
  const urls = new UrlSecretsReader(lookUp, report);
  const { login } = spec;
  if (isMapping(login)) {
    spec.login = {
      ...login,
      url: urls.read(login.url, ["login", "url"]),
      form: fillAll(login.form, ["login", "form"]),
      json: fillJson(login.json, ["login", "json"]),
    };
  }
  spec.cookies = fillJson(spec.cookies, ["cookies"]);
  const addBodySecrets = hideBodySecrets(spec, lookUp, urls, fillAll);
  return (checked) => urls.addTo(addBodySecrets(checked));
}
