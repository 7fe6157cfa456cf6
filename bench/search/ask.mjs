// Asks one engine each query of queries.json in this folder, and prints the first hit and the time of each.
//   node ask.mjs orbweaver | minisearch | pagefind ORIGIN
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import MiniSearch from "minisearch";
import { OPTIONS } from "../peers/minisearch-options.mjs";

const ENGINES = {
  async orbweaver() {
    const crawl = await (await import("../../dist/index.js")).openCrawl("site");
    return (query) => crawl.search(query);
  },
  minisearch() {
    const index = MiniSearch.loadJSON(readFileSync("minisearch.json", "utf8"), OPTIONS);
    return (query) => index.search(query).slice(0, 10);
  },
  async pagefind(origin) {
    const pagefind = await import(pathToFileURL("pagefind/pagefind.js"));
    await pagefind.options({ basePath: `${origin}/`, baseUrl: "/" });
    return async (query) => Promise.all((await pagefind.search(query)).results.slice(0, 10).map((hit) => hit.data()));
  },
};

const search = await ENGINES[process.argv[2]](process.argv[3]);
const answers = [];
for (const query of JSON.parse(readFileSync("queries.json", "utf8"))) {
  const [start, used] = [performance.now(), process.cpuUsage()];
  const [first] = await search(query);
  const { user, system } = process.cpuUsage(used);
  answers.push({ url: first?.url, ms: performance.now() - start, cpuMs: (user + system) / 1000 });
}
console.log(JSON.stringify(answers));
