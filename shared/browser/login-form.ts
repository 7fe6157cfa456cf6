// Which form logs in, and by which button. Logins with and without the browser both decide here.

export interface Button {
  /** What a login's values may call it. */
  name?: string;
  value?: string;
  /** Its text, or else what stands for its picture. */
  label: string;
  /** Its name, value, id and own action, which are mostly English in any language. */
  hints: string;
  /** A submit button, and not one that only a script gives a meaning. */
  submits: boolean;
  /** Any other element with a text. `pointer` if it looks as if it could be clicked. */
  bare?: "text" | "pointer";
}

export interface Candidate {
  /** How many fields a person would fill in. */
  fields: number;
  buttons: Button[];
}

const MAX_LABEL = 200;
const LOG_IN = [
  "(?:log|sign)[-_ ]?(?:me )?(?:in|on)(?![a-z])|authenticate|anmeld(?:en|ung)|einloggen|inloggen|aanmelden|logga in|logg inn",
  "log ind|kirjaudu(?: sisään)?|zaloguj(?: się)?|p[řr]ihl[áa]si[tť](?: s[ea])?|bejelentkezés|belépés|autentificare|prijava",
  "(?:se |me )?connecter|connexion|s.identifier|inicia[r]? sesi[óo]n|iniciar sessão|acceder|ingresar|entrar|entra|accedi",
  "giriş(?: yap)?|oturum aç|войти|вход|увійти|σύνδεση|masuk|đăng nhập|เข้าสู่ระบบ|लॉग ?इन|התחבר(?:ות)?|(?:تسجيل )?(?:ال)?دخول|ورود",
  "登 ?[录入錄陆]|ログイン|サインイン|로그인",
].join("|");
const REGISTER = [
  "\\bjoin\\b(?! (?:the |your )?(?:meeting|call|conference|webinar|room|session|class|game))",
  "regist(?!ered)|sign[-_ ]?up|create|new (?:account|user)|subscribe(?!r)|erstellen|neues konto|inscri|créer|crear|criar|cadastr",
  "iscriv|rejestr|załóż|rekister|skapa|opret|aanmaken|regiszt|kay[ıi]t|kaydol|üye ol|регистр|реєстр|εγγραφ|daftar|đăng ký",
  "สมัคร|הרשמה|إنشاء|注册|註冊|登録|新規|가입",
].join("|");
/** A lost password, and giving up. */
const GIVE_UP = [
  "forg[oe]t|lost|reset|recover|remind|resend|(?<!ex)change|trouble|help|can.?t |[?？؟]|vergessen|zurück|oubli|perdu|réinit|olvid",
  "recuper|restablec|esquec|dimentic|vergeten|glömt|glemt|unohd|unoht|zapomn|pamiętam|zabud|elfelejt|uitat|unuttum|забы",
  "забу|восстанов|сброс|ξεχ|ξέχ|lupa|quên|ลืม|שכחת|نسيت|فراموش|忘|找回|重置|再設定|찾기|잊",
  "cancel|\\bclear\\b|\\bclose\\b|\\bback\\b|delete|abbrechen|annul|retour|volver|voltar|avbryt|peruuta|anuluj|zruš|mégse|iptal|отмен",
  "назад|скасув|ακύρ|batal|hủy|إلغاء|取消|キャンセル|戻る|취소",
].join("|");
/** Showing what was typed, and other ways in. */
const OTHER = [
  "show|hide|reveal|toggle|visib|\\beye|anzeigen|afficher|mostra|tonen|\\bvisa\\b|näytä|pokaż|zobraz|göster|показ|显示|顯示|表示|표시|보기",
  "google|facebook|apple|microsoft|github|gitlab|twitter|linkedin|discord|amazon|okta|wechat|微信|kakao|카카오|naver|yandex|яндекс",
  "\\bsso\\b|single sign|saml|oauth|openid|oidc|social|passkey|webauthn|security key|magic|\\blink\\b|\\bcode\\b|guest|demo",
  "(?:in|on|continue) (?:with|via|using) (?!(?:your )?(?:e-?mail|password|user))",
].join("|");
const IS_LOG_IN = new RegExp(`^\\P{L}*(?:${LOG_IN})\\P{L}*$`, "iu");
const HAS_LOG_IN = new RegExp(LOG_IN, "i");
const HAS_REGISTER = new RegExp(REGISTER, "i");
const IS_NEVER_PRESSED = new RegExp(`${REGISTER}|${GIVE_UP}`, "i");
/** "Show" and "Show password" are no way in, but "Show my orders" may be. */
const MAY_SHOW_PASSWORD = /^\S*$|pass|wort|contraseña|senha|wachtwoord|lösenord|hasło|парол/i;
const HAS_OTHER = new RegExp(OTHER, "i");
const GOES_ON = /^(?:submit|continue|next|enter|go|ok|send|weiter|valider|continu[ae]r|enviar|далее)(?![a-z])/i;

/** Whether these are the words of a link or a button that logs in, and no more. */
export const saysLogIn = (label: string): boolean => label.length < MAX_LABEL && IS_LOG_IN.test(label);

/** From the button that is never pressed to the one that always is. */
const FIT = { other: 0, doubtful: 1, blank: 2, unknown: 3, hinted: 4, worded: 5, plain: 6, named: 7 };

/** `isSole` is set for the only submit button of a form that asks for nothing but the values. */
function fitOf(button: Button, values: Record<string, string>, isSole: boolean): number {
  const { name = "", value, submits } = button;
  if (Object.hasOwn(values, name)) return FIT.named + Number(values[name] === value);
  const [label = "", hints = ""] = [button.label, button.hints].map((text) =>
    text.replace(/\s+/g, " ").trim().slice(0, MAX_LABEL),
  );
  const mayBeOther = !isSole || MAY_SHOW_PASSWORD.test(label);
  const isOther = (text: string): boolean => IS_NEVER_PRESSED.test(text) || (mayBeOther && HAS_OTHER.test(text));
  const hintsOther = isOther(hints.replace(/_|(?<=[a-z])(?=[A-Z])/g, " "));
  if (button.bare) {
    const mayLogIn = button.bare === "pointer" && !isOther(label) && (HAS_LOG_IN.test(label) || GOES_ON.test(label));
    return saysLogIn(label) || mayLogIn ? FIT.hinted : FIT.other;
  }
  if (saysLogIn(label) && !hintsOther) return FIT.plain;
  // "Sign in with Google" is another way in, but "Log in or register" and "Log in to the help desk" may be the only one.
  if (isOther(label) || hintsOther) return submits && HAS_LOG_IN.test(label) ? FIT.doubtful : FIT.other;
  if (HAS_LOG_IN.test(label) || GOES_ON.test(label)) return FIT.worded;
  if (HAS_LOG_IN.test(hints) || /submit/i.test(hints)) return FIT.hinted;
  return label || submits ? FIT.unknown - Number(!label) : FIT.other;
}

interface Choice<Form> {
  form: Form;
  /** Its place among the form's buttons. Unset if the form is to be sent without one. */
  button?: number;
  fit: number;
}

function choiceIn<Form extends Candidate>(form: Form, values: Record<string, string>): Choice<Form> | [] {
  const hasOneWay =
    form.fields <= Object.keys(values).length && form.buttons.filter(({ submits }) => submits).length === 1;
  const all = form.buttons.map((button, at) => ({
    ...button,
    at,
    fit: fitOf(button, values, hasOneWay && button.submits),
  }));
  const canSubmit = all.some(({ submits, fit }) => submits && fit >= FIT.blank);
  const rank = ({ submits, bare }: Button): number => (submits ? 2 : Number(bare !== "text"));
  const ranked = all.filter(({ bare }) => !(bare && canSubmit)).sort((a, b) => b.fit - a.fit || rank(b) - rank(a));
  const [best, next] = ranked;
  if (!best || best.fit === FIT.other)
    return form.buttons.some(({ submits, label }) => submits && HAS_REGISTER.test(label))
      ? []
      : { form, fit: FIT.blank };
  // Of submit buttons, Enter would press the first. Of others that tell nothing, none is known to be harmless.
  const isGuess = best.fit <= FIT.unknown && next?.fit === best.fit && !best.submits;
  return { form, button: isGuess ? undefined : best.at, fit: best.fit };
}

/** Of the forms that have the login's fields. One to sign up has the same and often more, and is never taken if its button says so. */
export function chooseLogin<Form extends Candidate>(
  forms: Form[],
  values: Record<string, string>,
): Choice<Form> | undefined {
  return forms
    .flatMap((form) => choiceIn(form, values))
    .sort((a, b) => a.form.fields - b.form.fields || b.fit - a.fit)[0];
}
