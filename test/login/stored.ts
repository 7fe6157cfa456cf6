// Searches every stored byte for secrets.
import { readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { constants, gunzipSync } from "node:zlib";

// The database cuts a long value at the end of its page.
const AS_FAR_AS_IT_GOES = { finishFlush: constants.Z_SYNC_FLUSH };
const unzipped = (data) =>
  (data[0] === 0x1f && data[1] === 0x8b ? gunzipSync(data, AS_FAR_AS_IT_GOES) : data).toString("latin1");
/** With what `stash.ts` has packed into it. */
const opened = (text) =>
  text + Array.from(text.matchAll(/gzip:(H4sI[\w+/=]+)/g), ([, data]) => unzipped(Buffer.from(data, "base64")));

/** The data folder's files, and the exports whose names start with `out`. */
export function storedLocally(cli) {
  const files = readdirSync(cli.dir, { recursive: true }).filter((name) => /^\.orbweaver|^out/.test(name));
  const paths = files.filter((name) => statSync(path.join(cli.dir, name)).isFile());
  return paths.map((name) => [name.replace(".orbweaver/", ""), readFileSync(path.join(cli.dir, name))]);
}

/** The names of the files that match. One under `secrets/` is named by its folder. */
export function holdersOf(files, secret) {
  const holders = files.filter(([, data]) => secret.test(opened(unzipped(data))));
  return [...new Set(holders.map(([name]) => /secrets\/\w+/.exec(name)?.[0] ?? name))].sort();
}
