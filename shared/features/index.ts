// The one place that knows the features. Each is loaded only for a spec that asks for it.
import type { Job } from "../crawl/after/job.ts";
import type { Feature } from "../crawl/fetch/feature.ts";
import type { Spec } from "../spec/types.ts";

export type { Difference } from "./compare/diff.ts";
export type { ItemDifference } from "./compare/items.ts";
export type { Older, Paging } from "./compare/rows.ts";
export type { Hit } from "./search/hit.ts";

/** Outermost first: an earlier feature's layer wraps a later one's. */
const FEATURES: [wanted: (spec: Spec) => unknown, load: () => Promise<{ feature: Feature }>][] = [
  [({ since }) => since, () => import("./compare/feature.ts")],
  [
    ({ login, cookies, headers = {} }) =>
      login ?? cookies ?? Object.keys(headers).some((name) => /^cookie$/i.test(name)),
    () => import("./session/feature.ts"),
  ],
  [({ hooks }) => hooks, () => import("./hooks/feature.ts")],
  [({ render }) => render, () => import("./render/feature.ts")],
];

export const featuresOf = (spec: Spec): Promise<Feature[]> =>
  Promise.all(FEATURES.filter(([wanted]) => wanted(spec)).map(async ([, load]) => (await load()).feature));

type ListedJob = [wanted: (spec: Spec) => unknown, load: () => Promise<{ job: Job }>];

/** Work after the finish, in its order. Each lies in an `after-finish.ts`, which the fetch function's bundle leaves out. */
const JOBS: Record<string, ListedJob> = {
  changes: [({ since }) => since, () => import("./compare/after-finish.ts")],
  search: [({ index }) => index, () => import("./search/after-finish.ts")],
  "keep-last": [({ keepLast }) => keepLast, () => import("./keep-last/after-finish.ts")],
};

export const jobsOf = (spec: Spec): string[] => Object.keys(JOBS).filter((name) => JOBS[name]?.[0](spec));

export const loadJob = async (name: string): Promise<Job> => (await (JOBS[name] as ListedJob)[1]()).job;

/** Compares any two stored crawls, whatever their specs asked for. */
export const loadDiff = (): Promise<typeof import("./compare/rows.ts")> => import("./compare/rows.ts");

export const loadChat = (): Promise<typeof import("./compare/chat.ts")> => import("./compare/chat.ts");

export const loadSearch = (): Promise<typeof import("./search/query/search.ts")> => import("./search/query/search.ts");
