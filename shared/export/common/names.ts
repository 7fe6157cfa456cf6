// File names that Linux, macOS and Windows all accept.
import { shortHash } from "../../crawl/stored/keys.ts";

/** In UTF-8. With a suffix, a name stays under the 255 that file systems allow. */
export const MAX_NAME_BYTES = 200;
/** Deeper folders become part of the file's name, so that a path stays under the 1,024 bytes of macOS. */
const MAX_FOLDERS_BYTES = 500;

const FORBIDDEN = /[<>:"/\\|?*\p{Cc}\p{Cs}\p{Cn}\p{Bidi_Control}]/gu;
const DEVICE = /^(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?:\.|$)/i;

export function splitExtension(name: string): [stem: string, extension: string] {
  const extension = /(?<=.)(?:\.tar)?\.[a-z\d]{1,10}$/i.exec(name)?.[0] ?? "";
  return [name.slice(0, name.length - extension.length), extension];
}

/** One part of a path. It never starts with a dot, so no site writes `..`, `.git` or `.profile`. */
export function safeName(wanted: string): string {
  const plain = wanted.normalize("NFC").replace(FORBIDDEN, "_").trim();
  const [stem, extension] = splitExtension(plain.replace(/^\./, "_"));
  const { read } = new TextEncoder().encodeInto(stem, new Uint8Array(MAX_NAME_BYTES - extension.length - 1));
  const name = (stem.slice(0, read) + extension).replace(/[. ]$/, "_") || "_";
  return DEVICE.test(name) ? `_${name}` : name;
}

export function safePath(parts: string[]): { folders: string[]; name: string } {
  const folders: string[] = [];
  let bytes = 0;
  for (const part of parts.slice(0, -1)) {
    const folder = safeName(part);
    bytes += Buffer.byteLength(folder) + 1;
    if (bytes > MAX_FOLDERS_BYTES) break;
    folders.push(folder);
  }
  return { folders, name: safeName(parts.slice(folders.length).join("_")) };
}

/** The name for another try after a clash. It follows from `owner`, so a later export arrives at it again. */
export function otherName(name: string, owner: string, attempt: number): string {
  const [stem, extension] = splitExtension(name);
  return `${stem}-${shortHash(`${attempt} ${owner}`).slice(0, 8)}${extension}`;
}

/** Equal for any two names that a file system may take for one. */
export const folded = (name: string): string =>
  name
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .normalize("NFD")
    .toLowerCase()
    .toUpperCase();

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The host, the folders and the name of a URL. `extensionFor` maps the URL's own extension to the file's. */
export function partsOfUrl(url: string, extensionFor: (own: string) => string): string[] {
  // A route goes on from its page's path, as folders.
  const { host, pathname, search } = new URL(url.replace(/^([^?#]*)(\?[^#]*)?#!?\/?([^?]+)/, "$1/$3$2"));
  const parts = pathname.split("/").map(decoded);
  const [stem, extension] = splitExtension(parts.pop() || "index");
  const query = search && `_${decoded(search.slice(1))}`;
  return [host, ...parts.filter(Boolean), stem + query + extensionFor(extension)];
}
