// Takes a page through its states. Scrolling and clicking take turns until neither adds anything.
import { setTimeout as sleep } from "node:timers/promises";
import { MAX_VIEWS_CHARACTERS } from "../html/syntax/views.ts";
import type { Departures } from "./departures.ts";
import type { Widened } from "./in-page/grids.ts";
import type { Step } from "./in-page/scroll.ts";
import { MAX_CLICKS, MAX_GRID_WIDTH, MAX_MERGED_CHARACTERS } from "./limits.ts";
import type { Pace, Page } from "./page.ts";
import { intentOf } from "./states/intent.ts";
import type { Effect } from "./states/merge.ts";
import { type Action, States } from "./states/states.ts";
import { clickableOf, type Turn, Turns } from "./states/turns.ts";
import type { RenderJob } from "./types.ts";

/** Long enough for a clock to move on. */
const TICK_MS = 1100;
const NO_EFFECT: Effect = { added: false, removed: false, dropped: false };

export interface Explored {
  states: States;
  /** False if its time ran out. */
  settled: boolean;
  warning?: string;
}

async function widenGrids(page: Page): Promise<Widened> {
  const widened = await page.tab.call<Widened>("widenGrids", MAX_GRID_WIDTH);
  if (widened) await page.settleAfterAction("fully");
  return widened;
}

class Exploring {
  settled = true;
  hasStrips = false;
  readonly states: States;
  readonly turns = new Turns();
  /** Those that have been scrolled to, and wait for their click. */
  readonly #brought = new Set<Turn>();
  readonly #repeated = new Set<Turn>();
  readonly #page: Page;
  readonly #selector: string | undefined;
  /** How much more often the page may grow as it is scrolled. */
  #rounds: number;
  /** The last step of scrolling, and whether the page dropped rows for it. */
  #scrolled: (Step & Pick<Effect, "dropped">) | undefined;
  isScrolling: boolean;

  constructor(page: Page, { click, scroll = 0 }: RenderJob, states: States) {
    this.#page = page;
    this.#selector = click;
    this.#rounds = scroll;
    this.isScrolling = scroll > 0;
    this.states = states;
    this.turns.see(states.last);
  }

  async #take(action?: Action): Promise<Effect> {
    const state = await this.#page.state(this.#selector);
    const effect = this.states.add(state, action);
    this.turns.see(state);
    return effect;
  }

  async click(turn: Turn): Promise<void> {
    const { tab } = this.#page;
    const replacesRows = this.#scrolled && (turn.role === "choice" || intentOf(turn.part) === "turns");
    if ((await tab.call<boolean>("bring", turn.id, replacesRows)) && !this.#brought.has(turn)) {
      this.#brought.add(turn);
      await this.#await(["fully"]);
      return;
    }
    this.#brought.delete(turn);
    const point = await tab.call<{ x: number; y: number } | undefined>("aim", turn.id);
    if (point) {
      const press = { ...point, button: "left", clickCount: 1 } as const;
      await tab.send("Input.dispatchMouseEvent", { ...point, type: "mouseMoved" });
      await tab.send("Input.dispatchMouseEvent", { ...press, type: "mousePressed", buttons: 1 });
      await tab.send("Input.dispatchMouseEvent", { ...press, type: "mouseReleased" });
    }
    const { added, removed } = await this.#await(["fully", "patiently"], {
      id: turn.id,
      role: turn.role,
      rows: turn.rows,
      kind: turn.clicks ? "click" : "first click",
    });
    // A click through the dialog of the row before may only close that.
    const wasInVain = !point && !added && !this.#repeated.has(turn) && (await tab.call<boolean>("canHit", turn.id));
    if (wasInVain) this.#repeated.add(turn);
    else this.turns.clicked(turn, added);
    if (added && this.#rounds > 0)
      this.isScrolling = (await tab.call<boolean>("nextRound", removed && turn.role !== "row")) || this.isScrolling;
  }

  async scroll(): Promise<void> {
    const { tab } = this.#page;
    const step = await tab.call<Step | undefined>("scroll", this.#scrolled?.dropped);
    if (step) {
      // A list that draws its rows at once is not waited for. One that waits for the scrolling to stop is.
      const { added, dropped } = await this.#await(["at once", "after timers"], { ...step, kind: "scroll" });
      this.#scrolled = { ...step, dropped };
      if (added) this.turns.revive();
      return;
    }
    // What was asked for on the way may come late.
    const late: Action = { kind: "scroll", isUpward: this.#scrolled?.isUpward };
    let hasGrown = false;
    for (const pace of ["fully", "patiently"] as const) {
      if (hasGrown || !this.settled) break;
      if ((await this.#await([pace], late)).added) this.turns.revive();
      hasGrown = await tab.call<boolean>("nextRound");
    }
    this.isScrolling = (hasGrown && --this.#rounds > 0) || (await tab.call<boolean>("finishRounds"));
    if (this.isScrolling) return;
    await this.#wheel();
    await this.#take();
  }

  async #wheel(): Promise<void> {
    for (let added = false; this.settled && this.states.characters <= MAX_MERGED_CHARACTERS; ) {
      const step = await this.#page.tab.call<Step | undefined>("wheel", added);
      if (!step) return;
      ({ added } = await this.#await(["at once", "after timers"], { ...step, kind: "scroll" }));
    }
  }

  /** Waits at each pace in turn, until the page has added something. A click may change no more than a class. */
  async #await(paces: Pace[], action: Action = { kind: "scroll" }): Promise<Effect> {
    for (const pace of paces) {
      this.settled = await this.#page.settleAfterAction(pace);
      const isClick = pace === "fully" && action.kind !== "scroll";
      if (action.role && action.role !== "row" && (await widenGrids(this.#page)) === "in strips") this.hasStrips = true;
      const effect =
        isClick || (await this.#page.tab.call<boolean>("hasChanged")) ? await this.#take(action) : NO_EFFECT;
      if (effect.added || !this.settled) return effect;
    }
    return NO_EFFECT;
  }
}

export async function explore(page: Page, job: RenderJob, departures: Departures): Promise<Explored> {
  const { click } = job;
  const widened = await widenGrids(page);
  // Where each scroller stands must be known before a click moves it.
  if (click && job.scroll) await page.tab.call("nextRound");
  const earlier = (await page.tab.call<boolean>("hasTimers")) ? await page.state(click) : undefined;
  if (earlier) await sleep(Math.min(TICK_MS, page.leftMs / 4));
  const exploring = new Exploring(page, job, new States(await page.state(click), earlier));
  exploring.hasStrips = widened === "in strips";
  let warning: string | undefined;
  while (exploring.settled) {
    const { characters, viewCharacters } = exploring.states;
    if (characters > MAX_MERGED_CHARACTERS || viewCharacters > MAX_VIEWS_CHARACTERS) {
      const limit = characters > MAX_MERGED_CHARACTERS ? MAX_MERGED_CHARACTERS : MAX_VIEWS_CHARACTERS;
      warning = `it was left once it had shown ${limit} characters of HTML`;
      break;
    }
    const turn = exploring.turns.next(exploring.isScrolling);
    if (turn && turn.clicks >= MAX_CLICKS) {
      warning = `"${click}" was still there after ${MAX_CLICKS} clicks`;
      exploring.turns.clicked(turn, false);
    } else if (turn && job.mayClick?.(clickableOf(turn)) === false) {
      warning ??= `"${turn.label || click}" was not clicked, since it may change something or log out`;
      exploring.turns.clicked(turn, false);
    } else if (turn) await exploring.click(turn);
    else if (exploring.isScrolling) await exploring.scroll();
    else break;
    // The page stays as it is, so the other matches still get their turns.
    if (departures.target) warning ??= `"${click ?? "scroll"}" leads to another page`;
  }
  if (exploring.hasStrips)
    warning ??= "a grid draws only some of its columns at a time, so its rows may come in pieces";
  return { states: exploring.states, settled: exploring.settled, warning };
}
