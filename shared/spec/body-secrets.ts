// Secrets in a request's form or JSON. The body that is stored holds `${NAME}`, and the value goes in as it is sent.
// Text that only looks like it, a site's included, is escaped in both kinds of body, and so is never filled in.
import { randomUUID } from "node:crypto";

interface Body {
  body: string;
  contentType: string;
}

const isJson = (contentType?: string): boolean => contentType === "application/json";

/** `fill` makes the body, with these stand-ins as variables. */
export function withSecretNames(
  names: string[],
  fill: (standIns: [string, string][]) => Body | undefined,
): Body | undefined {
  const mark = randomUUID();
  const filled = fill(names.map((name) => [name, `${mark}${name}${mark}`]));
  if (!filled) return undefined;
  const text = isJson(filled.contentType) ? filled.body.replaceAll("${", "\\u0024{") : filled.body;
  return { ...filled, body: text.replace(new RegExp(String.raw`(?:\$|%24)${mark}(\w+?)${mark}`, "g"), "$${$1}") };
}

export function fillSecrets({ body, contentType }: Partial<Body>, secrets: Record<string, string>): string | undefined {
  return body?.replace(/\$\{(\w+)\}/g, (reference, name: string) => {
    if (!Object.hasOwn(secrets, name)) return reference;
    const value = secrets[name] as string;
    return isJson(contentType)
      ? JSON.stringify(value).slice(1, -1)
      : new URLSearchParams({ "": value }).toString().slice(1);
  });
}
