import { INVALID_URL } from "../../web/url.ts";
import { counted } from "../../words.ts";
import type { Check } from "./check.ts";

/** Such a link gets no record, so nothing else would tell of it. */
export const invalidAddresses: Check = () => ({
  warnings({ tallies, examples }) {
    const count = tallies[INVALID_URL];
    if (!count) return [];
    const message = `${counted(count, "link")} could not be parsed as a URL, such as ${examples[INVALID_URL]}.`;
    return [{ code: INVALID_URL, message, remedy: "`orbweaver export links` has each, with its page." }];
  },
});
