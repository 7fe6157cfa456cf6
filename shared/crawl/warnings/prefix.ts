// With `scope: prefix`, a seed that lacks its last slash is a page of the folder above it.
import { followsLinks } from "../../spec/requests.ts";
import type { Spec } from "../../spec/types.ts";
import { originOf } from "../../web/url.ts";
import { counted } from "../../words.ts";
import type { Warning } from "../stored/model.ts";
import type { Check } from "./check.ts";

const SEEDS_CHECKED = 5;

const folderAbove = (seed: string): string => seed.slice(0, seed.lastIndexOf("/") + 1);
const withoutQuery = (url: string): string => url.replace(/[?#].*/s, "");
const takesHost = (seed: string): boolean => folderAbove(seed) === `${originOf(seed)}/`;

/** A name such as `index.html` is plainly a page, and `v1.2` is not. */
function likeFolders(spec: Spec): string[] {
  const { scope, seeds } = spec;
  if (scope !== "prefix") return [];
  const urls = seeds.flatMap((seed, index) => {
    if (typeof seed === "string") return seed;
    return followsLinks(spec, `seeds.${index}`) && !seed.url.includes("{") ? seed.url : [];
  });
  const plain = [...new Set(urls.map(withoutQuery))];
  return plain
    .filter((seed) => !/\/$|\.[a-z]\w{0,4}$/i.test(seed.slice(originOf(seed).length)))
    .slice(0, SEEDS_CHECKED)
    .filter((seed) => !plain.includes(folderAbove(seed)));
}

const warning = (seed: string, effect: string): Warning => ({
  code: "prefix-too-wide",
  message: `The seed ${seed} has no last slash, so with scope prefix ${effect}.`,
  remedy: `To stay below it, start at ${seed}/, or include nothing else.`,
  fix: { include: [`${seed}/**`] },
});

export const widePrefixAtStart = (spec: Spec): Warning[] =>
  likeFolders(spec)
    .filter(takesHost)
    .map((seed) => warning(seed, "the whole host is in scope, unless the site redirects it to a folder"));

export const widePrefix: Check = (spec) => {
  const seeds = likeFolders(spec).map((seed) => ({
    seed,
    above: folderAbove(seed),
    below: 0,
    beside: 0,
    moved: false,
  }));
  return {
    see({ entry: { url, role }, page }) {
      for (const one of seeds) {
        if (url.startsWith(one.seed) && withoutQuery(url) === one.seed)
          one.moved ||= page.location?.startsWith(`${one.seed}/`) ?? false;
        else if (role === "page" && url.startsWith(one.above))
          one[url.startsWith(`${one.seed}/`) ? "below" : "beside"]++;
      }
    },
    warnings: () =>
      seeds
        .filter(({ seed, below, beside, moved }) => !moved && beside > 0 && (below > 0 || takesHost(seed)))
        .map(({ seed, above, beside }) =>
          warning(seed, `all of ${above} was in scope: ${counted(beside, "more URL")}`),
        ),
  };
};
