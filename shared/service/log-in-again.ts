// Gives a crawl whose login has failed other values, and lets it go on.
import { putLaterSecrets } from "../crawl/stored/fetch-settings.ts";
import type { Crawl } from "../crawl/stored/model.ts";
import { ConflictError, UsageError } from "../errors.ts";
import { parseSpec } from "../spec/parse/parse.ts";
import { namedOrigins } from "../spec/requests.ts";
import { splitSecrets } from "../spec/secrets.ts";
import type { Spec } from "../spec/types.ts";
import type { Crawls, ResumeOptions } from "./crawls.ts";

export type Credentials = Partial<Record<"form" | "json" | "cookies" | "headers", unknown>>;

/** The one that makes the crawl's session. Where it goes stays as the spec has it. */
const keyOf = ({ login, cookies }: Spec): keyof Credentials =>
  login ? (login.form ? "form" : "json") : cookies ? "cookies" : "headers";

export async function logInAgain(
  crawls: Crawls,
  crawl: Crawl,
  given: Credentials,
  options: ResumeOptions,
): Promise<void> {
  const [{ reason }, spec] = await Promise.all([crawls.status(crawl), crawls.spec(crawl)]);
  if (reason !== "login") throw new ConflictError(`the crawl "${crawl.id}" has not failed at its login`);
  const key = keyOf(spec);
  if (String(Object.keys(given)) !== key) throw new UsageError(`this crawl needs "${key}", and nothing else`);
  const part = spec.login ? { login: { ...spec.login, ...given } } : given;
  const { secrets } = splitSecrets(await parseSpec({ seeds: namedOrigins(spec), ...part }));
  const name = key === "form" || key === "json" ? "login" : key;
  await putLaterSecrets(crawls.home.blobs, crawl.run, { [name]: secrets[name] });
  await crawls.retry(crawl, options);
}
