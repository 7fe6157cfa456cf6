import { useEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../../shared/errors.ts";
import { call, connection, type List, OFFLINE, type Query, withQuery } from "./client.ts";
import { signed, token } from "./token.ts";
import { keep, kept } from "./view.ts";

const POLL_MS = 1000;
const TYPING_MS = 250;
/** A slow read is repeated less often, so that watching takes little from the crawl. */
const REST_FACTOR = 3;

const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Calls `read` again and again while the tab is in view, never two at once, and afresh when `key` changes.
 * Returns the message of the last call, if it failed. A server that does not answer has one message for all.
 */
export function usePolling(key: string, read: (signal: AbortSignal) => Promise<void>): string | undefined {
  const [error, setError] = useState<string>();
  const latest = useRef(read);
  latest.current = read;
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    (async () => {
      while (!signal.aborted) {
        const began = performance.now();
        const fault = await latest.current(signal).then(() => undefined, messageOf);
        if (!signal.aborted) setError(fault === OFFLINE ? undefined : fault);
        await sleep(Math.max(POLL_MS, (performance.now() - began) * REST_FACTOR));
        while (document.hidden && !signal.aborted) await sleep(POLL_MS);
      }
    })();
    return () => controller.abort();
  }, [key]);
  return error;
}

function useConnection(event: "up" | "down", listener: () => void): void {
  useEffect(() => {
    connection.addEventListener(event, listener);
    return () => connection.removeEventListener(event, listener);
  }, []);
}

export function useOffline(): boolean {
  const [isOffline, setOffline] = useState(false);
  useConnection("up", () => setOffline(false));
  useConnection("down", () => setOffline(true));
  return isOffline;
}

/** What a button sets off, one at a time. The work may return a notice. */
export function useAction(): {
  busy: boolean;
  error?: string;
  notice?: string;
  run(work: () => Promise<unknown>): void;
} {
  const [state, setState] = useState<{ busy: boolean; error?: string; notice?: string }>({ busy: false });
  useConnection("up", () => setState((now) => (now.error === OFFLINE ? { busy: false } : now)));
  function run(work: () => Promise<unknown>): void {
    if (state.busy) return;
    setState({ busy: true });
    work().then(
      (notice) => setState({ busy: false, notice: typeof notice === "string" ? notice : undefined }),
      (fault) => setState({ busy: false, error: messageOf(fault) }),
    );
  }
  return { ...state, run };
}

/** One answer, read again when `version` changes, or while it `isPending`. Undefined until it has come. */
export function useAnswer<T>(
  path: string,
  version = "",
  isPending?: (value: T) => boolean,
): { value?: T; error?: string } {
  const [shown, setShown] = useState<{ path: string; version: string; value: T }>();
  const error = usePolling(path, async (signal) => {
    if (shown?.path === path && shown.version === version && !isPending?.(shown.value)) return;
    setShown({ path, version, value: await call<T>(path, { signal }) });
  });
  return { value: shown?.path === path ? shown.value : undefined, error };
}

/** The address of a file for an image. Undefined for the moment that signing takes. */
export function useSigned(path: string): string | undefined {
  const [made, setMade] = useState<{ path: string; address: string }>();
  useEffect(() => {
    signed(path).then((address) => setMade({ path, address }));
  }, [path, token()]);
  return made?.path === path ? made.address : undefined;
}

/** The text, once the typing has paused. */
export function useSettled(text: string, ms = TYPING_MS): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), ms);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

export interface Paged<T> {
  /** Undefined until the first have been read. */
  rows?: T[];
  /** The place of the first row in the whole list, from 1. */
  first: number;
  busy: boolean;
  error?: string;
  notices?: string[];
  previous?(): void;
  next?(): void;
}

/** One screenful of a list. The last one is read again when `version` changes; with no version, any is, always. */
export function usePaged<T>(path: string, query: Query, size: number, version?: string): Paged<T> {
  const list = withQuery(path, query);
  const [trail, setTrail] = useState({ list, cursors: [] as string[] });
  const turnTo = (cursors: string[]): void => {
    setTrail({ list, cursors });
    keep({ trails: { ...kept().trails, [list]: cursors } });
  };
  const [shown, setShown] = useState<List<T> & { key: string; version?: string }>();
  const cursors = kept().trails?.[list] ?? (trail.list === list ? trail.cursors : []);
  const key = `${list} ${cursors.at(-1)}`;
  const busy = shown?.key !== key;

  const error = usePolling(key, async (signal) => {
    if (!busy && version !== undefined && (shown.next || shown.version === version)) return;
    const data: T[] = [];
    let next = cursors.at(-1) ?? null;
    let detail: string | undefined;
    const notices: string[] = [];
    do {
      const more = { ...query, limit: size - data.length, cursor: next ?? undefined };
      const part = await call<List<T>>(withQuery(path, more), { signal });
      data.push(...part.data);
      next = part.next;
      detail ??= part.detail;
      notices.push(...(part.notices ?? []));
    } while (next && data.length < size);
    setShown({ key, version, data, next, detail, notices });
  });

  const next = !busy && shown.next;
  return {
    rows: busy && error ? undefined : shown?.data,
    first: cursors.length * size + 1,
    busy: busy && !error,
    notices: shown?.notices,
    error: error ?? (shown?.detail && `Some rows are missing: ${shown.detail}`),
    previous: cursors.length ? () => turnTo(cursors.slice(0, -1)) : undefined,
    next: next ? () => turnTo([...cursors, next]) : undefined,
  };
}
