import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { CrawlStatus } from "../../shared/api/schemas.ts";
import type { Passes } from "../../shared/crawl/read/passes.ts";
import { crawlPath, send } from "./common/client.ts";
import { useAction } from "./common/hooks.ts";
import { Alert } from "./common/parts.tsx";
import { LoginDialog } from "./login.tsx";
import { runAgain } from "./start/again.ts";

interface Props {
  status: CrawlStatus;
  passes?: Passes;
  onChange(now: CrawlStatus | "gone"): void;
}

interface Action {
  label: string;
  offered: boolean;
  work(): Promise<void>;
  /** Asked first, where it cannot be undone. */
  question?: string;
}

/** The work after the finish, which a retry does again. */
const FAILED_JOB = /^(?:changes|tables|search|keep-last)-failed$/;

export function Actions({ status, passes, onChange }: Props): VNode {
  const { id, state, reason, warnings, interrupted } = status;
  const { busy, error, run } = useAction();
  const [isAsking, setAsking] = useState(false);
  const command = (route: string) => async () =>
    onChange(await (await send(crawlPath(id, route), { method: "POST" })).json());
  const hasFailures = Boolean(passes?.retryable) || warnings.some(({ code }) => FAILED_JOB.test(code));

  const actions: Action[] = [
    { label: "Resume", offered: interrupted === true, work: command("/resume") },
    {
      label: "Retry failures",
      offered: reason === "browser" || (state === "finished" && hasFailures),
      work: command("/retry"),
    },
    { label: "Log in again", offered: reason === "login", work: async () => setAsking(true) },
    { label: "Run again", offered: state !== "running" && reason !== "login", work: () => runAgain(id) },
    {
      label: "Cancel crawl",
      offered: state === "running",
      work: command("/cancel"),
      question: `Cancel ${id}? Its results are kept, but it cannot go on.`,
    },
    {
      label: "Delete",
      offered: true,
      work: () => send(crawlPath(id), { method: "DELETE" }).then(() => onChange("gone")),
      question: `Delete ${id} and all that it stored? This cannot be undone.`,
    },
  ];

  return (
    <>
      <div class="actions">
        {actions
          .filter(({ offered }) => offered)
          .map(({ label, work, question }) => (
            <button
              key={label}
              type="button"
              class={question && "danger"}
              aria-disabled={busy}
              onClick={() => run(async () => (!question || confirm(question) ? work() : undefined))}
            >
              {label}
            </button>
          ))}
      </div>
      <Alert text={error} />
      {isAsking && <LoginDialog id={id} onChange={onChange} onClose={() => setAsking(false)} />}
    </>
  );
}
