// The words of commands. They are matched against `wordsOf` a text, so they are in lower case and have no accents.

const anyOf = (list: string): string => `(?:${list.trim().split(/\s+/).join("|").replaceAll("_", " ")})`;
export const whole = (pattern: string): RegExp => new RegExp(`^(?:${pattern})$`, "u");

/** A longer text is no command. The bound also keeps every pattern of this folder quick. */
export const MAX_COMMAND = 120;

/** `deletePost`, `DELETE_POST` and "Delete post…" all give `delete post`. */
export const wordsOf = (text: string): string =>
  text.length > MAX_COMMAND
    ? ""
    : text
        .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
        .toLowerCase()
        .normalize("NFKD")
        .replace(/(?<=[a-z])\p{M}+/gu, "")
        .normalize()
        .replace(/[^\p{L}\p{N}]+/gu, " ")
        .trim();

/** These are commands wherever they stand alone. */
const VERB = anyOf(`
  delete del remove destroy erase purge wipe truncate discard revoke activate deactivate reactivate enable disable
  approve disapprove reject decline dismiss (?:un)?subscribe upvote downvote toggle suspend revert rollback restore
  uninstall restart reboot shutdown terminate resend regenerate impersonate promote demote flush
  un(?:approve|archive|assign|ban|block|bookmark|delete|enroll?|favou?rite|flag|follow|friend|hide|like|link|lock|mute|pin|publish|spam|star|trash|vote|watch)`);
/** These mostly name pages, as in `/archive/7` and `/watch?id=7`. */
const MOSTLY_NOUN = anyOf(`
  archive watch star favou?rite bookmark flag mark pin block install upgrade stop resume run start build complete done`);
/** Each of these needs a second sign. */
const VERB_OR_NOUN = anyOf(`
  ${MOSTLY_NOUN} trash spam publish vote like dislike follow lock ban mute hide close reopen resolve cancel reset clear
  empty drop kill undo accept deny confirm duplicate clone move join leave assign retry rebuild sync pause refund void
  rm buy`);
/** Of those, these also name a kind of record, as in `/hr/leave/7`. */
export const RECORD_NOUN = anyOf("vote leave refund ban lock move drop sync clone");
/** These act where a link's text and its URL both say them. */
const AGREED_VERB = anyOf("send pay ship charge deliver fulfill? renew release deploy execute set make");
/** These mostly open a form. With a token they act at once. */
const FORM_VERB = anyOf(`${AGREED_VERB} add create save update change switch submit apply copy`);

const THING = anyOf(`
  account address alert all article attachment basket cache cart category comment contact data database document draft
  entry event file folder group image invit(?:e|ation) issue item job key link member message module node note
  notification order photo plugin post product profile project record reply review row selected server service session
  spam subscription table tag task theme thread ticket token topic trash user wishlist`);
const FILLER = anyOf("this the my your all it me now permanently forever everything from to for and up down");
const OBJECT = `(?: ?(?:${FILLER}|${THING}s?|pages?|list|entries|\\d+\\b)){0,5}`;
const PHRASE = `
  add(?: ${THING})? ?to ?(?:my |shopping )?(?:cart|basket|bag|wish ?list|watch ?list|favou?rites?|bookmarks|compare)
  mark(?: \\w+){0,3}? ?(?:as ?\\w+|read|unread|seen|done|complete|completed|solved|resolved|spam|forums|topics)
  move(?: ${THING})? ?(?:up|down|to (?:the )?(?:trash|bin|spam|top|bottom))
  (?:set|make) ?(?:as )?(?:default|primary|admin|sticky)
  (?:log|sign) ?in as(?: \\w+){1,2}
  vote ?(?:up|down)|opt ?out|not spam|(?:run|build) (?:cron|now)`
  .trim()
  .replace(/\n\s*/g, "|");

/** In the other languages whose logouts are known. */
const FOREIGN_VERB = anyOf(`
  l(?:o|oe)schen entfernen (?:de)?aktivieren abbestellen abonnieren freigeben genehmigen ablehnen sperren stornieren
  wiederherstellen leeren archivieren veroffentlichen verwijder(?:en)? wissen_uit (?:de)?activeren goedkeuren uitschrijven
  radera ta_bort (?:in|av)aktivera slett? fjern deaktiver poista usun dezaktywuj wyłacz zatwierdz smazat odstranit odebrat
  supprimer effacer retirer (?:des)?activer approuver (?:se_)?desabonner (?:se_)?desinscrire vider restaurer
  eliminar borrar quitar suprimir (?:des)?activar aprobar vaciar darse_de_baja excluir apagar remover deletar
  (?:des)?ativar aprovar elimina rimuovi cancella (?:dis)?attiva approva svuota sil kaldır
  удалить убрать очистить отключить (?:де)?активировать одобрить отписаться заблокировать восстановить
  حذف احذف إزالة تعطيل إلغاء_الاشتراك`);
const FOREIGN_PHRASE = anyOf(`
  in_den_(?:warenkorb|papierkorb)(?:_\\w+)? als_(?:un)?gelesen_markieren ajouter_au_panier marquer_comme_(?:non_)?lus?
  mettre_a_la_corbeille (?:anadir|agregar)_al_carrito marcar_como_\\w+ aggiungi_al_carrello adicionar_ao_carrinho
  in_winkelwagen do_koszyka sepete_ekle (?:добавить_)?в_корзину 加入购物车 标记为已读 カートに(?:入れる|追加) 既読にする`);
/** These scripts join a verb to its object. What is deleted, or how to delete, is no command. */
const JOINED_VERB = anyOf(
  "删除 刪除 移除 清空 禁用 停用 启用 取消订阅 退订 削除 消去 無効化 有効化 退会 삭제 제거 비활성화",
);
const JOINED = `(?!.*(?:已|如何|怎|方法|済|방법|된))(?:${JOINED_VERB}.{0,4}|.{1,8}${JOINED_VERB}(?:する|하기)?)`;

const COMMAND = whole(
  [
    `(?:(?:do|yes|bulk|mass|force|permanently|ajax|admin) ?)?${VERB}${OBJECT}`,
    `${VERB_OR_NOUN} ?(?:${FILLER} ?)?${THING}`,
    `${THING}s? ?${VERB}`,
    PHRASE,
    FOREIGN_VERB,
    FOREIGN_PHRASE,
    JOINED,
  ].join("|"),
);
const FOREIGN_COMMAND = whole(`${FOREIGN_VERB}(?: \\S+){1,2}|(?:\\S+ ){1,2}${FOREIGN_VERB}`);
const HAS_VERB = whole(`(?:\\S+ ){0,2}(?:${VERB}|${FOREIGN_VERB})(?: \\S+){0,2}|(?:delete|remove|toggle)[a-z]+`);
const MAY_BE_COMMAND = whole(`${VERB_OR_NOUN}(?: ${FILLER})?|${THING} ?${VERB_OR_NOUN}`);
const STARTS_WITH_VERB = whole(`(?:${VERB}|${VERB_OR_NOUN}|${AGREED_VERB})(?: \\S+){0,2}`);
const IS_MOSTLY_NOUN = whole(MOSTLY_NOUN);
/** Upkeep. A list in another order holds nothing new, so little is lost where sorting only shows one. */
const UPKEEP = anyOf(`
  re(?:index|load|fresh|pair|scan|order|sort|calc(?:ulate)?|populate|count|queue|set) optimi[sz]e prune clean(?:up)? vacuum
  migrate merge convert expire invalidate sort(?:_?(?:asc|desc))? move_?(?:up|down)`);
const LEADS_WITH_VERB = whole(
  `(?!${MOSTLY_NOUN}\\b)(?:${VERB}|${VERB_OR_NOUN}|${UPKEEP})(?: \\S+)*(?<! (?:form|list|log|history|view|status|report|info|page))`,
);
const ENDS_WITH_VERB = whole(`(?:\\S+ )+(?:${VERB}|${UPKEEP})`);
const HAS_ANY_VERB = new RegExp(`(?:^| )(?:${VERB}|${VERB_OR_NOUN}|${FORM_VERB})(?: |$)`);

/** A verb alone or with an everyday object: "Delete this post", but not "Remove stains from wool". */
export const isCommand = (words: string): boolean => COMMAND.test(words);
/** The same for a link's text, where the objects of other languages are not known. */
export const saysCommand = (words: string): boolean => isCommand(words) || FOREIGN_COMMAND.test(words);
/** A verb with any short object, such as `delete_widget`. */
export const hasVerb = (words: string): boolean => HAS_VERB.test(words) && !words.includes(" del ");
/** For the name of a routine, whose object may be anything: `clear_poller_cache`, `item_movedown`. */
export const namesRoutine = (words: string): boolean => LEADS_WITH_VERB.test(words) || ENDS_WITH_VERB.test(words);
export const deletesSomething = (words: string): boolean => /^(?:delete|remove|destroy)(?: \S+){1,2}$/.test(words);
export const mayBeCommand = (words: string): boolean => MAY_BE_COMMAND.test(words);
export const startsWithVerb = (words: string): boolean => STARTS_WITH_VERB.test(words);
export const isMostlyNoun = (words: string): boolean => IS_MOSTLY_NOUN.test(words);
export const hasAnyVerb = (words: string): boolean => HAS_ANY_VERB.test(words);
