// One file of a mirror.
import { copyOf } from "../html/copy/copy.ts";
import { kept } from "../memoize.ts";
import type { Spec } from "../spec/types.ts";
import type { Document } from "../web/types.ts";
import { paramDropper } from "../web/url.ts";
import { type Parcel, unwrap } from "./parcel.ts";
import { readerOf, type SharedMap } from "./shared-map.ts";

export interface CopyJob {
  document: Document;
  rendered?: boolean;
  /** By URL, the address of its file from the mirror's root. */
  files: SharedMap;
  spec: Parcel<Spec>;
}

const dropperOf = kept(({ ignoreParams = [] }: Spec) => paramDropper(ignoreParams));

export function copyFile({ document, rendered, files, spec: parcel }: CopyJob): Buffer {
  const [spec, fileAt] = [unwrap(parcel), readerOf(files)];
  const dropParams = dropperOf(spec);
  const fileOf = (url: string): string | undefined => fileAt(url) ?? fileAt(dropParams(url));
  return copyOf(document, fileOf, { rendered, encoding: spec.encoding });
}
