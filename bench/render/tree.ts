// CPU and memory of a process and all below it. GNU time would miss a browser's processes, which nobody waits for.
import { readdirSync, readFileSync } from "node:fs";

const SAMPLE_MS = 100;
const TICKS_A_SECOND = 100;

function read(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}

/** Samples /proc, so each process's last 0.1 s may be missed. */
export class Tree {
  readonly #processes = new Map<number, { ticks: number; command: string }>();
  /** Process ids wrap around, so a child may be listed before its parent. It is a stranger only once that is. */
  readonly #strangers = new Set([0]);
  readonly #timer = setInterval(() => this.#sample(), SAMPLE_MS);

  constructor(root: number) {
    this.#processes.set(root, { ticks: 0, command: "" });
  }

  /** CPU seconds of the processes whose command line matches. */
  cpu(command = /(?:)/): number {
    const chosen = [...this.#processes.values()].filter((each) => command.test(each.command));
    return chosen.reduce((sum, { ticks }) => sum + ticks, 0) / TICKS_A_SECOND;
  }

  /** Proportional set size, which counts a shared page once. */
  megabytes(): number {
    const kb = [...this.#processes.keys()].map((pid) =>
      Number(/^Pss:\s*(\d+)/m.exec(read(pid, "smaps_rollup"))?.[1] ?? 0),
    );
    return (kb.reduce((sum, each) => sum + each, 0) * 1024) / 1e6;
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  #sample(): void {
    for (const pid of readdirSync("/proc").map(Number)) {
      if (!pid || this.#strangers.has(pid)) continue;
      const fields = read(pid, "stat").split(") ").at(-1)?.split(" ") ?? [];
      if (fields.length < 13) continue;
      const known = this.#processes.get(pid);
      const parent = Number(fields[1]);
      if (known || this.#processes.has(parent)) {
        const command = read(pid, "cmdline") || (known?.command ?? "");
        this.#processes.set(pid, { ticks: Number(fields[11]) + Number(fields[12]), command });
      } else if (this.#strangers.has(parent)) this.#strangers.add(pid);
    }
  }
}
