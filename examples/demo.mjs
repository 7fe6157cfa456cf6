// Serves the small site in ./site on loopback, and crawls it: `npm start`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { serve } from "./serve.mjs";

const server = await serve(0);

const bin = fileURLToPath(new URL("../bin/orbweaver.js", import.meta.url));
const seed = `http://127.0.0.1:${server.address().port}/`;
const { ORBWEAVER_STACK, ...env } = process.env;
const crawl = spawn(process.execPath, [bin, "crawl", seed, "--images", ...process.argv.slice(2)], {
  env,
  stdio: "inherit",
});
[process.exitCode] = await once(crawl, "exit");
server.close();
