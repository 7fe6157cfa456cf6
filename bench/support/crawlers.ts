// Installs each crawler of the comparison outside the project's dependencies, and says how to run it.
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const CONCURRENCY = "64";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const TOOLS = path.resolve(process.env.ORBWEAVER_BENCH_TOOLS || path.join(ROOT, ".cache/bench"));

export interface Crawler {
  version: string;
  /** Crawls from `url`, and saves the bodies in `folder`. */
  command(url: string, folder: string): string[];
}

const run = (cwd: string, program: string, ...args: string[]): string =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }).trim();

function npmProject(name: string): string {
  const dir = path.join(TOOLS, name);
  mkdirSync(dir, { recursive: true });
  if (!existsSync(path.join(dir, "package.json"))) writeFileSync(path.join(dir, "package.json"), "{}");
  return dir;
}

export function scrapy(...mode: string[]): Crawler {
  const python = path.join(TOOLS, "scrapy/bin/python");
  if (!existsSync(python))
    run(ROOT, "micromamba", "create", "-qy", "-p", path.join(TOOLS, "scrapy"), "-c", "conda-forge", "scrapy");
  return {
    version: run(ROOT, python, "-c", "import scrapy; print(scrapy.__version__)"),
    command: (url, folder) => [python, path.join(ROOT, "bench/peers/spider.py"), url, folder, CONCURRENCY, ...mode],
  };
}

export const CRAWLERS = {
  orbweaver(): Crawler {
    const dir = npmProject("orbweaver");
    const tarball = run(ROOT, "npm", "pack", "--silent", "--pack-destination", dir).split("\n").at(-1);
    rmSync(path.join(dir, "node_modules/orbweaver"), { recursive: true, force: true });
    run(dir, "npm", "install", "--silent", "--no-save", `./${tarball}`);
    const bin = path.join(dir, "node_modules/.bin/orbweaver");
    return {
      version: run(dir, bin, "--version"),
      command: (url, folder) => [bin, "crawl", url, "--data", folder, "--concurrency", CONCURRENCY, "--depth", "1000"],
    };
  },
  scrapy: (): Crawler => scrapy(),
  "scrapy-seen": (): Crawler => scrapy("seen"),
  crawlee(): Crawler {
    const dir = npmProject("crawlee");
    if (!existsSync(path.join(dir, "node_modules"))) run(dir, "npm", "install", "--silent", "@crawlee/cheerio@3");
    copyFileSync(path.join(ROOT, "bench/peers/crawlee.mjs"), path.join(dir, "crawlee.mjs"));
    return {
      version: run(dir, process.execPath, "-p", 'require("@crawlee/cheerio/package.json").version'),
      command: (url, folder) => [process.execPath, path.join(dir, "crawlee.mjs"), url, folder, CONCURRENCY],
    };
  },
  wget2: (): Crawler => ({
    version: run(ROOT, "wget2", "--version").split(" ")[2] ?? "",
    command: (url, folder) => [
      "wget2",
      "--no-config",
      "-q",
      "-r",
      "-l",
      "0",
      `--max-threads=${CONCURRENCY}`,
      "-P",
      folder,
      url,
    ],
  }),
};

export type CrawlerName = keyof typeof CRAWLERS;
