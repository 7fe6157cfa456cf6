// Installs each crawler of the comparison outside the project's dependencies, and says how to run it.
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const CONCURRENCY = "64";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const TOOLS = path.resolve(process.env.ORBWEAVER_BENCH_TOOLS || path.join(ROOT, ".cache/bench"));

export interface Crawler {
  version: string;
  /** Crawls from `url`, and saves the bodies in `folder`. `pages` are those that the contest's first crawler found. */
  command(url: string, folder: string, pages: string[]): string[];
  /** Runs first in the same folder, and is not timed. Every page must then answer 304. */
  earlier?: Crawler;
  /** The items that a crawl with selectors left in `folder`, as JSON Lines. */
  items?(folder: string): string;
}

const run = (cwd: string, program: string, ...args: string[]): string =>
  execFileSync(program, args, {
    cwd,
    encoding: "utf8",
    maxBuffer: 2 ** 30,
    stdio: ["ignore", "pipe", "inherit"],
  }).trim();

export function npmProject(name: string): string {
  const dir = path.join(TOOLS, name);
  mkdirSync(dir, { recursive: true });
  if (!existsSync(path.join(dir, "package.json"))) writeFileSync(path.join(dir, "package.json"), "{}");
  return dir;
}

function fromCondaForge(name: string, program = name): string {
  const file = path.join(TOOLS, name, "bin", program);
  if (!existsSync(file))
    run(ROOT, "micromamba", "create", "-qy", "-p", path.join(TOOLS, name), "-c", "conda-forge", name);
  return file;
}

/** It does not crawl, so it is given the pages. It asks for no link to another host. */
export function lychee(): Crawler {
  const program = fromCondaForge("lychee");
  return {
    version: run(ROOT, program, "--version").split(" ")[1] ?? "",
    command(url, folder, pages) {
      const list = path.join(folder, "pages.txt");
      writeFileSync(list, pages.join("\n"));
      const own = ["--exclude", ".*", "--include", `^${new URL(url).origin.replaceAll(".", "\\.")}/`];
      return [
        program,
        "--no-progress",
        "--include-fragments",
        "--host-request-interval",
        "0ms",
        ...own,
        "--files-from",
        list,
      ];
    },
  };
}

export function scrapy(...mode: string[]): Crawler {
  const python = fromCondaForge("scrapy", "python");
  return {
    version: run(ROOT, python, "-c", "import scrapy; print(scrapy.__version__)"),
    command: (url, folder) => [
      python,
      path.join(ROOT, "bench/peers/scrapy_spider.py"),
      url,
      folder,
      CONCURRENCY,
      ...mode,
    ],
    items: (folder) => readFileSync(path.join(folder, "items.jsonl"), "utf8"),
  };
}

/** Installs the working tree from its tarball, as a user would get it. Gives the command's path. */
export function installOrbweaver(): string {
  const dir = npmProject("orbweaver");
  const tarball = run(ROOT, "npm", "pack", "--silent", "--pack-destination", dir).split("\n").at(-1);
  rmSync(path.join(dir, "node_modules/orbweaver"), { recursive: true, force: true });
  run(dir, "npm", "install", "--silent", "--no-save", `./${tarball}`);
  return path.join(dir, "node_modules/.bin/orbweaver");
}

function specFile(url: string, folder: string, spec: object): string {
  const file = `${folder}.json`;
  writeFileSync(file, JSON.stringify({ seeds: [url], concurrency: Number(CONCURRENCY), depth: 1000, ...spec }));
  return file;
}

export function library(bin: string): Crawler {
  const [script, index] = [
    path.join(ROOT, "bench/peers/library.mjs"),
    path.join(realpathSync(bin), "../../dist/index.js"),
  ];
  return {
    version: run(ROOT, bin, "--version"),
    command: (url, folder) => [process.execPath, script, index, specFile(url, folder, {}), folder],
  };
}

export function orbweaver(bin: string, spec: object = {}): Crawler {
  return {
    version: run(ROOT, bin, "--version"),
    command: (url, folder) => [bin, "crawl", specFile(url, folder, spec), "--data", folder],
    items: (folder) => run(ROOT, bin, "export", "items", "--data", folder),
  };
}

function nodePeer(name: string, library: string, range: string): Crawler {
  const dir = npmProject(name);
  if (!existsSync(path.join(dir, "node_modules"))) run(dir, "npm", "install", "--silent", `${library}@${range}`);
  const script = path.join(dir, `${name}.mjs`);
  copyFileSync(path.join(ROOT, `bench/peers/${name}.mjs`), script);
  return {
    version: JSON.parse(readFileSync(path.join(dir, "node_modules", library, "package.json"), "utf8")).version,
    command: (url, folder) => [process.execPath, script, url, folder, CONCURRENCY],
  };
}

export const PEERS = {
  scrapy: (): Crawler => scrapy(),
  "scrapy-seen": (): Crawler => scrapy("seen"),
  crawlee: (): Crawler => nodePeer("crawlee", "@crawlee/cheerio", "3"),
  spider: (): Crawler => nodePeer("spider", "@spider-rs/spider-rs", "0.0.157"),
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

export type PeerName = keyof typeof PEERS;

/** Its makers' npm package has the native program. Gives that program's path. */
export function installPagefind(): string {
  const dir = npmProject("pagefind");
  const program = path.join(dir, `node_modules/@pagefind/${process.platform}-${process.arch}/bin/pagefind_extended`);
  if (!existsSync(program)) run(dir, "npm", "install", "--silent", "--ignore-scripts", "pagefind@1");
  return program;
}
