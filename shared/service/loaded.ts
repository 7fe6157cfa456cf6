import type { OwnResponse } from "../crawl/stored/rendering.ts";

/** The JSON among what a rendered page asked for. Servers give it all sorts of types, so its start tells. */
export const loadedJson = (own: OwnResponse[]): OwnResponse[] =>
  own.filter(
    ({ status, body }) => status === 200 && /^\s*(?:\{\s*"|\[\s*[[{"\d\]])/.test(body.toString("utf8", 0, 200)),
  );
