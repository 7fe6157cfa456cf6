// `${NAME}` in a spec file. Only the CLI fills it, so a spec sent to the stack can never read a function's variables.

import { MAX_SPEC_NESTING } from "../../shared/spec/limits.ts";
import { isMapping } from "../../shared/spec/parse/shape.ts";
import type { Path, Report } from "../../shared/spec/problems.ts";
import type { Spec } from "../../shared/spec/types.ts";
import { hideBodySecrets, textMapper } from "./body-secrets.ts";
import { UrlSecretsReader } from "./url-secrets.ts";

const REFERENCE = /\$(\$?)\{([A-Za-z_]\w*)\}/g;

/**
 * Fills headers (a request's too), proxy, webhookSecret, login and cookies in place. `$${NAME}` gives the text itself.
 * The function that it returns adds the secrets of URLs and of requests' bodies to the checked spec.
 */
export function fillEnvironment(
  spec: Record<string, unknown>,
  environment: NodeJS.ProcessEnv,
  report: Report,
): (spec: Spec) => Spec {
  function lookUp(name: string, path: Path): string {
    const found = Object.hasOwn(environment, name) ? environment[name] : undefined;
    // CI systems give a secret that is missing as an empty one.
    if (!found) report(path, `the environment variable ${name} is ${found === undefined ? "not set" : "empty"}`);
    return found ?? "";
  }

  function filled(value: unknown, path: Path): unknown {
    if (typeof value !== "string") return value;
    return value.replace(REFERENCE, (reference: string, escaped: string, name: string, offset: number) => {
      if (escaped) return reference.slice(1);
      const found = lookUp(name, path);
      const inPassword =
        path[0] === "proxy" && value.includes("//") && offset > value.indexOf("//") && offset < value.lastIndexOf("@");
      // Colons and escapes stay, so that one variable may hold user:password, encoded or not.
      return inPassword ? found.replace(/[/?#@\\]|%(?![\da-f]{2})/gi, encodeURIComponent) : found;
    });
  }

  // An alias puts one object in several places, and it must be filled only once.
  const visited = new Set<unknown>();
  function fillRule(rule: unknown, path: Path): void {
    if (!isMapping(rule) || visited.has(rule) || path.length > MAX_SPEC_NESTING) return;
    visited.add(rule);
    if (isMapping(rule.headers)) {
      const entries = Object.entries(rule.headers);
      rule.headers = Object.fromEntries(
        entries.map(([name, value]) => [name, filled(value, [...path, "headers", name])]),
      );
    }
    if (isMapping(rule.items)) fillRules(rule.items.then, [...path, "items", "then"]);
  }
  function fillRules(rules: unknown, path: Path): void {
    for (const [index, rule] of [rules].flat().entries()) fillRule(rule, [...path, index]);
  }

  fillRule(spec, []);
  fillRules(spec.seeds, ["seeds"]);
  spec.webhook = filled(spec.webhook, ["webhook"]);
  spec.webhookSecret = filled(spec.webhookSecret, ["webhookSecret"]);
  spec.proxy = Array.isArray(spec.proxy)
    ? spec.proxy.map((proxy, index) => filled(proxy, ["proxy", index]))
    : filled(spec.proxy, ["proxy"]);
  const mapped = textMapper();
  const fillAll = (value: unknown, path: Path): unknown =>
    mapped(value, path, (text, at) => filled(text, at) as string);
  const urls = new UrlSecretsReader(lookUp, report);
  const { login } = spec;
  if (isMapping(login)) {
    spec.login = {
      ...login,
      url: urls.read(login.url, ["login", "url"]),
      form: fillAll(login.form, ["login", "form"]),
      json: fillAll(login.json, ["login", "json"]),
    };
  }
  spec.cookies = fillAll(spec.cookies, ["cookies"]);
  const addBodySecrets = hideBodySecrets(spec, lookUp, urls);
  return (checked) => urls.addTo(addBodySecrets(checked));
}
