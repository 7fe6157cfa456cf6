// One instance of a function: a process with credentials of its own, which runs one invocation at a time.
import { type ChildProcess, fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import type { Json } from "./protocol.ts";

const RUNTIME = fileURLToPath(new URL("runtime.mjs", import.meta.url));

export interface Outcome {
  payload?: string;
  error?: { errorType: string; errorMessage: string; trace?: string };
  usage?: NodeJS.ResourceUsage;
}

/** Lambda ends all of an instance's processes with it. A browser in one process, whose page never yields, would stay. */
function killBrowsers(folder: string, instancePid?: number): void {
  for (const pid of readdirSync("/proc").map(Number).filter(Boolean)) {
    try {
      const command = readFileSync(`/proc/${pid}/cmdline`, "latin1");
      if (command.includes(folder) && command.includes(`/orbweaver-browser-${instancePid}-`))
        process.kill(pid, "SIGKILL");
    } catch {
      // It has ended meanwhile.
    }
  }
}

export class Instance {
  accessKey = `EMULATED${randomUUID().replaceAll("-", "")}`;
  alive = true;
  /** Calls to AWS in the current invocation. */
  calls = 0;
  /** The call at which an injected fault ends the current invocation. */
  fate?: { call: number; when: "before" | "after" };
  /** CPU microseconds that are already metered. */
  cpu = 0;
  ready: Promise<Outcome>;
  exited: Promise<Outcome>;
  #child: ChildProcess;
  #settle?: (outcome: Outcome) => void;

  constructor(env: Record<string, string>, onLog: (line: string, stream: "stdout" | "stderr") => void) {
    this.#child = fork(RUNTIME, {
      cwd: env.LAMBDA_TASK_ROOT,
      env: { ...env, AWS_ACCESS_KEY_ID: this.accessKey },
      execArgv: [`--max-old-space-size=${Math.floor(Number(env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE) * 0.9)}`],
      silent: true,
    });
    for (const stream of ["stdout", "stderr"] as const) {
      createInterface(this.#child[stream] as Json).on("line", (line) => onLog(line, stream));
    }
    this.ready = this.#next();
    this.#child.on("message", (outcome) => this.#settle?.(outcome as Outcome));
    // A send to a process that has just died fails; its exit tells the caller.
    this.#child.on("error", () => {});
    const { BROWSER_FOLDER } = env;
    if (BROWSER_FOLDER) this.#child.on("exit", () => killBrowsers(BROWSER_FOLDER, this.#child.pid));
    this.exited = new Promise((resolve) => {
      this.#child.on("close", (code, signal) => {
        this.alive = false;
        const outcome = {
          error: { errorType: "Runtime.ExitError", errorMessage: `Runtime exited: ${signal ?? code}` },
        };
        this.#settle?.(outcome);
        resolve(outcome);
      });
    });
  }

  #next(): Promise<Outcome> {
    return new Promise((resolve) => {
      this.#settle = resolve;
    });
  }

  async invoke(payload: string, invokedFunctionArn: string, seconds: number, clockAheadMs = 0): Promise<Outcome> {
    const started = await this.ready;
    if (started.error || !this.alive) return this.exited;
    const outcome = this.#next();
    const timer = setTimeout(() => {
      this.#settle?.({
        error: { errorType: "Sandbox.Timedout", errorMessage: `Task timed out after ${seconds} seconds` },
      });
      this.kill();
    }, seconds * 1000);
    this.#child.send({
      payload,
      invokedFunctionArn,
      clockAheadMs,
      awsRequestId: randomUUID(),
      deadline: Date.now() + seconds * 1000,
    });
    return outcome.finally(() => clearTimeout(timer));
  }

  kill(): void {
    this.alive = false;
    this.#child.kill("SIGKILL");
  }
}
