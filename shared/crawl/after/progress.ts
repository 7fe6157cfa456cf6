import type { Clock } from "../stored/ports.ts";
import type { JobProgress } from "./job.ts";

const EVERY_MS = 3000;

/** Tells how a job stands: every few seconds if it has moved on, and so not at all if it is quick. */
export function progressTeller(
  doing: string,
  clock: Clock,
  tell: (text: string) => void,
): (progress: JobProgress) => void {
  let last = { at: clock.now(), text: "" };
  return ({ stage, stages, done, shares }) => {
    const step = stages > 1 ? `step ${stage + 1} of ${stages}, ` : "";
    const text = `${doing.replace(/^./, (first) => first.toUpperCase())}: ${step}${Math.floor((100 * done) / shares)}%`;
    if (text === last.text || clock.now() - last.at < EVERY_MS) return;
    last = { at: clock.now(), text };
    tell(text);
  };
}
