// The tokens that an app is issued and sends while a member's page runs. They are known only once it has ended.
import type { PageAnswer, PageRequest } from "../../browser/types.ts";
import { hiding } from "../../crawl/rules/secrets.ts";

/** A shorter value may be a word or a number of the page's own. */
const TOKEN = /^[!-~]{16,}$/;
const MAX_TOKENS = 200;
const CARRIES_TOKEN =
  /^(?:x-)?(?:auth(?:orization|entication)?|(?:auth|access|refresh|session|user)-?token|token|jwt)$/;
/** Lists are paged by tokens too, so elsewhere a field must say which kind it is. */
const ISSUES_TOKENS = /\b(?:tokens?|refresh|renew|o?auth2?|session)\b/i;
const NAMES_KIND = /^(?:(?:access|refresh|id|auth|session|bearer)[_-]?token|jwt)$/i;
const NAMES_TOKEN = /^(?:token|access|refresh)$/i;
const FIELD = /"([\w-]{3,20})"\s{0,9}:\s{0,9}"([^"\s]{16,8192})"/g;

/** Some servers write a slash in JSON as `\/`. */
const withSlashes = (token: string): string[] => [token.replaceAll("\\/", "/"), token.replace(/\\?\//g, "\\/")];

function* tokensIn({ url, headers }: PageRequest, answer: PageAnswer): Generator<string> {
  for (const [name, value] of [...Object.entries(headers), ...answer.headers])
    if (CARRIES_TOKEN.test(name)) yield value.slice(value.lastIndexOf(" ") + 1);
  const isIssuer = ISSUES_TOKENS.test(new URL(url).pathname);
  for (const [, name = "", value = ""] of answer.body.toString("latin1").matchAll(FIELD))
    if (NAMES_KIND.test(name) || (isIssuer && NAMES_TOKEN.test(name))) yield value;
}

/** Gives a function that hides them in a text, with those that the page has `held` in its storage. */
export function hidingTokens(
  data: [PageRequest, PageAnswer, ...unknown[]][],
  held: string[],
): (text: string) => string {
  const tokens = new Set([...held, ...data.flatMap(([request, answer]) => [...tokensIn(request, answer)])]);
  const chosen = [...tokens].filter((token) => TOKEN.test(token)).slice(0, MAX_TOKENS);
  return hiding([...new Set(chosen.flatMap(withSlashes))]);
}

export function withoutTokens(
  hide: (text: string) => string,
  request: PageRequest,
  answer: PageAnswer,
): [PageRequest, PageAnswer] {
  return [
    { ...request, url: hide(request.url), body: request.body && hide(request.body) },
    {
      ...answer,
      headers: answer.headers.map(([name, value]) => [name, hide(value)]),
      body: Buffer.from(hide(answer.body.toString("latin1")), "latin1"),
    },
  ];
}
