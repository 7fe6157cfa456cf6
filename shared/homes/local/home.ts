import path from "node:path";
import { blobKeys } from "../../crawl/stored/keys.ts";
import type { Home } from "../../crawl/stored/ports.ts";
import { StoreError } from "../../errors.ts";
import { checkBrowser } from "../common/renderer.ts";
import { systemClock, systemRandom } from "../common/system.ts";
import { localBlobs } from "./blobs.ts";
import { localCatalog } from "./catalog.ts";
import { Database } from "./database.ts";
import { removeLock, tryLock } from "./lock.ts";
import { LocalQueue } from "./queue.ts";
import { deleteWhenFull, finishDeletes } from "./room.ts";
import { localStore } from "./store.ts";

const QUIESCE_MS = 60_000;

export async function openLocalHome(folder: string): Promise<Home> {
  const dir = path.resolve(folder);
  const db = new Database(dir);
  const ports = {
    catalog: localCatalog(db),
    store: (run: string) => localStore(db, run),
    blobs: localBlobs(dir),
    queue: new LocalQueue(db),
    clock: systemClock,
    random: systemRandom,
  };
  const home: Home = {
    ...ports,
    kind: "local",
    checkBrowser,
    // Whoever drives a crawl sweeps and finishes it.
    watch: async () => {},
    async drive(crawl, options) {
      await finishDeletes(dir, db);
      await (await import("./drive.ts")).drive(
        dir,
        { ...ports, isIdle: home.isIdle, quiesce: home.quiesce },
        crawl,
        options,
      );
    },
    async checkRunnable(crawl, options) {
      await (await import("./needs.ts")).checkRunnable(ports, crawl, options);
    },
    isIdle({ run }) {
      const unlock = tryLock(dir, run);
      unlock?.();
      return unlock !== undefined;
    },
    async whileAlone({ run }, work, signal) {
      let unlock = tryLock(dir, run);
      for (; !unlock; unlock = tryLock(dir, run)) {
        await systemClock.sleep(100, signal);
        signal?.throwIfAborted();
      }
      await work().finally(unlock);
    },
    async quiesce({ id, run }) {
      for (const giveUpAt = Date.now() + QUIESCE_MS; Date.now() < giveUpAt; await systemClock.sleep(100)) {
        const unlock = tryLock(dir, run);
        if (!unlock) continue;
        // Nobody can take up a crawl that is marked as dealt with.
        await ports.store(run).markAnnounced((await ports.store(run).counter())?.pass ?? 0);
        unlock();
        return removeLock(dir, run);
      }
      throw new StoreError(`another process is still running the crawl "${id}": stop it, and try again`);
    },
    deleteWhenFull: (crawl, error) => deleteWhenFull(dir, db, crawl, error),
    locate: ({ run }) => `${path.join(dir, "crawls.db")} (records) and ${path.join(dir, blobKeys.crawl(run))} (bodies)`,
    close: async () => db.close(),
  };
  return home;
}
