// Every job, as each interface asks for it. They read the crawl "two", whose baseline is "one". `$VIA` is the interface.
import type { Site } from "./sites.ts";

export interface Job {
  name: string;
  cli?: string[];
  /** A method of a crawl, or a function of the package, and its arguments. */
  library?: [string, ...unknown[]];
  /** A method, a path, and perhaps a body. A list is walked to its end. */
  api?: [string, string, object?];
  /** Of the API, only one row is taken, and the call that is timed follows this one. */
  after?: string;
  /** The job that must have run before it, through the same interface. */
  needs?: string;
  /** It converts every page, in a thread for each core. On the large site it runs through one interface. */
  converts?: true;
  /** It runs on the catalogue too. */
  onItems?: true;
  /** Its own target on the large site, in seconds of wall time. */
  seconds?: number;
}

type Choices = Record<string, string | number | true>;

const flags = (choices: Choices): string[] =>
  Object.entries(choices).flatMap(([name, value]) => (value === true ? [`--${name}`] : [`--${name}`, String(value)]));
const get = (path: string): Job["api"] => ["GET", `/crawls/two/${path}`];

const exported = (name: string, what: string, choices: Choices, more: Partial<Job> = {}): Job => ({
  name,
  cli: ["export", what, "--crawl", "two", ...flags(choices)],
  library: ["export", what, choices],
  ...more,
});

function tables(what: string, targets: string[], more: Partial<Job> = {}): Job[] {
  return targets.flatMap((target) => {
    const [to, name] = [target.includes(":") ? target : `$VIA/${what}.${target}`, `${what} ${target.split(":")[0]}`];
    const api = /^(?:csv|jsonl)$/.test(target) ? get(`export/${what}?format=${target}`) : undefined;
    const sync = exported(`${name} sync`, what, { to, sync: true }, { ...more, needs: name });
    return [exported(name, what, { to }, { ...more, api }), ...(/^sqlite$|:/.test(target) ? [sync] : [])];
  });
}

export function jobsOf({ spec, url, title, query }: Site, databases: string[]): Job[] {
  const [page, words] = [encodeURIComponent(url), encodeURIComponent(query)];
  const examples = [{ name: title, _url: url }];
  const listed = (what: string, name = what, choices: Choices = {}): Job => ({
    name,
    cli: ["export", what, "--crawl", "two", ...flags(choices)],
    library: [what, choices],
    api: get(`${what}?${new URLSearchParams({ ...choices, limit: "1000" } as Record<string, string>)}`),
  });
  const differences = (name: string, choice: Choices, library: Job["library"], older?: string): Job => ({
    name,
    cli: ["diff", ...(older ? [older] : []), "two", ...flags(choice)],
    library,
    api: get(
      `diff?${new URLSearchParams({ ...choice, ...(older && { since: older }), limit: "1000" } as Record<string, string>)}`,
    ),
  });
  return [
    {
      name: "crawl",
      library: ["startCrawl", { ...spec, id: "library" }],
      api: ["POST", "/crawls", { ...spec, id: "api" }],
    },
    { name: "delete", needs: "crawl", library: ["delete"], api: ["DELETE", "/crawls/api"] },
    { name: "status", cli: ["status", "two"], library: ["status"], api: ["GET", "/crawls/two"] },
    { name: "list", cli: ["list"], library: ["listCrawls"], api: ["GET", "/crawls"] },
    { name: "resume", cli: ["resume", "two", "-q"], library: ["wait"] },
    { name: "try", cli: ["try", url] },
    { name: "cat", cli: ["cat", url, "--crawl", "two"], library: ["body", url], api: get(`body?url=${page}`) },
    listed("pages"),
    ...tables("pages", ["csv", "sqlite"]),
    // Nearly every row is of a page that lies beyond the shallow crawl's depth, which must be found out for each.
    {
      name: "pages sqlite sync, shallow",
      needs: "pages sqlite",
      cli: ["export", "pages", "--crawl", "shallow", "--to", "cli/pages.sqlite", "--sync"],
    },
    { ...listed("items"), onItems: true },
    ...tables("items", ["csv", "parquet", "sqlite", ...databases], { onItems: true }),
    { name: "items, new rules", cli: ["export", "items", "--crawl", "two", "--spec", "spec.json"] },
    listed("links"),
    { name: "links to one URL", after: "links?to=elsewhere.test", api: get(`links?to=${page}`), seconds: 0.1 },
    { name: "broken", api: get("broken?limit=1000") },
    { name: "histograms", api: get("histograms") },
    { name: "report", cli: ["report", "two", "--to", "cli/report.html"], api: get("report") },
    ...["files", "mirror"].map((what) => exported(what, what, { to: `$VIA/${what}` }, { api: get(`export/${what}`) })),
    exported("mirror sync", "mirror", { to: "$VIA/mirror", sync: true }, { needs: "mirror" }),
    exported("warc", "warc", { to: "$VIA/site.warc.gz" }, { api: get("export/warc") }),
    differences("diff", {}, ["diff"]),
    differences("diff patch", { patch: true }, ["diff", null, { patch: true }]),
    differences("diff, another crawl", {}, ["diff", "shallow"], "shallow"),
    { ...differences("diff items", { items: true }, ["diffItems"]), onItems: true },
    // A crawl stores its rows against its baseline. The other way round, they must be worked out.
    { name: "diff items, not stored", cli: ["diff", "two", "one", "--items"], onItems: true, seconds: 60 },
    {
      name: "learn",
      cli: ["learn", "--crawl", "two", "--example", `name=${title}`, "--example", `_url=${url}`],
      library: ["learn", { examples }],
      api: ["POST", "/crawls/two/learn", { examples }],
    },
    { ...listed("markdown"), converts: true },
    { ...listed("markdown", "markdown unique", { unique: true }), converts: true },
    {
      name: "markdown unique, one row",
      after: "markdown?unique=true",
      api: get("markdown?unique=true"),
      seconds: 0.1,
      converts: true,
    },
    { ...listed("markdown", "markdown chunks", { chunk: 1000 }), converts: true },
    exported("markdown folder", "markdown", { to: "$VIA/notes", sync: true }, { converts: true }),
    exported("llms", "llms", { to: "$VIA/llms" }, { converts: true }),
    { name: "index", cli: ["search", "--crawl", "two", query], converts: true },
    {
      name: "search",
      needs: "index",
      cli: ["search", "--crawl", "two", "--json", query],
      library: ["search", query],
      api: get(`search?q=${words}`),
      seconds: 0.3,
    },
    { name: "retry", cli: ["retry", "one", "-q"] },
    { name: "delete", cli: ["delete", "one"] },
  ];
}
