// How much memory a job may take. A thread's own limit covers only its heap, and Lambda's flags override even that.

/** Of the room that is left. The rest is for what a job takes between two looks at it, and for the main thread. */
const SHARE = 0.6;
/** A hook may fill one array or map, which is copied into one of up to twice its size before it can be stopped. */
const HOOK_SHARE = 1 / 3;
const MOST_MB = 2048;

let processMb = Number.POSITIVE_INFINITY;

/** For a process that is killed once it has more than this. */
export function limitProcessMemory(megabytes: number): void {
  processMb = megabytes;
}

/** How far resident memory may grow from `rss`, while a job with this limit of its own runs. */
export const allowedMb = (rss: number, own = MOST_MB, isHook = false): number =>
  Math.floor(Math.min(own, (isHook ? HOOK_SHARE : SHARE) * Math.max(64, processMb - rss / 2 ** 20)));
