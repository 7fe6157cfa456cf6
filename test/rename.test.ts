import assert from "node:assert/strict";
import { test } from "node:test";
import { renamePatiently } from "../shared/rename.ts";

test("a rename is tried again while the file is held, and for no other fault", async () => {
  const attempt = async (...codes) => {
    const rename = () => {
      if (codes.length) throw Object.assign(new Error("refused"), { code: codes.shift() });
    };
    return renamePatiently("a", "b", { rename, waitsMs: [1, 1] }).then(
      () => "renamed",
      ({ code }) => code,
    );
  };
  assert.deepEqual(
    [await attempt("EPERM", "EBUSY"), await attempt("EPERM", "EPERM", "EACCES"), await attempt("ENOSPC")],
    ["renamed", "EACCES", "ENOSPC"],
  );
});
