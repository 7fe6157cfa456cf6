import assert from "node:assert/strict";
import { test } from "node:test";
import { controlActs, controlReads } from "../../shared/crawl/actions/control.ts";

const acts = (text, attributes = {}, isChoice = false) =>
  controlActs({ elements: [{ name: "button", written: new Map(Object.entries(attributes)) }], text, isChoice });

test("a control acts if it says a command or asks first, and not if it pages, opens or filters", () => {
  const acting = ["Delete", "Löschen", "Mark as read", "Like", "Archive", "Log out ann", "Save changes", "Add to cart"];
  const reading = [
    "Next",
    "Load more",
    "Show all 12 replies",
    "2",
    "›",
    "Details",
    "Toggle row",
    "Show number",
    "Accept cookies",
  ];
  assert.deepEqual(
    [...acting, ...reading].filter((text) => acts(text)),
    acting,
  );
  assert.deepEqual([acts("", { "aria-label": "Remove" }), acts("Go", { "data-confirm": "Sure?" })], [true, true]);
  const tabs = ["Active", "Archive", "Trash", "Published"].map((text) => acts(text, {}, true));
  assert.deepEqual([...tabs, acts("Delete account", { role: "tab" })], Array(5).fill(false));
});

test("only a control that says it pages or opens is trusted with a new POST", () => {
  const reads = (text) => controlReads({ elements: [{ name: "button", written: new Map() }], text, isChoice: false });
  const trusted = ["Next", "Weiter", "Load more", "Mehr laden", "Show all 12 replies", "Details", "Older posts"];
  const doubted = ["Zap", "12", "", "Continue", "Save and next", "Show in shop", "Buy more", "Im Shop anzeigen"];
  assert.deepEqual([...trusted, ...doubted].filter(reads), trusted);
});
