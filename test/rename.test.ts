import assert from "node:assert/strict";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { test } from "node:test";
import timers from "node:timers/promises";
import { renamePatiently } from "../shared/rename.ts";

test("on Windows a rename is tried again while the file is held, and for no other fault", async (t) => {
  let faults = [];
  const platform = Object.getOwnPropertyDescriptor(process, "platform");
  Object.defineProperty(process, "platform", { value: "win32" });
  t.mock.method(timers, "setTimeout", async () => {});
  t.mock.method(fs, "renameSync", () => {
    if (faults.length) throw Object.assign(new Error("refused"), { code: faults.shift() });
  });
  syncBuiltinESMExports();
  t.after(() => {
    Object.defineProperty(process, "platform", platform);
    t.mock.restoreAll();
    syncBuiltinESMExports();
  });
  const attempt = async (...codes) => {
    faults = codes;
    return renamePatiently("a", "b").then(
      () => "renamed",
      ({ code }) => code,
    );
  };
  assert.deepEqual(
    [await attempt("EPERM", "EBUSY"), await attempt(...Array(8).fill("EPERM"), "EACCES"), await attempt("ENOSPC")],
    ["renamed", "EACCES", "ENOSPC"],
  );
});
