// `${NAME}` in the query of a seed, a request or the login's URL. The URL keeps the name, and `urlSecrets` the value.

import { originOf } from "../../web/url.ts";
import type { Path, Report } from "../problems.ts";
import { namedOrigins } from "../requests.ts";
import { type PlacedRule, requestRules } from "../rules.ts";
import type { RequestRule, Spec, UrlSecret } from "../types.ts";
import { readUrl } from "./addresses.ts";

export const REFERENCE = /\$(\$?)\{([A-Za-z_]\w*)\}/g;

export type LookUp = (name: string, path: Path) => string;

const loopsOf = ({ rule, parent }: PlacedRule): RequestRule["for"] => ({ ...(parent && loopsOf(parent)), ...rule.for });

/** A rule whose URL is relative, or comes from the site, has the hosts of the rule around it. */
function originsOf(spec: Spec, placed: PlacedRule): string[] {
  const own = namedOrigins({ ...spec, login: undefined, seeds: [{ url: placed.rule.url, for: loopsOf(placed) }] });
  return own.length || !placed.parent ? own : originsOf(spec, placed.parent);
}

export class UrlSecretsReader {
  readonly #lookUp: LookUp;
  readonly #report: Report;
  /** Each with the URL that has it, or else with the place of its rule. */
  readonly #uses: (Omit<UrlSecret, "origins"> & { url?: string; place?: string })[] = [];

  constructor(lookUp: LookUp, report: Report) {
    this.#lookUp = lookUp;
    this.#report = report;
  }

  /** Notes the secrets of a URL, and gives the URL to check. With `rule`, it is a template, where braces are doubled. */
  read(url: unknown, path: Path, rule?: { place: string; variables: string[] }): unknown {
    if (typeof url !== "string") return url;
    return url.replace(REFERENCE, (reference: string, escaped: string, name: string, offset: number) => {
      if (rule?.variables.includes(name)) return reference;
      if (escaped) return rule ? `\${{${name}}}` : `\${${name}}`;
      const before = url.slice(0, offset);
      if (before.includes("?")) {
        const prefix = before.slice(Math.max(...[..."?&;"].map((mark) => before.lastIndexOf(mark))) + 1);
        this.#uses.push({ name, value: this.#lookUp(name, path), prefix, ...(rule ? { place: rule.place } : { url }) });
      } else this.#report(path, `a secret may stand only in a URL's query, and \${${name}} stands before it`);
      return rule ? `\${{${name}}}` : reference;
    });
  }

  /** `spec` has been checked. */
  addTo(spec: Spec): Spec {
    if (!this.#uses.length) return spec;
    const rules = new Map([...requestRules(spec)].map((placed) => [placed.place, placed]));
    const secrets = new Map<string, Omit<UrlSecret, "origins"> & { origins: Set<string> }>();
    for (const { url = "", place = "", ...use } of this.#uses) {
      const [placed, read, key] = [rules.get(place), readUrl(url), `${use.name} ${use.prefix}`];
      const secret = secrets.get(key) ?? { ...use, origins: new Set() };
      secrets.set(key, secret);
      for (const origin of placed ? originsOf(spec, placed) : "url" in read ? [originOf(read.url)] : [])
        secret.origins.add(origin);
    }
    return {
      ...spec,
      urlSecrets: [...secrets.values()].map((secret) => ({ ...secret, origins: [...secret.origins] })),
    };
  }
}
