// What became of a crawl's credentials.

import { leftBehind } from "../../spec/credentials/left-behind.ts";
import { originOf } from "../../web/url.ts";
import { isSameHost } from "../rules/headers.ts";
import type { Check } from "./check.ts";

const HOSTS_SHOWN = 5;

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
