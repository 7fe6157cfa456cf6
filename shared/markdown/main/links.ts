// Where a block's links lead. A site recommends its own pages, while an author cites other sites and offers files.
import type { Element } from "domhandler";
import type { Claims } from "../blocks/metadata.ts";
import { descendants, oneLine, textOf } from "../blocks/nodes.ts";

const FILE =
  /\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|csv|zip|7z|t?gz|xz|bz2|epub|mp3|exe|msi|dmg|pkg|deb|rpm|apk|iso|appimage)(?:$|[?#])/i;
/** A link to one of these shares the page, or follows its author. */
const NETWORK = /^(?:facebook|twitter|x|instagram|linkedin|pinterest|whatsapp|t|reddit|tiktok|flipboard|google)\./;
/** A heading or a label under which a site shows its other pages, or asks for something. */
const ANNOUNCEMENT =
  /\b(?:related|recommended|trending|popular|(?:latest|recent)(?! updates)|suggested|newsletters?|subscribe|comments?|tags|categories|share this|about the authors?|you (?:may|might)|(?:read|see) (?:more|next)|also (?:read|like)|read also|(?:up|read) next|don.t miss|keep reading|most (?:read|viewed))\b|^(?:more|shar(?:e|ing)|follow|similar|explore)\b/i;
const MAX_ANNOUNCEMENT = 50;

export function announces(heading: Element): boolean {
  const text = oneLine(textOf(heading));
  return text.length < MAX_ANNOUNCEMENT && ANNOUNCEMENT.test(text);
}

/** The headings of an author's own lists, which may lead within the site. */
export const refers = (heading: Element): boolean =>
  /^(?:see also|further reading|references|sources|bibliography|downloads|resources)\b/i.test(oneLine(textOf(heading)));

/** By its address, or by its words. */
export function isDownload(link: Element): boolean {
  const path = link.attribs.href?.replace(/^[^?]*?\/\/[^/]*/, "") ?? "#";
  if (/^(?:#|javascript:)/.test(path)) return false;
  return "download" in link.attribs || FILE.test(path) || /\bdownload/i.test(`${path} ${textOf(link)}`);
}

/** Whether a block has links, and all of them lead to files or to other sites. */
export type Cites = (block: Element) => boolean;

/** Its host's last labels, so that a site's shop and its blog are one site. */
const siteOf = ({ hostname }: URL): string =>
  /[^.]+\.(?:(?:com?|org|ac|gov|net)\.)?[^.]+$/.exec(hostname)?.[0] ?? hostname;

export function citesOn({ url, claims: { meta } }: { url: string; claims: Claims }): Cites {
  const addresses = [url, meta.get("link canonical"), meta.get("og:url")];
  const own = new Set(addresses.flatMap((address) => URL.parse(address ?? url, url) ?? []).map(siteOf));
  const isCitation = (link: Element): boolean => {
    const to = URL.parse(link.attribs.href ?? "", url);
    if (!to?.hostname) return false;
    return isDownload(link) || !(own.has(siteOf(to)) || NETWORK.test(siteOf(to)));
  };
  return (block) => {
    const links = [block, ...descendants(block)].filter(({ name, attribs }) => name === "a" && "href" in attribs);
    return links.length > 0 && links.every(isCitation);
  };
}
