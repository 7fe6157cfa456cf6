// Whether a page has the place that a fragment names. A digest is stored, so its form must stay.
import { unescape as percentDecode } from "node:querystring";
import { crc32 } from "node:zlib";

/** The digest of a page whose anchors cannot be judged. */
export const ANY_ANCHOR = "*";

const LOW = 36 ** 3;

/** Its CRC-32 in base 36. V8 writes a number that large several times slower than two small ones. */
function hashOf(name: string): string {
  const sum = crc32(name);
  const high = Math.floor(sum / LOW);
  const low = (sum - high * LOW).toString(36);
  return high ? high.toString(36) + low.padStart(3, "0") : low;
}

/** Seven characters a name. On a page of a thousand, one missing anchor in four million passes for present. */
export const anchorDigest = (names: Iterable<string>): string => ` ${Array.from(names, hashOf).join(" ")} `;

/** Without a directive such as `:~:text=`, which is the browser's own. */
const nameOf = (fragment: string): string =>
  fragment.includes(":~:") ? fragment.slice(0, fragment.indexOf(":~:")) : fragment;

/** False for the top of the page, and for a hash route. */
export const namesAnchor = (fragment: string): boolean => !/^(?:$|top$|[/!])/i.test(nameOf(fragment));

/** A search is quickest from a rare character, so the space before a hash is looked at apart. */
function holds(digest: string, name: string): boolean {
  const hash = `${hashOf(name)} `;
  let at = digest.indexOf(hash);
  while (at > 0 && digest[at - 1] !== " ") at = digest.indexOf(hash, at + 1);
  return at > 0;
}

export function lacksAnchor(digest: string, fragment: string): boolean {
  if (digest === ANY_ANCHOR || !namesAnchor(fragment)) return false;
  const name = nameOf(fragment);
  if (holds(digest, name)) return false;
  const decoded = percentDecode(name);
  // Forges put this before the ids in a README, and scroll to them by script.
  return !holds(digest, decoded) && !holds(digest, `user-content-${decoded}`);
}
