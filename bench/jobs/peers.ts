// Markdown beside mdream, and a mirror beside wget2, on the Python and PostgreSQL manuals.
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync } from "node:fs";
import path from "node:path";
import { npmProject } from "../support/crawlers.ts";
import { inScratch, measure, verdict } from "../support/measure.ts";
import { debianSite, serveFolder } from "../support/sites.ts";
import { command } from "./interfaces.ts";

const [MDREAM_TIMES, WGET_TIMES] = [5, 4];

function mdream(): string {
  const dir = npmProject("mdream");
  const packages = ["mdream@1.7", `@mdream/rust-linux-${process.arch}-gnu@1.7`];
  if (!existsSync(path.join(dir, "node_modules/mdream")))
    execFileSync("npm", ["install", "--silent", ...packages], { cwd: dir });
  copyFileSync(new URL("../peers/mdream.mjs", import.meta.url), path.join(dir, "mdream.mjs"));
  return path.join(dir, "mdream.mjs");
}

export async function besidePeers(): Promise<void> {
  for (const name of ["python", "postgresql"] as const) {
    const folder = await debianSite(name);
    const server = await serveFolder(folder);
    const url = `${server.origin}/index.html`;
    await inScratch(async (dir) => {
      const crawl = await command(dir, "crawl", url, "--assets", "--depth", "50", "--max-pages", "10000", "-q");
      const mirror = await command(dir, "export", "mirror", "--to", "copy");
      const wget = await measure(["wget2", "-q", "-r", "-l", "inf", "-p", "-k", "-P", "wget", url], dir);
      const times = (crawl.cpu + mirror.cpu) / wget.cpu;
      const figures = `${times.toFixed(1)}: ${crawl.cpu.toFixed(2)} s and ${mirror.cpu.toFixed(2)} s against ${wget.cpu.toFixed(2)} s`;
      verdict(
        `${name}, a crawl and its mirror, at most ${WGET_TIMES} times the CPU of wget2`,
        figures,
        times <= WGET_TIMES,
      );

      const ours = await command(dir, "export", "markdown", "--to", "notes");
      const theirs = await measure([process.execPath, mdream(), folder, "mdream"], dir);
      if (theirs.code !== 0) throw new Error(theirs.stderr);
      const walls = `${(ours.wall / theirs.wall).toFixed(1)}: ${ours.wall} s against ${theirs.wall} s`;
      const cpus = `with ${ours.cpu.toFixed(1)} s and ${theirs.cpu.toFixed(1)} s of CPU`;
      verdict(
        `${name}, Markdown, at most ${MDREAM_TIMES} times the wall time of mdream`,
        `${walls}, ${cpus}`,
        ours.wall <= MDREAM_TIMES * theirs.wall,
      );
    }).finally(server.close);
  }
}
