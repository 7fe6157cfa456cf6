import { extractItems } from "../../shared/extract/items.ts";
import { learn } from "../../shared/library/learn.ts";
import { parseYaml } from "../../shared/spec/parse/parse.ts";

export const SITE = "https://shop.example";
export const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
export const many = (count, make) => times(count, make).join("");

export const page = (main, title = "Shop") =>
  `<!doctype html><html lang="en"><meta charset="utf-8"><title>${title}</title>
  <nav><ul>${many(6, (n) => `<li><a href="/section/${n}">Section ${n}</a>`)}</ul></nav><main>${main}</main>`;

export const json = (value) => ({ headers: { "content-type": "application/json" }, body: JSON.stringify(value) });

/** What a spec's first rule gives on an answer, without `_url`. */
export async function itemsOf(yaml, answer, url = `${SITE}/`) {
  const spec = await parseYaml(yaml);
  const { match: _, ...rule } = spec.seeds[0].items ?? spec.extract[0];
  const document = {
    url,
    contentType: answer.headers?.["content-type"] ?? "text/html",
    body: Buffer.from(answer.body ?? answer),
  };
  const { items } = await extractItems({ ...spec, extract: [rule] }, document);
  return items.map((line) => JSON.parse(line)).map(({ _url, _name, ...item }) => item);
}

/** Learns from one answer at the site's root. `all` is what the spec then gives there. */
export async function learnFrom(answer, examples, spec = `${SITE}/`) {
  const learnt = await learn(spec, { examples, fetcher: { [`${SITE}/`]: answer } });

  const rule = learnt.spec.seeds[0].items ?? learnt.spec.extract?.[0];
  return { ...learnt, rule, all: await itemsOf(learnt.yaml, answer) };
}

export const lamps = (count) => times(count, (n) => ({ name: `Lamp ${n}`, price: 20.5 + n }));
export const cost = (n) => `$${20 + n}.50`;
export const card = (n) => `<li class="card"><h2>Lamp ${n}</h2><p class="price">${cost(n)}</p></li>`;

export const details = (
  n,
  rows = [
    ["Weight", `${n} kg`],
    ["Colour", `Teal ${n}`],
  ],
) =>
  page(
    `<div class="product"><h1>Lamp ${n}</h1><p class="price">${cost(n)}</p><table>${rows.map(([label, value]) => `<tr><th>${label}<td>${value}`).join("")}</table></div>
    <ul>${many(4, card)}</ul>`,
    `Lamp ${n} | Shop`,
  );
