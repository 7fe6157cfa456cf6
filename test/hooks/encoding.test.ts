import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { compileHooks } from "../../shared/user-code/compile.ts";
import { scratchFolder } from "../support/cli.ts";

test("hooks in another encoding than UTF-8 are refused, and not garbled", async (t) => {
  const file = path.join(scratchFolder(t), "hooks.ts");
  for (const encoding of ["latin1", "utf16le"]) {
    writeFileSync(file, 'export default { item: () => ({ name: "Größe" }) };', encoding);
    await assert.rejects(compileHooks(file), /save it as UTF-8/);
  }
});
