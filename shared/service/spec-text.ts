// A stored spec as a user would write it, and the changes that a repeat may make to one.
import { yamlOf } from "../learn/spec/edit.ts";
import { unpackIntegers } from "../spec/exact.ts";
import { type Fix, withFix } from "../spec/fix.ts";
import { parseSpec } from "../spec/parse/parse.ts";
import type { RequestRule, Spec } from "../spec/types.ts";

/**
 * YAML that starts a new crawl: with no id and no defaults, and with `${NAME}` for each secret that the spec shows.
 * With `keys` it has only those, and may be empty.
 */
export async function reusableText({ id: _, ...spec }: Spec, keys?: string[]): Promise<string> {
  const written = JSON.stringify(spec);
  const taken = new Set(written.match(/(?<=\$\{\{?)\w+/g));
  function reference(key: string): string {
    const stem = key.toUpperCase().replace(/\W+/g, "_");
    let name = stem;
    for (let count = 2; taken.has(name); count++) name = `${stem}_${count}`;
    taken.add(name);
    return `\${${name}}`;
  }
  /** Without a prefix, a shell would fill the fields `user` and `pwd` with its own USER and PWD. */
  const asked = (prefix: string, values?: Record<string, string>): object | undefined =>
    values && Object.fromEntries(Object.keys(values).map((key) => [key, reference(`${prefix} ${key}`)]));
  const request = ({ secrets: _, ...rule }: RequestRule): object => ({
    ...rule,
    // A stored template has doubled the braces of its secrets.
    url: rule.url.replace(/\$\{(\{\w+\})\}/g, "$$$1"),
    headers: asked("header", rule.headers),
    items: rule.items && { ...rule.items, then: rule.items.then?.map(request) },
  });

  const { seeds, login, headers, cookies, webhook, render } = spec;
  const defaults: object = await parseSpec("localhost");
  const whole = {
    ...spec,
    login: login && {
      ...login,
      form: asked("login", login.form),
      json: login.form ? undefined : reference("login json"),
    },
    headers: asked("header", headers),
    cookies: cookies && reference("cookies json"),
    webhook: webhook && reference("webhook"),
    render: render && Object.keys(render).length === 1 ? render.when : render,
    seeds: seeds.map((seed) => (typeof seed === "string" ? seed : request(seed))),
  };
  const set = Object.entries(whole).filter(([key, value]) => value !== defaults[key as keyof object]);
  const wanted = set.filter(([key]) => keys?.includes(key) ?? true);
  return wanted.length ? `${yamlOf(unpackIntegers(Object.fromEntries(wanted)))}\n` : "";
}

/** The keys that `fix` changes, checked and in their stored form. */
export async function fixedKeys(spec: Spec, fix: Fix): Promise<Partial<Spec>> {
  const of = (from: object): object => Object.fromEntries(Object.keys(fix).map((key) => [key, Reflect.get(from, key)]));
  return of(await parseSpec({ seeds: "localhost", ...of(withFix(spec, fix)) }));
}
