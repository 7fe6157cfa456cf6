import type { Visit } from "../fetch/record.ts";
import type { Budget } from "../rules/budget.ts";

/** Items are read back a whole pack at a time, and take several times their length in memory. */
const ITEM_WEIGHT = 6;
/** Most links of a step are repeats, so it may gather this many for each that it may offer. */
const LINKS_PER_OFFER = 4;

/** How much a step has gathered for its pack. */
export class Load {
  readonly #budget: Pick<Budget, "packBytes" | "offers">;
  #bytes = 0;
  #links = 0;

  constructor(budget: Pick<Budget, "packBytes" | "offers">) {
    this.#budget = budget;
  }

  get full(): boolean {
    return this.#bytes >= this.#budget.packBytes || this.#links >= this.#budget.offers * LINKS_PER_OFFER;
  }

  add({ response, rendering, items = [], found = {} }: Visit): void {
    this.#bytes += response?.length ?? 0;
    if (rendering) this.#bytes += rendering.dom.length + rendering.requests.length;
    for (const item of items) this.#bytes += item.length * ITEM_WEIGHT;
    this.#links += (found.links?.length ?? 0) + (found.images?.length ?? 0) + (found.listed?.length ?? 0);
    this.#links += (found.assets?.length ?? 0) + (found.fragments?.length ?? 0);
  }
}
