// A form's body is kept in UTF-8, which is also what names its request. It changes charset as it is sent, since the
// header that names one is a secret until then.
import { percentEncodeAfterEncoding } from "@exodus/bytes/whatwg.js";
import { encodingOf } from "../../web/charset.ts";

export const FORM_TYPE = "application/x-www-form-urlencoded";
const FORM_CHARSET = /^\s*application\/x-www-form-urlencoded\s*;.*?\bcharset\s*=\s*["']?([^\s"';]+)/i;
/** As in browsers, these send UTF-8. */
const SENDS_UTF8 = /^(utf-|replacement)/;
const ESCAPED = "!\"#$%&'()+,/:;<=>?@[\\]^`{|}~";

/** As in browsers, a character that the charset lacks is sent as `&#N;`. */
export function inFormCharset(body: string, contentType: string | undefined): string {
  const charset = encodingOf(FORM_CHARSET.exec(contentType ?? "")?.[1] ?? "");
  if (!charset || SENDS_UTF8.test(charset)) return body;
  const encode = (text: string): string => percentEncodeAfterEncoding(charset, text, ` ${ESCAPED}`, true);
  return Array.from(new URLSearchParams(body), (pair) => pair.map(encode).join("=")).join("&");
}
