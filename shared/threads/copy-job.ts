// One file of a mirror.
import { copyOf } from "../html/copy/copy.ts";
import { memoize } from "../memoize.ts";
import type { Spec } from "../spec/types.ts";
import type { Document } from "../web/types.ts";
import { paramDropper } from "../web/url.ts";
import { type Parcel, unwrap } from "./parcel.ts";
import { readerOf, type SharedMap } from "./shared-map.ts";

type Settings = Pick<Spec, "ignoreParams" | "encoding">;

export interface CopyJob {
  document: Document;
  rendered?: boolean;
  /** By URL, the address of its file from the mirror's root. */
  files: SharedMap;
  /** One for each mirror. */
  settings: Parcel<Settings>;
}

/** Most links of a page are those of the pages before it, and a look in shared memory is slow. */
const finders = new WeakMap<Settings, (url: string) => string>();

function finderOf(files: SharedMap, { ignoreParams = [] }: Settings): (url: string) => string {
  const [fileAt, dropParams] = [readerOf(files), paramDropper(ignoreParams)];
  return memoize((url) => fileAt(url) ?? fileAt(dropParams(url)) ?? "");
}

export function copyFile({ document, rendered, files, settings: parcel }: CopyJob): Buffer {
  const settings = unwrap(parcel);
  const fileOf = finders.get(settings) ?? finderOf(files, settings);
  finders.set(settings, fileOf);
  return copyOf(document, fileOf, { rendered, encoding: settings.encoding });
}
