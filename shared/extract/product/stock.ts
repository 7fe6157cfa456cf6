// What a page says of its product's stock, and where it offers to sell it.
import type { Element } from "domhandler";
import { any, END, START } from "./labels.ts";
import { type Hit, namesOf, type Stage } from "./stage.ts";

const BUY = any(`add to (?:my |your |shopping )?(?:cart|bag|basket|trolley), buy(?: it)? now,
  in den (?:warenkorb|einkaufswagen), jetzt kaufen, ajouter au panier, acheter,
  (?:añadir|agregar) (?:al|a la) (?:carr(?:it)?o|cesta|bolsa), comprar(?: ahora| agora)?,
  adicionar ao (?:carrinho|cesto), aggiungi al carrello, acquista(?: ora)?,
  in (?:de |het )?winkel(?:wagen|mand)(?:je)?, (?:dodaj )?do koszyka,
  (?:(?:přidat|vložit|pridať|vložiť) )?do košík[ua], kúpiť, koupit, kosárba, adaug[aă] [iî]n co[sș], sepete ekle,
  lägg i (?:varukorg|kundvagn)(?:en)?, l[æe]gg? i (?:handle)?kurv(?:en)?, köp, kjøp, lisää ostoskoriin,
  (?:добавить )?в корзину, купить, купити, до кошика, купи, προσθήκη στο καλάθι, הוס(?:ף|פה) (?:לסל|לעגלה),
  [أا]ضف [إا]لى (?:السلة|العربة), افزودن به سبد(?: خرید)?, カートに(?:入れる|追加), 加入[购購]物[车車], 장바구니(?: 담기)?, 구매하기, 바로 ?구매,
  立即[购購][买買], 購入する, (?:dodaj )?u (?:košaricu|korpu), (?:dodaj )?v košarico, į krepšelį, pievienot grozam,
  lisa (?:ostu)?korvi, หยิบใส่(?:ตะกร้า|รถเข็น), thêm vào giỏ(?: hàng)?, mua ngay, beli sekarang`);
const OUT = any(`
  (?:currently |temporarily )?(?:out of stock|sold out|unavailable|not available|not in stock),
  no longer available, discontinued, ausverkauft, vergriffen,
  nicht (?:mehr )?(?:verfügbar|lieferbar|auf lager|vorrätig), (?:en )?rupture de stock, épuisé, indisponible,
  agotado, sin (?:stock|existencias), no disponible, esgotado, indisponível, esaurito, non disponibile,
  uitverkocht, niet (?:meer )?(?:op voorraad|leverbaar), niedostępny, brak w magazynie, vyprodáno, vypredané,
  nedostupn[ýé], není skladem, nie je (?:skladom|na sklade), elfogyott, nincs (?:készleten|raktáron), stoc epuizat,
  tükendi, stokta yok, slutsåld, slut i lager, u[dt]solgt, loppuunmyyty, нет в наличии, немає в наявності,
  распродано, εξαντλήθηκε, אזל (?:מה|ה)מלאי, غير متوفر, ناموجود, 在庫(?:切れ|なし), 売り?切れ, 缺[货貨], 售罄, 품절, hết hàng,
  stok habis`);
const IN = any(`in stock, auf lager, sofort lieferbar, vorrätig, en stock, em stock, em estoque,
  disponibile, disponible, op voorraad, dostępny, skladem, skladom, na sklade, raktáron, [iî]n stoc, stokta var,
  i lager, på lager, varastossa, (?:есть )?в наличии, в наявності, במלאי, متوفر, 在庫あり, 有[货貨], còn hàng`);
const STATE = new RegExp(`${START}(?:(?<out>${OUT})|(?<in>${IN})|(?<buy>${BUY}))${END}`, "gi");
/** Where one size or one store has run out, the product has not. */
const ONE_OF_MANY = /swatch|size|variant|option|store|pickup|collect|tooltip|legend|notif|badge/i;

const CART =
  /add[-_]?(?:to|2)[-_]?(?:cart|ba[gs])|buy[-_]?(?:now|b(?:tn|utton))|btn[-_]?(?:buy|cart)|\b(?:qty|quantity)\b/i;

const isButton = ({ name }: Element): boolean => name === "button" || name === "input";

export interface State {
  inStock?: boolean;
  /** It says that it has run out where no reader could miss it: on its button, or in its line for the stock. */
  soldOut: boolean;
  /** How far from the title each place is at which something can be bought. */
  buttons: number[];
  /** A control soon after the title is for the cart by its markup, whatever its language. */
  hasCart: boolean;
}

export function stateOf(stage: Stage): State {
  const { text } = stage.shown;
  const hits = [...stage.hits(STATE, 300, 3200)].filter(({ foreign, hidden, at, match, path }) => {
    const line = text.slice(text.lastIndexOf("\n", at) + 1, at + 80).split("\n", 1)[0] ?? "";
    const isMarked = path.some(isButton) || /\bout-of-stock\b/.test(path[0]?.attribs.class ?? "");
    return !foreign && !hidden && (isMarked || line.length < match[0].length + 30) && !line.includes("?");
  });
  const of = (kind: string): Hit[] => hits.filter(({ match }) => match.groups?.[kind]);
  const isWhole = ({ path, distance }: Hit): boolean =>
    distance < 1500 &&
    !path.slice(0, 3).some((element) => element.name === "label" || ONE_OF_MANY.test(namesOf(element)));
  const buttons = of("buy").filter(({ distance }) => distance < 3000);
  const isOff = ({ attribs }: Element): boolean =>
    attribs.disabled !== undefined || /(?:^|[\s_-])disabled(?:\s|$)/.test(attribs.class ?? "");
  const out = of("out").filter(isWhole);
  // Some shops leave the button on, and refuse at the checkout.
  const isStated = out.some(({ at }) => /\n(?:availability|stock):\s?$/i.test(text.slice(Math.max(0, at - 20), at)));
  const isOffered = of("in").some(isWhole) || (!isStated && buttons.some(({ path }) => !path.some(isOff)));
  // A page that says both has one of them hidden by its style sheet.
  const inStock = isOffered === out.length > 0 ? undefined : isOffered;
  const isPlain = (element: Element): boolean => isButton(element) || /stock|availab/i.test(namesOf(element));
  return {
    inStock,
    soldOut: inStock === false && out.some(({ path }) => path.slice(0, 3).some(isPlain)),
    hasCart: stage.shown.buttons.some(({ element, at }) => {
      const distance = at - (stage.title?.at ?? 0);
      return distance >= 0 && distance < 1500 && CART.test(`${namesOf(element)} ${element.attribs.name}`);
    }),
    buttons: buttons.filter(({ at }, n) => at - (buttons[n - 1]?.at ?? -Infinity) > 30).map(({ distance }) => distance),
  };
}
