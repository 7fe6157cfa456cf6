// The sites on which the jobs are timed. A generated one changes from its first night to its second.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { debianSite, serveFolder } from "../support/sites.ts";

export interface Site {
  name: string;
  spec: object;
  /** A page that has an item, that item's title, and words to search for. */
  url: string;
  title: string;
  query: string;
  /** How many rows some jobs must give, so that none can save time by leaving things out. */
  counts: Record<string, number>;
  nextNight(): void;
  close(): Promise<void>;
}

type Answer = [type: string, body: string] | undefined;

async function generated(answer: (folder: string, number: number, night: number) => Answer) {
  let night = 0;
  const server = createServer(({ url = "" }, response) => {
    const [, folder = "", name = ""] = url.split("/");
    const [type = "text/plain", body] = answer(folder, Number.parseInt(name, 10), night) ?? [];
    response.writeHead(body ? 200 : 404, { "content-type": type }).end(body);
  });
  server.keepAliveTimeout = 120_000;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    nextNight: () => void night++,
    close: async () => server.close().closeAllConnections(),
  };
}

const times = <T>(count: number, make: (at: number) => T): T[] => Array.from({ length: count }, (_, at) => make(at));
const SYLLABLES = "ka lo mi ne su ta ri po ve du sha gen tor lin bar".split(" ");
const spelled = (number: number): string =>
  [...number.toString(15)].map((d) => SYLLABLES[Number.parseInt(d, 15)]).join("");

/** Some words are far commoner than others, as in a language. */
function prose(seed: number, words: number): string {
  const draw = (at: number): number => (Math.sin(seed * 977 + at) * 43_758.5453 + 50_000) % 1;
  return `${times(words, (at) => spelled(Math.floor(20_000 ** draw(at)))).join(" ")}, 绿茶宜用温水。`;
}

const LIMITS = { depth: 50, maxPages: 10_000_000, assets: true };
const TITLES = [{ fields: { title: "h1" } }];

/** Pages of 3 kB with 20 links. One in 5 has an image, one in 20 a broken link or a copy, and one in 20 changes. */
export async function articles(pages: number): Promise<Site> {
  function page(n: number, night: number): string {
    const copied = n % 20 === 19 ? n - 1 : n;
    const targets = times(20, (at) => (at < 10 ? n * 10 + at + 1 : n * 7919 + at * 104_729) % pages);
    const menu = targets.map((to) => `<li><a href="/articles/${to}">Article ${to}</a>`).join("");
    const text = times(3, (at) => `<h2>Part ${at + 1}</h2><p>${prose(copied * 3 + at, 70)}</p>`).join("");
    const image = n % 5 ? "" : `<img src="/images/${n}.png" alt="">`;
    const lost = n % 20 ? "" : `<a href="/lost/${n}">Night ${night}</a>`;
    const main = `<main><h1>Article ${copied}</h1>${text}${image}${lost}</main>`;
    return `<!doctype html><title>Article ${n}</title><nav><ul>${menu}</ul></nav>${main}`;
  }
  const { origin, ...server } = await generated((folder, n, night) => {
    if (folder === "articles") return ["text/html; charset=utf-8", page(n, night)];
    return folder === "images" ? ["image/png", `${n}`.padEnd(2000)] : undefined;
  });
  const [images, twentieth] = [Math.ceil(pages / 5), Math.ceil(pages / 20)];
  const all = pages + images + twentieth;
  const each = (names: string[], count: number) => Object.fromEntries(names.map((name) => [name, count]));
  return {
    ...server,
    name: `${pages.toLocaleString("en")} pages`,
    spec: { ...LIMITS, seeds: [`${origin}/articles/0`], extract: TITLES },
    url: `${origin}/articles/${pages - 2}`,
    title: `Article ${pages - 2}`,
    query: prose(7, 3),
    counts: {
      ...each(["pages", "pages csv", "pages sqlite", "warc"], all),
      ...each(["items", "items, new rules", "markdown", "markdown folder"], pages),
      ...each(["diff", "diff patch", "broken"], twentieth),
      "markdown unique": pages - Math.floor(pages / 20),
      files: images,
      mirror: pages + images,
    },
  };
}

/** An API with 1,000 items an answer. On the second night every item has moved to another answer, and has changed. */
export async function catalogue(items: number): Promise<Site> {
  const item = (id: number, night: number): object => ({
    sku: `SKU-${id}`,
    name: `Storm lamp no. ${id}, 防风灯`,
    price: (id % 997) + night,
    tags: ["brass", `series ${id % 50}`],
    note: `Burns for ${id % 24} hours on one filling, in any wind that a door will keep out.`,
  });
  const { origin, ...server } = await generated((folder, n, night) =>
    folder === "api"
      ? ["application/json", JSON.stringify(times(1000, (at) => item((n + night) * 1000 + at, night)))]
      : undefined,
  );
  const fields = Object.fromEntries(Object.keys(item(0, 0)).map((name) => [name, `$.${name}`]));
  const rule = {
    url: `${origin}/api/{n}`,
    for: { n: { from: 1, to: items / 1000 } },
    items: { each: "$[*]", key: "sku", fields },
  };
  const counts = {
    items,
    "items csv": items,
    "items parquet": items,
    "items sqlite": items,
    "diff items": items + 1000,
  };
  return {
    ...server,
    name: `${items.toLocaleString("en")} items`,
    spec: { seeds: [rule] },
    url: "",
    title: "",
    query: "",
    counts,
  };
}

export async function apacheManual(): Promise<Site> {
  const { origin, close } = await serveFolder(await debianSite("apache"));
  return {
    name: "the Apache manual",
    spec: { ...LIMITS, seeds: [`${origin}/en/index.html`], include: ["**/en/**"], extract: TITLES },
    url: `${origin}/en/mod/mod_alias.html`,
    title: "Apache Module mod_alias",
    query: "redirect a request to another host",
    counts: {},
    nextNight() {},
    close,
  };
}
