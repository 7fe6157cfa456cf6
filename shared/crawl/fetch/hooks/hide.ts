// A hook's error is stored, and may quote the request that the hook was given.
import { requestRules } from "../../../spec/rules.ts";
import type { Spec } from "../../../spec/types.ts";
import type { FetchRequest } from "../../../web/types.ts";
import { hider, textsIn } from "../session/secrets.ts";

function valuesIn(body: string): string[] {
  try {
    return textsIn(JSON.parse(body));
  } catch {
    return [...new URLSearchParams(body).values(), ...body.split("&").map((pair) => pair.replace(/^[^=]*=/, ""))];
  }
}

/** The text without the request's credentials, the spec's headers, and its body's values if any may be a secret. */
export function hideSent(spec: Spec, { headers, body }: Pick<FetchRequest, "headers" | "body">, text: string): string {
  const rules = [...requestRules(spec)].map(({ rule }) => rule);
  const names = [spec, ...rules].flatMap((holder) => Object.keys(holder.headers ?? {}));
  const values = names.flatMap((name) => headers[name.toLowerCase()] ?? []);
  const credentials = [headers.authorization, headers.cookie].flatMap((value) => value || []);
  const sent = body && rules.some(({ secrets }) => secrets) ? valuesIn(body) : [];
  const rest = credentials.reduce((left, value) => left.replaceAll(value, "[secret]"), text);
  return hider([...values, ...sent])(rest);
}
