// Work after the finish: what is made from a crawl's packs once it has ended. `run.ts` runs it, in both homes.
import type { Results } from "../read/results.ts";
import type { Ports } from "../stored/ports.ts";

/** A group of packs is closed once it has reached either. */
export interface GroupSize {
  pages: number;
  /** Of the packs and their large bodies, as they are stored. */
  bytes: number;
}

/** What a stage works with. */
export interface Work {
  ports: Ports;
  pass: number;
  /** Locally, ends a stage's wait. */
  signal?: AbortSignal;
  /** The home has tables for Athena. */
  athena: boolean;
  /** The whole crawl. What is damaged is left out. */
  results: Results;
  /** How many groups its packs make: at least 1. */
  groups: number;
  /** The same results, whose `pages`, `items` and `links` walk one group only. */
  group(index: number): Promise<Results>;
  /** The key of one of the job's objects. A name may start with folders. */
  key(name: string): string;
  /** Writes that object. Throws if the crawl has been retried or deleted meanwhile, and then leaves nothing. */
  put(name: string, data: Buffer, contentType?: string): Promise<void>;
}

/** Its shares run in any order, at the same time, and perhaps twice. Each must take at most a few minutes. */
export interface Stage {
  /** By default one for each group. It is asked when the stage before has ended. */
  shares?(work: Work): number | Promise<number>;
  /** For shares that stop after a time: the stage is entered anew until `shares` finds nothing left to do. */
  repeats?: boolean;
  run(work: Work, share: number): Promise<void>;
}

export interface Job {
  /** Says what it does, in a message: "building the index". */
  doing: string;
  /** The key prefix that holds its objects and nothing else. */
  folder(run: string): string;
  /** Raise it when the objects change their form. Those of another version count as not made. */
  version: number;
  groupSize: GroupSize;
  stages: Stage[];
}

export interface JobProgress {
  /** Shares of this stage that are done, of how many. */
  done: number;
  shares: number;
  stage: number;
  stages: number;
}

export type JobState =
  { state: "absent" | "done" } | ({ state: "running" } & JobProgress) | { state: "failed"; error: string };
