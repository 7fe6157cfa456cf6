// The index is built in four stages. A search needs only this file's version, so their code is loaded when it runs.
import type { Job } from "../../crawl/after/job.ts";
import { blobKeys } from "../../crawl/stored/keys.ts";
import { partsOf, VERSION } from "./format/layout.ts";

const stages = (): Promise<typeof import("./build/stages.ts")> => import("./build/stages.ts");

export const job: Job = {
  doing: "building the index",
  folder: (run) => blobKeys.derived(run, "search"),
  version: VERSION,
  // About ten seconds of conversion.
  groupSize: { pages: 1000, bytes: 4 * 2 ** 20 },
  stages: [
    { run: async (work, group) => (await stages()).indexGroup(work, group) },
    { shares: ({ groups }) => partsOf(groups), run: async (work, part) => (await stages()).writePart(work, part) },
    {
      shares: async (work) => (await stages()).writeManifest(work),
      run: async (work, shard) => (await stages()).writeShard(work, shard),
    },
    {
      shares: ({ groups }) => partsOf(groups),
      run: async (work, part) => (await stages()).removeLeftovers(work, part),
    },
  ],
};
