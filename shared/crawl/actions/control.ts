// Whether a click on a control would act. Its script may post to any URL, so only what it shows can tell.
import type { Clickable } from "../../browser/types.ts";
import { SAYS_MORE, SAYS_NEXT, SAYS_OLDER } from "../../extract/auto/next-words.ts";
import { Content, saidBy, scriptSignOf } from "./markup.ts";
import { partsOf } from "./url.ts";
import { hasAnyVerb, whole, wordsOf } from "./words.ts";

/** A control has no URL, so it is judged as a link to one that tells nothing. */
const [TO_RECORD, TO_VIEW] = [partsOf("https://a.invalid/x?id=1&b=1"), partsOf("https://a.invalid/x")];
/** A link with these words opens a form. A button sends it. */
const SENDS = whole(
  "(?:save|send|pay|publish|buy|confirm)(?: (?:now|all|changes|draft|message|reply|invoice|order|payment|reminder))?|place order",
);

const SHOWS = whole(
  "(?:show|view|see|read|load|expand|collapse|reveal|details?)(?: (?:all|more|less|older|\\d+))*(?: (?!publicly)\\S+)?",
);
/** These say "more" too, but may send a form or add to an amount. */
const GOES_ON = /continu|^plus$/;

const opensPanel = ({ name, written }: Clickable["elements"][number]): boolean =>
  name === "summary" || written.get("role") === "tab" || written.has("aria-expanded");

/** It says that it pages or opens something. Any other may do whatever its script likes. */
export function controlReads({ elements: [own], text, intent }: Clickable): boolean {
  const words = wordsOf(own?.written.get("aria-label") ?? text);
  if ((own && opensPanel(own)) || [SAYS_NEXT, SAYS_OLDER, SHOWS].some((says) => says.test(words))) return true;
  // An arrow or an icon has no words. A bare number may be a count of likes.
  if (!words) return intent === "turns";
  return SAYS_MORE.test(words) && !GOES_ON.test(words) && words.split(" ").length <= 3 && !hasAnyVerb(words);
}

export function controlActs({ elements, text, isChoice }: Clickable): boolean {
  const [own, ...inner] = elements;
  if (!own) return false;
  const { written } = own;
  const content = new Content(own);
  // A whole row may be the control, with buttons of its own in it.
  if (!/\p{L}/u.test(text)) for (const element of inner) content.open(element);
  content.inIcon = false;
  content.text(text);
  const shown = content.shown({ textOf: (raw) => raw });
  const labels = shown.labels.filter((label) => !/^toggle\b/i.test(label));
  const said = saidBy({ ...shown, labels }, isChoice ? TO_VIEW : TO_RECORD);
  if (said === "logout" || scriptSignOf(written) === "confirmation") return true;
  // These only show a panel, which may well be called "Delete account".
  if (opensPanel(own)) return false;
  return said !== undefined || written.get("role") === "switch" || labels.some((label) => SENDS.test(wordsOf(label)));
}
