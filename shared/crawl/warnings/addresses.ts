import { INVALID_URL } from "../../web/url.ts";
import { counted } from "../../words.ts";
import { tallied } from "./check.ts";

/** Such a link gets no record, so nothing else would tell of it. */
export const invalidAddresses = tallied(INVALID_URL, (count, example) => ({
  code: INVALID_URL,
  message: `${counted(count, "link")} could not be parsed as a URL, such as ${example}.`,
  remedy: "`orbweaver export links` has each, with its page.",
}));
