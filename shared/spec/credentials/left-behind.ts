import { ruleAt } from "../rules.ts";
import type { RequestDetails, Spec } from "../types.ts";
import { FOR_EVERY_HOST, mayHaveCredentials, originsOf } from "./hosts.ts";

const privateNames = (headers: Record<string, string> = {}): string[] =>
  Object.keys(headers).flatMap((name) => (FOR_EVERY_HOST.test(name) ? [] : `the header ${name}`));

/** What a seed's request had, and the one that its redirect led to had not. */
export async function leftBehind(
  spec: Spec,
  { url, request }: { url: string; request?: RequestDetails },
  target: string,
): Promise<string[]> {
  const rule = request && ruleAt(spec, request.place);
  const left = [...(typeof rule === "object" ? privateNames(rule.headers) : []), ...(target.match(/\$\{\w+\}/g) ?? [])];
  if (mayHaveCredentials(originsOf(spec), target)) return left;
  left.push(...privateNames(spec.headers), ...(spec.login?.token ? ["the login's token"] : []));
  if (!spec.cookies) return left;
  const { siteOf } = await import("../../web/cookies.ts");
  return [url, ...originsOf(spec)].map(siteOf).includes(siteOf(target)) ? left : [...left, "the cookies"];
}
