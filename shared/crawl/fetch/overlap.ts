// Lets the steps of a host in one process share its gate, and hand slow requests on. Locally all steps do so. On AWS
// a lane's step does, with the one that follows it for each host that it did not wait for.
import { rowKey } from "../stored/keys.ts";
import type { FetchEntry } from "../stored/model.ts";
import type { Host } from "./host.ts";
import type { Again, Visit } from "./record.ts";

/** A request under way. */
export interface Flight {
  visit: Promise<Visit | Again>;
  abort(): void;
}

export interface HeldHost {
  host: Promise<Host>;
  letGo(): void;
}

const keyOf = (run: string, { round = 0, url, request }: FetchEntry): string =>
  `${run} ${round} ${rowKey(url, request)}`;

export class Overlap {
  readonly #hosts = new Map<string, { host: Promise<Host>; users: number }>();
  readonly #flights = new Map<string, Flight & Pick<HeldHost, "letGo"> & { host: Host }>();

  /** Keeps a host in memory until each who holds it has let go. */
  hold(run: string, name: string, load: () => Promise<Host>): HeldHost {
    const key = `${run} ${name}`;
    const shared = this.#hosts.get(key) ?? { host: load(), users: 0 };
    this.#hosts.set(key, shared);
    shared.users++;
    return {
      host: shared.host,
      letGo: () => {
        if (--shared.users === 0) this.#hosts.delete(key);
      },
    };
  }

  /** Leaves a request to the step that will have its entry. Its host is held, since its gate must outlive this step. */
  handOver(run: string, host: Host, entry: FetchEntry, flight: Flight): void {
    const { letGo } = this.hold(run, host.name, async () => host);
    this.#flights.set(keyOf(run, entry), { ...flight, letGo, host });
  }

  /** The entry's request, if an earlier step left it under way. The caller holds its host. */
  takeOver(run: string, entry: FetchEntry): Flight | undefined {
    const flight = this.#flights.size ? this.#flights.get(keyOf(run, entry)) : undefined;
    if (!flight) return undefined;
    this.#flights.delete(keyOf(run, entry));
    flight.letGo();
    return flight;
  }

  /** Stops the requests that no step has taken over, of one host or of all. Resolves once they have ended. */
  abort(host?: Host): Promise<unknown> {
    const flights = [...this.#flights.values()].filter((flight) => !host || flight.host === host);
    for (const flight of flights) flight.abort();
    return Promise.allSettled(flights.map(({ visit }) => visit));
  }
}
