// The file holds no paragraph's number, only the rules. This counts as Word does, so that "see clause 4.2" stays true.
import { child, childrenOf, isOn, setting, type Tag } from "./parts.ts";
import type { Style } from "./styles.ts";

const LEVELS = 9;
const [LATIN, CYRILLIC] = ["abcdefghijklmnopqrstuvwxyz", "абвгдежзиклмнопрстуфхцчшщыэюя"];
const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

export interface Mark {
  level: number;
  /** As it is printed, such as "4.2" or "(a)". */
  label: string;
  isBullet: boolean;
  font?: string;
}

function roman(value: number): string {
  const [letters, worth] = ROMAN.find(([, worth]) => worth <= value) ?? [];
  return worth ? letters + roman(value - worth) : "";
}

/** A system that is not known here is written in digits. */
function written(value: number, format = ""): string {
  if (format === "none") return "";
  if (value < 1 || value > 3999) return String(value);
  const cased = (text: string): string => (/upper/i.test(format) ? text.toUpperCase() : text);
  if (format.endsWith("Roman")) return cased(roman(value));
  const letters = format.endsWith("Letter") ? LATIN : format.startsWith("russian") ? CYRILLIC : undefined;
  if (letters) return cased(letters.charAt((value - 1) % letters.length).repeat(Math.ceil(value / letters.length)));
  return String(value).padStart(format === "decimalZero" ? 2 : 1, "0");
}

const atLevel = (tags: Tag[], level: number): Tag | undefined =>
  tags.find(({ attributes }) => Number(attributes.ilvl ?? 0) === level);

/** The function that it returns must be called once for each paragraph, in order. */
export function counterOf(root: Tag): (properties: Tag | undefined, style: Style) => Mark | undefined {
  const schemes = childrenOf(root, "abstractNum");
  const byId = new Map(schemes.map((tag) => [tag.attributes.abstractNumId, tag]));
  const byStyle = new Map(schemes.map((tag) => [setting(tag, "styleLink"), tag]));
  const lists = new Map(childrenOf(root, "num").map((tag) => [tag.attributes.numId, tag]));
  // Lists of one scheme share their counts, but one may start a level again when it first uses it.
  const [counted, started] = [new Map<Tag, number[]>(), new Set<Tag>()];

  return (properties, style) => {
    const own = child(properties, "numPr");
    const list = lists.get(setting(own, "numId") ?? style.list ?? "");
    const named = list && byId.get(setting(list, "abstractNumId"));
    if (!named) return undefined;
    const scheme = byStyle.get(setting(named, "numStyleLink") ?? "") ?? named;
    const [rules, overrides] = [childrenOf(scheme, "lvl"), childrenOf(list, "lvlOverride")];
    const ruleAt = (level: number) => child(atLevel(overrides, level), "lvl") ?? atLevel(rules, level);
    const startAt = (level: number) =>
      Number(setting(atLevel(overrides, level), "startOverride") ?? setting(ruleAt(level), "start") ?? 0) || 0;
    const ofStyle = rules.find((rule) => style.ids.includes(setting(rule, "pStyle") ?? ""))?.attributes.ilvl;
    const level = Number(setting(own, "ilvl") ?? style.level ?? ofStyle ?? 0);
    const [rule, override] = [ruleAt(level), atLevel(overrides, level)];
    if (!rule || !(level >= 0 && level < LEVELS)) return undefined;

    const counts = counted.get(scheme) ?? [];
    counted.set(scheme, counts);
    if (override && child(override, "startOverride") && !started.has(override)) delete counts[level];
    if (override) started.add(override);
    for (let above = 0; above < level; above++) counts[above] ??= startAt(above);
    counts[level] = (counts[level] ?? startAt(level) - 1) + 1;
    for (let below = level + 1; below < counts.length; below++) {
      if (level < Number(setting(ruleAt(below), "lvlRestart") ?? below)) delete counts[below];
    }
    const label = (setting(rule, "lvlText") ?? `%${level + 1}.`).slice(0, 100).replace(/%([1-9])/g, (_, place) => {
      const own = setting(ruleAt(place - 1), "numFmt");
      // Legal numbering turns letters into digits, and leaves the zero of "Section 1.01".
      const format = isOn(rule, "isLgl") && own !== "decimalZero" ? "decimal" : own;
      return written(counts[place - 1] ?? startAt(place - 1), format);
    });
    const font = child(child(rule, "rPr"), "rFonts")?.attributes.ascii;
    return { level, label, isBullet: setting(rule, "numFmt") === "bullet", font };
  };
}
