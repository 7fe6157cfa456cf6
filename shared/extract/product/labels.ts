// What a page says of its product in words: the values beside their labels.
import { isTag } from "domhandler";
import { oneLine } from "./shown.ts";
import { type Hit, namesOf, type Stage } from "./stage.ts";

export const any = (list: string): string => `(?:${list.trim().split(/,\s+/).join("|").replaceAll(" ", "\\s")})`;
export const START = "(?<![a-zà-žа-я])";
export const END = "(?![a-zà-žа-я])";
const NUMBER = "(?:code|number|no|nr|num|id|ref|#|n[°º])";

/** The shop's own number for a product, or for an advertisement. */
const SKU = any(`sku(?: ?${NUMBER})?,
  (?:product|item|article|art\\.?|stock|catalog(?:ue)?|cat\\.?|ad|listing|web|style|order) ?${NUMBER},
  (?:artikel|art\\.?|bestell|produkt|anzeigen?|vare|artikkel|tuote)[- ]?\\s?(?:nummer|numero|koodi|nr|id|code),
  r[ée]f(?:[ée]rence|erencia|erência)?(?: produit| article)?, code (?:produit|article),
  id (?:d[eou]l? )?(?:produc?to|produit|prodotto|produktu),
  c[oó]d(?:igo|ice)?\\.?(?: d[eo]l?)? (?:produc?to|art[ií]culo|articolo|prodotto|produs),
  k[oó]d (?:produktu|zboží|tovaru|towaru), (?:numer|nr) katalogowy, katalogové číslo, cikkszám, termékkód,
  (?:ürün|stok) kodu, šifra(?: proizvoda| artikla)?, артикул, арт, код (?:товара|товару|продукта),
  κωδικός(?: προϊόντος)?, מק["״']{1,2}ט, קוד מוצר, (?:رقم|رمز|كود) المنتج, کد (?:کالا|محصول), 商品(?:番号|コード|编号|編號),
  品番, [货貨][号號], 상품\\s?(?:코드|번호), mã (?:sản phẩm|sp), รหัสสินค้า, kode produk`);
/** These may name other things, so they count only with a colon, and close to the title. */
const CODE = any("code, c[oó]digo, c[oó]d, codice, k[oó]d, код, id, item, indeks, symbol");
const MODEL = any(`(?:model|part|mfr\\.?|mfg\\.?) ?${NUMBER}, mpn`);
const GTIN = any("gtin(?:-?\\d\\d?)?, ean(?:-?13)?(?:[- ]code)?, upc, isbn(?:-?13)?, barcode, штрих-?код, jan");
const BRAND = any(
  "brand, manufacturer, marke, hersteller, marque, marca, merk, marka, značka, producent, бренд, производитель, ブランド, 品牌",
);

const VALUE = "[a-z\\d](?:[\\w./-]{0,38}[a-z\\d])?";
const LABELLED = new RegExp(
  `${START}(?:(?<sku>${SKU})|(?<model>${MODEL})|(?<gtin>${GTIN})|(?<code>${CODE})(?=\\.?\\s?[:#]))${END}[\\s.:：#№°–-]{0,6}(?=(?<value>${VALUE})(?<rest>.{0,12}))`,
  "gi",
);
const BRANDED = new RegExp(`(?<=\\n)${BRAND}(?:\\s?[:：]\\s?|\\n)([^\\n:]{2,40})(?=\\n)`, "gi");

export type Labelled = Partial<Record<"sku" | "model" | "gtin" | "code" | "bare", { value: string; distance: number }>>;

const LONE_CODE = /(?<=[\n\f:#] ?| - )(?=[a-z./-]{0,20}\d)[a-z\d][\w./-]{2,30}[a-z\d](?=[\n\f]|$)/gi;
const SKU_NAME = /sku|(?:product|item|article|cat(?:alog)?)[-_]*(?:code|num|nr|ref)|artikel-?n|articul/i;

/** A code with no label, or one that is not known. Its markup calls it the SKU, or the page's address has it too. */
function bareCodeOf(stage: Stage): Labelled["bare"] {
  const inAddress = (stage.url.pathname + stage.url.search).match(/\d{6,}/g) ?? [];
  for (const { match, element, foreign, hidden, distance } of stage.hits(LONE_CODE, 200, 2500)) {
    const [value] = match;
    const digits = value.replace(/[./-]/g, "");
    const isNamed =
      SKU_NAME.test(namesOf(element)) &&
      !/price|option|value|select/i.test(namesOf(element).replace(/sku[-_]*value/i, ""));
    const isInAddress = digits.length > 5 && inAddress.some((number) => number.endsWith(digits));
    if (!foreign && !hidden && (isNamed || isInAddress)) return { value, distance };
  }
  return undefined;
}

/** Where markup calls an element the SKU, all its text is that: also one of letters alone, or with spaces. */
function markedSku({ shown }: Stage, at: number, start: string): string | undefined {
  const element = shown.elementAt(at);
  if (![element, element.parent].some((one) => one && isTag(one) && SKU_NAME.test(namesOf(one)))) return undefined;
  const text = element.children.length === 1 ? oneLine(shown.markup.textOf(element)) : "";
  const isCode = /\d/.test(text) ? /^[\w./-]+(?: [\w./-]+){0,3}$/.test(text) : /^[\w-]{4,}$/.test(text);
  return isCode && text.length <= 40 && text.startsWith(start) ? text : undefined;
}

/** For each kind of label, the value nearest to the title. */
export function labelledOf(stage: Stage): Labelled {
  const found: Labelled = {};
  const hits = [...stage.hits(LABELLED, 600, 20_000)].filter(({ foreign }) => !foreign);
  const farness = ({ distance, hidden }: Hit): number => Math.abs(distance) + (hidden ? 2000 : 0);
  for (const { match, distance, at } of hits.sort((a, b) => farness(a) - farness(b))) {
    const { value = "", rest = "", ...labels } = match.groups ?? {};
    const kind = (["sku", "model", "gtin", "code"] as const).find((name) => labels[name]);
    const isCode = /\d/.test(value)
      ? value.length > 2
      : /^[A-Z]+(?:[_-][A-Z]+)+$/.test(value) || (/^[A-Z]{4,}$/.test(value) && !rest);
    // A code that goes on after a space, as in `AB 12 X`, would be cut.
    const isCut = /^ [A-Z\d]+(?:$|\s)/.test(rest) || /^[,%]\d?/.test(rest.replace(/^, /, ""));
    const isCoupon =
      kind === "code" &&
      (Math.abs(distance) > 600 ||
        (/[a-zа-я] $/i.test(stage.shown.text.slice(at - 2, at)) && !/^[A-ZА-Я]/.test(match[0])));
    const marked = kind === "sku" ? markedSku(stage, at + match[0].length, value) : undefined;
    if (marked) found.sku ??= { value: marked, distance };
    else if (kind && isCode && !isCut && !isCoupon) found[kind] ??= { value, distance };
  }
  return found.sku ? found : { ...found, bare: bareCodeOf(stage) };
}

export function brandOf(stage: Stage): string | undefined {
  const hit = [...stage.hits(BRANDED, 300, 8000)].find(({ foreign, hidden }) => !foreign && !hidden);
  // With no colon, only a table or a list of terms says that the next line is the value.
  const isPair =
    hit && (/[:：]/.test(hit.match[0]) || hit.path.slice(0, 2).some(({ name }) => /^(t[dh]|dt)$/.test(name)));
  return isPair ? hit.match[1]?.replaceAll("\f", "").trim() : undefined;
}
