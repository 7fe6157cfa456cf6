// When an invocation crashes, every batch that it was fetching is a suspect, and their messages come back together.
// Run together again, they would crash again, until a healthy page was blamed for its neighbour.
import type { Message } from "../stored/message.ts";
import type { Ports } from "../stored/ports.ts";
import type { Delivery, Invocation } from "./invocation.ts";

async function hasDied({ store }: Pick<Ports, "store">, group: Delivery[]): Promise<boolean> {
  const again = group.filter(({ receives }) => receives > 1).map(({ message }) => message);
  const items = again[0] ? await store(again[0].run).batches(again.map(({ batch }) => batch)) : [];
  // A late host's first attempt is most likely alive. Once a pack is pinned, no death can blame a page.
  const isDead = ({ kind }: Message, at: number): boolean =>
    (items[at]?.attempts.length ?? 0) > (kind === "in-flight" ? 1 : 0) && !items[at]?.pack;
  return again.some(isDead);
}

/**
 * The groups of one receive that this invocation may run. A group with a batch that has died must run alone.
 * `isFirst` is false for messages that the invocation has taken itself.
 */
export async function groupsToRun<Group extends Delivery[]>(
  ports: Pick<Ports, "store">,
  groups: Group[],
  invocation: Invocation,
  isFirst: boolean,
): Promise<Group[]> {
  const died = await Promise.all(groups.map((group) => hasDied(ports, group)));
  const suspect = groups[died.indexOf(true)];
  if (!isFirst || !suspect) return groups.filter((_, at) => !died[at]);
  invocation.takesNoMore = true;
  return [suspect];
}
