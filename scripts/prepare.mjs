// npm runs this after `npm ci`, before `npm pack`, and in its temporary clone when it installs from a git URL.
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const root = realpathSync(fileURLToPath(new URL("..", import.meta.url)));
const { env } = process;

// `npx orbweaver` in a clone runs this too. Building then would be slow, and would pull dist/ from under a running crawl.
if (env.npm_command === "exec" && existsSync(path.join(root, "dist", "cli.js"))) process.exit(0);

function npmCi(folder, ...flags) {
  const args = ["ci", "--global=false", `--prefix=${folder}`, "--ignore-scripts", "--no-audit", ...flags];
  execFileSync(process.execPath, [env.npm_execpath, ...args], { cwd: folder, stdio: ["ignore", 2, 2] });
}

// `npm install -g <git URL>` passes its -g on to the install that should fill the clone, with two effects.
if (env.npm_config_global === "true") {
  // The clone gets no build tools.
  if (!existsSync(path.join(root, "node_modules", "esbuild"))) npmCi(root, "--include=dev");

  // The package's global folder, dependencies and all, is replaced by a link to the clone, which npm later deletes.
  const lib = process.platform === "win32" ? "" : "lib";
  const installed = path.join(env.npm_config_global_prefix, lib, "node_modules", "orbweaver");
  if (env._PACOTE_NO_PREPARE_ && existsSync(installed) && realpathSync(installed) === root) {
    unlinkSync(installed);
    mkdirSync(installed);
    for (const name of ["package.json", "package-lock.json"]) {
      copyFileSync(path.join(root, name), path.join(installed, name));
    }
    npmCi(installed, "--include=optional", "--omit=dev");
  }
}

await import("./build-package.mjs");
