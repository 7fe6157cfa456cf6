import assert from "node:assert/strict";
import { test } from "node:test";
import { controlActs } from "../../shared/crawl/actions/control.ts";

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
