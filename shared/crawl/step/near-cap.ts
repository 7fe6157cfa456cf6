// A step claims its links before its settle asks the cap, and many steps run at once. Near a cap they would pay for far
// more URLs than are taken on, so there each offers fewer, and leaves the rest to later steps.
import { affordableOffers, roomOf } from "../rules/cap.ts";
import { seedHosts } from "../rules/lanes.ts";
import type { Run } from "../run.ts";
import type { Counter } from "../stored/model.ts";

/** The least share of a whole step's offers. With fewer, the further steps would cost more than is saved. */
const LEAST = { forMoney: 1 / 64, forRoom: 1 / 5 };
/** In a crawl without lanes. */
const MOST_HOSTS_AT_ONCE = 8;

function offersFor({ spec, budget, lanes, pageCost }: Run, counter: Counter): number {
  // Hosts that are apart run beside the lanes.
  const steps = lanes ? 2 * lanes : Math.min(seedHosts(spec), MOST_HOSTS_AT_ONCE);
  const forMoney = Math.max(affordableOffers(spec, counter, steps, pageCost), budget.offers * LEAST.forMoney);
  const { room } = roomOf(spec, counter, pageCost);
  // Many offers are of known URLs, and a full crawl claims none.
  const forRoom = lanes && room ? Math.max((2 * room) / lanes, budget.offers * LEAST.forRoom) : Infinity;
  return Math.ceil(Math.min(forMoney, forRoom));
}

/** The run itself, or the same with a budget of fewer offers. */
export function nearCap(run: Run, counter: Counter): Run {
  const { spec, budget, lanes } = run;
  const countsMoney = spec.maxCost !== undefined && counter.cost !== undefined;
  const offers = lanes || countsMoney ? offersFor(run, counter) : Infinity;
  // Not a copy, since some of a budget's values change during a step.
  return offers < budget.offers ? { ...run, budget: Object.create(budget, { offers: { value: offers } }) } : run;
}
