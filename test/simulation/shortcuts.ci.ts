import assert from "node:assert/strict";
import { test } from "node:test";
import { Dice } from "../support/simulation/dice.ts";
import { loadEngine } from "../support/simulation/engine.ts";
import { simulate } from "../support/simulation/run.ts";
import { drawScenario } from "../support/simulation/scenario.ts";
import { SHORTCUTS, tamperWith } from "../support/simulation/shortcuts.ts";

const MAX_RUNS = 500;
const sound = await loadEngine();

for (const shortcut of SHORTCUTS) {
  test(`the simulation finds a fault if ${shortcut.name}`, async () => {
    const { patches, shows, stage, symptom } = shortcut;
    const engine = patches ? await loadEngine(patches) : sound;
    for (let seed = 1, runs = 0; runs < MAX_RUNS; seed++) {
      if (!shows(drawScenario(new Dice(seed)))) continue;
      runs++;
      const { fault } = await simulate(engine, seed, { stage, tamper: tamperWith(shortcut) });
      if (!symptom.test(fault?.message ?? "")) continue;
      assert.ifError((await simulate(sound, seed, { stage })).fault);
      return;
    }
    assert.fail(`${MAX_RUNS} runs showed no such fault`);
  });
}
