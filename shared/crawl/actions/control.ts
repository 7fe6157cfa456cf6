// Whether a click on a control would act. Its script may post to any URL, so only what it shows can tell.
import type { Clickable } from "../../browser/types.ts";
import { Content, saidBy, scriptSignOf } from "./markup.ts";
import { partsOf } from "./url.ts";
import { whole, wordsOf } from "./words.ts";

/** A control has no URL, so it is judged as a link to one that tells nothing. */
const [TO_RECORD, TO_VIEW] = [partsOf("https://a.invalid/x?id=1&b=1"), partsOf("https://a.invalid/x")];
/** A link with these words opens a form. A button sends it. */
const SENDS = whole(
  "(?:save|send|pay|publish|buy|confirm)(?: (?:now|all|changes|draft|message|reply|invoice|order|payment|reminder))?|place order",
);

export function controlActs({ elements, text, isChoice }: Clickable): boolean {
  const [own, ...inner] = elements;
  if (!own) return false;
  const { name, written } = own;
  const content = new Content(own);
  // A whole row may be the control, with buttons of its own in it.
  if (!/\p{L}/u.test(text)) for (const element of inner) content.open(element);
  content.inIcon = false;
  content.text(text);
  const shown = content.shown({ textOf: (raw) => raw });
  const labels = shown.labels.filter((label) => !/^toggle\b/i.test(label));
  const said = saidBy({ ...shown, labels }, isChoice ? TO_VIEW : TO_RECORD);
  if (said === "logout" || scriptSignOf(written) === "confirmation") return true;
  const role = written.get("role");
  // These only show a panel, which may well be called "Delete account".
  if (name === "summary" || role === "tab" || written.has("aria-expanded")) return false;
  return said !== undefined || role === "switch" || labels.some((label) => SENDS.test(wordsOf(label)));
}
