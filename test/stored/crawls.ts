// The crawls that each sample of a stored format holds, and the web that they came from.
import { finish } from "../../shared/crawl/control/finish.ts";
import { sweepAll } from "../../shared/crawl/control/sweep.ts";
import { step } from "../../shared/crawl/step/step.ts";
import { createWorker } from "../../shared/crawl/step/worker.ts";
import { LOCAL_BUDGET } from "../../shared/homes/local/runner.ts";
import { adaptFetcher } from "../../shared/library/fetcher.ts";

export const SHOP = "https://shop.example";

export const SPEC = {
  seeds: [
    `${SHOP}/`,
    {
      url: `${SHOP}/api`,
      method: "POST",
      form: { page: "{page}" },
      for: { page: { from: 1, to: 9, until: "empty" } },
      items: { each: "$[*]", fields: { name: "$.name" } },
    },
  ],
  images: true,
  retries: 0,
  headers: { Authorization: "Bearer sample" },
  extract: [{ match: "**/tea", fields: { name: "h1" } }],
};

export const BODIES = {
  "/": '<title>Shop</title><a href="/old">tea</a><a href="/lost">?</a><a href="/busy">!</a><a href="/private">x</a>',
  "/tea": '<title>绿茶</title><h1>绿茶</h1><img src="/tea.png"><a href="/members">more</a>',
  "/tea.png": "not much of a picture",
  "/members": "<title>Members</title>",
};

/** `asked` gets the path and status of each request. */
export function shop({ busy = false, asked = [] } = {}) {
  function reply(path, { headers, body }) {
    if (path === "/robots.txt") return { body: "User-agent: *\nDisallow: /private" };
    if (headers.authorization !== SPEC.headers.Authorization) return { status: 401 };
    if (path === "/api") return { body: { "page=1": '[{"name":"cup"}]', "page=2": '[{"name":"pot"}]' }[body] ?? "[]" };
    if (path === "/old") return { status: 301, headers: { location: "/tea" } };
    if (path === "/busy") return { status: busy ? 500 : 200 };
    if (path === "/members" && !headers.cookie) return { status: 403 };
    if (!(path in BODIES)) return { status: 404 };
    const extra = { "/": { "set-cookie": "member=1" }, "/tea.png": { "content-type": "image/png" } }[path];
    const whole = { headers: { etag: '"1"', ...extra }, body: BODIES[path] };
    return headers["if-none-match"] === '"1"' ? { ...whole, status: 304, body: "" } : whole;
  }
  return adaptFetcher((request) => {
    const path = new URL(request.url).pathname;
    const answer = reply(path, request);
    asked.push(`${path} ${answer.status ?? 200}`);
    return answer;
  });
}

/** Sweeps a crawl and runs its steps one by one, in either home. Returns the messages that are left after `steps`. */
export async function runSteps(home, { run }, fetcher, { messages = [], steps = Infinity } = {}) {
  const waiting = [...messages];
  const ports = { ...home, queue: { send: async (sent) => void waiting.push(...sent) } };
  // So small that plans and hosts spill into objects.
  const budget = { ...LOCAL_BUDGET, inlineBytes: 300 };
  const worker = createWorker({ ports, fetcher, privateAddresses: "named", budget });
  const { pass } = await home.store(run).counter();
  await sweepAll(ports, run, pass);
  for (let done = 0; done < steps && waiting.length; done++) await step(worker, waiting.shift());
  if (await finish(ports, run, pass)) await home.store(run).markAnnounced(pass);
  return waiting;
}
