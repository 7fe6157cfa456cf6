// What a control says that it does: show more of the same things, or other things in their place.
import { ARROW, SAYS_MORE, SAYS_NEXT, SAYS_OLDER, SAYS_OTHER, wordsOf } from "../../extract/auto/next-words.ts";
import { attributeOf, type Part, textOf } from "./part.ts";

export type Intent = "unfolds" | "turns" | undefined;

const TURNS = /\b(?:next|prev|previous|older|newer|another|random)\b|^[\s<>‹›«»←→]+$|^\d+$/i;
const UNFOLDS =
  /(?:^| )(?:less|expand|collapse|details?|show|reveal|(?:an)?zeigen|afficher|voir|mostrar?|ver|toon|visa?|pokaz|показать)(?: |$)|显示|表示/;
const NAMED_NEXT = /(?:^|[^a-z])(?:next|prev|previous)(?![a-z])|[a-z]Next\b/;

export const labelOf = (control: Part): string => (attributeOf(control, "aria-label") ?? textOf(control)).trim();

export function intentOfLabel(label: string): Intent {
  const words = wordsOf(label);
  if (TURNS.test(label) || ARROW.test(label) || [SAYS_NEXT, SAYS_OLDER, SAYS_OTHER].some((says) => says.test(words)))
    return "turns";
  return UNFOLDS.test(words) || SAYS_MORE.test(words) ? "unfolds" : undefined;
}

export function intentOf(control: Part | undefined): Intent {
  if (!control) return undefined;
  if (attributeOf(control, "aria-expanded") !== undefined) return "unfolds";
  const label = labelOf(control);
  // A whole row may be the control, and its text is no label.
  if (label.length >= 30) return undefined;
  const isNamedNext = ["class", "id", "rel"].some((name) => NAMED_NEXT.test(attributeOf(control, name) ?? ""));
  return intentOfLabel(label) ?? (isNamedNext ? "turns" : undefined);
}
