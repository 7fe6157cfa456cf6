// The words with which a page says that its content is yet to come.

const WORDS =
  "loading|fetching|please wait|one moment|chargement|cargando|carregando|caricamento|wird geladen|lädt|laden|" +
  "laddar|ładowanie|yükleniyor|загрузка|加载中|正在加载|載入中|読み込み中|로딩 중";

/** A whole text: the word alone, or a few that begin with it and trail off. */
export const LOADING = new RegExp(String.raw`^\s*(?:${WORDS})(?:[^.…]{0,40}(?:\.{2,3}|…)|[.!])?\s*$`, "i");

/** Of such a text, that it can mean nothing else. */
export const TRAILS_OFF = /\.\.|…/;
