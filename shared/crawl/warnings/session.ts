// What became of a crawl's credentials.

import { FOR_EVERY_HOST, mayHaveCredentials, originsOf } from "../../spec/credentials/hosts.ts";
import { ruleAt } from "../../spec/rules.ts";
import type { Spec } from "../../spec/types.ts";
import { originOf } from "../../web/url.ts";
import { counted } from "../../words.ts";
import { isSameHost } from "../rules/headers.ts";
import { blobKeys } from "../stored/keys.ts";
import { type FetchEntry, LOGIN_FAILED, SESSION_REFUSED, type Warning } from "../stored/model.ts";
import type { Blobs } from "../stored/ports.ts";
import type { Check } from "./check.ts";

/** Set if the login failed in this pass. The crawl then ends as failed, and this is all there is to say. */
export async function loginFailure(blobs: Blobs, run: string, pass: number): Promise<Warning | undefined> {
  const detail = (await blobs.get(blobKeys.loginFailure(run, pass)))?.toString();
  if (detail === undefined) return undefined;
  const remedy = "Starting the same id again logs in with the values it is then given, and goes on.";
  return { code: LOGIN_FAILED, message: `${detail.charAt(0).toUpperCase()}${detail.slice(1)}.`, remedy };
}

/** Pages that were answered with a 401, or sent to the login, for all the session. */
export const refusedPages: Check = ({ login }) => ({
  warnings({ tallies, examples }) {
    const count = tallies[SESSION_REFUSED];
    if (!count) return [];
    const message = `The session was refused ${counted(count, "page")}, such as ${examples[SESSION_REFUSED]}.`;
    const remedy = login
      ? "If this account may not see them, --exclude leaves them out. Otherwise `orbweaver retry` asks again."
      : "If the cookies have run out, start the same id again with new ones, and then run `orbweaver retry`.";
    return [{ code: SESSION_REFUSED, message, remedy }];
  },
});

const HOSTS_SHOWN = 5;

const privateNames = (headers: Record<string, string> = {}): string[] =>
  Object.keys(headers).flatMap((name) => (FOR_EVERY_HOST.test(name) ? [] : `the header ${name}`));

/** What a seed's request had, and the one that its redirect led to had not. */
async function leftBehind(spec: Spec, { url, request }: FetchEntry, target: string): Promise<string[]> {
  const rule = request && ruleAt(spec, request.place);
  const left = [...(typeof rule === "object" ? privateNames(rule.headers) : []), ...(target.match(/\$\{\w+\}/g) ?? [])];
  if (mayHaveCredentials(originsOf(spec), target)) return left;
  left.push(...privateNames(spec.headers), ...(spec.login?.token ? ["the login's token"] : []));
  if (!spec.cookies) return left;
  const { siteOf } = await import("../../web/cookies.ts");
  return [url, ...originsOf(spec)].map(siteOf).includes(siteOf(target)) ? left : [...left, "the cookies"];
}

/** A seed that moves to another host, if only to its `www.`, is crawled there as a stranger would crawl it. */
export const strandedCredentials: Check = (spec) => {
  const messages = new Map<string, string>();
  return {
    async see({ entry, page: { outcome, location } }) {
      if (entry.role !== "seed" || entry.away || entry.request?.base || outcome !== "redirect" || !location) return;
      if (messages.size >= HOSTS_SHOWN || isSameHost(entry.url, location)) return;
      const [origin, left] = [originOf(location), new Set(await leftBehind(spec, entry, location))];
      if (left.size)
        messages.set(
          origin,
          `The seed ${entry.url} redirects to ${origin}, which was not sent ${[...left].join(", ")}.`,
        );
    },
    warnings: () =>
      Array.from(messages, ([origin, message]) => ({
        code: "credentials-left-behind",
        message,
        remedy: `If that host should have your credentials, make the seed an address at ${origin}.`,
      })),
  };
};
