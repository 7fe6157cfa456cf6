// What a link says when it leads to the next page. Texts are compared in lower case, without Latin accents or arrows.
import { folded } from "../values/calendar.ts";

const any = (list: string): string => `(?:${folded(list).trim().split(" ").join("|").replaceAll("_", " ")})`;

const NEXT = any(`next forward nächste[rs]? naechste weiter vorwärts vor suivante?s? suite prochaine siguientes? sig
  próxim[ao]s? seguintes? avançar avanti successiv[aoie] succ prossim[ao] seguente següent hurrengoa volgende verder nästa
  neste næste næsta seuraava[t]? järgmine nākamā kitas toliau następn[aey] dalej další následující ďalšia ďalej
  nasledujúca következő tovább următo(?:area|rul|r) înainte sljedeć[aei] sledeć[aei] naslednja naprej dalje sonraki ileri
  след следующ(?:ая|ий|ие|ее) далее дальше вперёд вперед наступн(?:а|ий|і) далі следващ(?:а|ата) напред следећа
  επόμεν[ηοα] επομεν[ηοα] הבא הבאה التالي التالية التالى بعدی بعد اگلا अगला अगले आगे পরবর্তী পরের அடுத்து அடுத்த
  ถัดไป ต่อไป หน้าถัดไป หน้าต่อไป tiếp tiếp_theo sau kế_tiếp berikutnya selanjutnya lanjut seterusnya susunod ifuatayo
  შემდეგი հաջորդ növbəti келесі 다음 다음페이지 다음으로 次 次へ 次に つぎへ 次へ進む 次の?(?:ページ|頁)へ? 次の\\d+件へ?(?:を表示)?
  下一?[页頁] [后後]一?[页頁] 下一?[页頁]面`);
const PAGE = any(`page seite página pagina sida side sivu strona strana stránka stranica oldal sayfa страница стр
  сторінка σελίδα עמוד העמוד דף الصفحة صفحه صفحة पृष्ठ पेज পাতা পৃষ্ঠা trang halaman 페이지 puslapis lapa leht results?
  resultados résultats ergebnisse risultati items posts entries articles products beiträge einträge entradas \\d+`);
const LEAD = any("go_to(?:_the)? to_the view show see zur aller_à_la ir_a_la ir_para_a vai_alla naar_de");
const OLDER =
  any(`older ältere plus_anciens précédents antiguas anteriores antigas antigos più_vecchi meno_recenti oudere äldre
  starsze starší старые предыдущие ранее`);
const POSTS =
  any(`posts entries articles stories news beiträge einträge artikel posts entradas artículos postagens mensagens
  articoli post berichten inlägg wpisy posty příspěvky записи сообщения messages`);

/** "Next", "Next page", "Go to the next 20 results". */
export const SAYS_NEXT = new RegExp(`^(?:${LEAD} )?(?:${PAGE} )?${NEXT}(?: ?${PAGE}){0,2}$`, "u");
/** A title may go on, as in "Next page - results 31 to 60". */
export const STARTS_NEXT_PAGE = new RegExp(`^(?:${NEXT} ${PAGE}|${PAGE} ${NEXT}) `, "u");
/** A blog goes on to its older posts. */
export const SAYS_OLDER = new RegExp(
  `^(?:older|${OLDER} ${POSTS}|${POSTS} (?:mas |mais )?${OLDER}|previous (?:posts|entries|articles)|(?:過去|以前|古い)の?(?:投稿|記事)|较早的?文章)$`,
  "u",
);
/** These lead to the next page only where the address bears that out. */
export const SAYS_MORE = new RegExp(
  `(?:^| )${any("more older continued? mehr weitere plus más mais altri meer fler więcej ещё еще")}(?: |$)|もっと|更多|더보기`,
  "u",
);
export const SAYS_OTHER = new RegExp(
  `^(?:${LEAD} )?(?:${PAGE} )?${any(`prev previous back first last end newer zurück vorherige erste letzte ende précédente?
    première dernière dernier fin anterior primer[ao] últim[ao] final precedente indietro vorige laatste poprzednia ostatnia
    назад пред предыдущая последняя конец в_конец 前へ 前のページへ? 最後へ? 上一?[页頁] [末尾][页頁] 이전 마지막`)}(?: ${PAGE})?$`,
  "u",
);

export const SAYS_PERIOD = new RegExp(`^${NEXT} ${any("day week month year tag woche monat jahr")}$`, "u");

export const ARROW = /^(?:[>›»→⇒▶►▸❯〉＞⟩➔➜≫]|>>|->|--?>|››)$/;

export const wordsOf = (text: string): string =>
  folded(text)
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, " ")
    .trim();
