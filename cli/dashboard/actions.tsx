import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { CrawlStatus } from "../../shared/api/schemas.ts";
import { messageOf } from "../../shared/errors.ts";
import { crawlPath, send } from "./common/client.ts";
import { Alert } from "./common/parts.tsx";

interface Action {
  label: string;
  offered: boolean;
  /** What is posted to. Without it, the crawl is deleted. */
  route?: string;
  /** Asked first, where it cannot be undone. */
  question?: string;
}

const actionsFor = ({ id, state, reason, warnings, interrupted, counts }: CrawlStatus): Action[] => [
  { label: "Resume", offered: interrupted === true, route: "/resume" },
  {
    label: "Retry failures",
    offered:
      reason === "browser" ||
      (state === "finished" &&
        (counts.httpError + counts.failed + counts.skipped > 0 ||
          Boolean(warnings?.some(({ code }) => code === "data-missed")))),
    route: "/retry",
  },
  { label: "Log in again", offered: reason === "login", route: "/retry" },
  {
    label: "Cancel crawl",
    offered: state === "running",
    route: "/cancel",
    question: `Cancel ${id}? Its results are kept, but it cannot go on.`,
  },
  { label: "Delete", offered: true, question: `Delete ${id} and all that it stored? This cannot be undone.` },
];

export function Actions({
  status,
  onChange,
}: {
  status: CrawlStatus;
  onChange(now: CrawlStatus | "gone"): void;
}): VNode {
  const [error, setError] = useState<string>();
  const [busy, setBusy] = useState(false);

  async function act({ route, question }: Action): Promise<void> {
    if (busy || (question && !confirm(question))) return;
    setBusy(true);
    setError(undefined);
    try {
      const reply = await send(crawlPath(status.id, route), { method: route ? "POST" : "DELETE" });
      onChange(route ? await reply.json() : "gone");
    } catch (fault) {
      setError(messageOf(fault));
    }
    setBusy(false);
  }

  return (
    <>
      <div class="actions">
        {actionsFor(status)
          .filter(({ offered }) => offered)
          .map((action) => (
            <button
              key={action.label}
              type="button"
              class={action.question && "danger"}
              aria-disabled={busy}
              onClick={() => act(action)}
            >
              {action.label}
            </button>
          ))}
      </div>
      <Alert text={error} />
    </>
  );
}
