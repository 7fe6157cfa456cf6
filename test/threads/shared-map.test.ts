import assert from "node:assert/strict";
import { test } from "node:test";
import { readerOf, shareMap } from "../../shared/threads/shared-map.ts";

test("a shared map has each of its keys, and none that only begins or ends as one does", () => {
  for (const size of [0, 1, 2, 500]) {
    const map = new Map(Array.from({ length: size }, (_, n) => [`/灯/${n}`, n % 7 ? `é${n}` : ""]));
    const read = readerOf(structuredClone(shareMap(map, String)));
    for (const [key, value] of map) assert.equal(read(key), value);
    for (const key of ["", "/灯/", "/灯/1x", "灯/1", `/灯/${size}`]) assert.equal(read(key), undefined);
  }
});
