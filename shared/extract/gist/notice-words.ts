// How sites say that they cannot show a page just now.

const either = (...lines: string[]): string => `(?:${lines.join("|")})`;

/** Only a site says these, wherever they stand. */
const OF_A_SITE = either(
  "(?:down|offline|unavailable) (?:for|due to) (?:\\w+ ){0,2}maintenance|(?:is|are) in maintenance mode",
  "(?:\\bwe|site|page|section|area|shop|store|catalog(?:ue)?|service|system|server)(?:.re|.s| is| are| has)? (?:currently |temporarily |now )?" +
    either(
      "(?:under|undergoing|in|closed for|doing|performing|carrying out) (?:\\w+ ){0,2}maintenance",
      "unavailable|not available (?:right now|at the moment)|too busy|overloaded|being (?:updated|upgraded)",
      "(?:having|experiencing) (?:\\w+ ){0,2}(?:difficult|problem|issue|trouble)\\w*|encountered an? (?:\\w+ )?error",
    ),
  "(?:site|page|section|shop|store|service) is (?:currently |temporarily )(?:down|offline|closed)|we.{1,4}ll be (?:right back|back (?:soon|shortly))",
  "error establishing a database connection|(?:could not|couldn.t|cannot|can.t|unable to|failed to) connect to (?:the |local )?(?:database|mysql|db|server)",
  "database connection (?:error|failed)|there has been a critical error|sqlstate\\[|(?:fatal|parse) error ?: .{1,300} on line \\d",
  "(?:an? (?:\\w+ )?error (?:has )?occurred|something went wrong|went wrong on our).{0,80}try again|application error: an? ",
  "wegen wartung|wartungsarbeiten durch|(?:seite|shop|dienst|bereich) (?:ist|wird) (?:\\w+ )?(?:gewartet|nicht (?:verfügbar|erreichbar))",
  "(?:site|page|service|boutique|section) (?:est )?(?:\\w+ )?(?:en (?:cours de )?maintenance|indisponible)",
  "(?:sitio|página|servicio|tienda|sección|estamos) (?:web )?(?:est[áa] |se encuentra )?en mantenimiento|(?:site|página|loja|estamos) (?:está )?em manutenção",
  "(?:sito|pagina|servizio) (?:è )?(?:\\w+ )?in manutenzione|(?:site|pagina|winkel) is (?:\\w+ )?in onderhoud|(?:ведутся|проводятся|идут) технические работы",
  "(?:сайт|сервис|раздел) временно недоступен|(?:系统|系統|网站|網站)(?:正在)?(?:维护|維護|升级)|(?:ただいま|只今|現在).{0,12}メンテナンス中|(?:서비스|시스템|서버) ?점검 ?중",
);

/** A product, a lift or an article may say these too, so they count only as a whole headline. */
const HEADLINE = either(
  "(?:under(?:going)?|closed for|scheduled|planned|site|website|system|server) (?:\\w+ )?maintenance(?: in progress)?|maintenance (?:in progress|break)",
  "(?:temporarily|currently) (?:unavailable|offline|down)|(?:be )?(?:right back|back (?:soon|shortly|in a (?:\\w+ ){0,2}\\w+))|site offline",
  "(?:(?:http )?(?:error )?50[0234] )?(?:service (?:temporarily )?unavailable|(?:internal )?server error|bad gateway|gateway time-?out)|(?:http |error )+50[0234]",
  "something (?:has )?(?:went|gone) wrong|an? (?:\\w+ )?error (?:has )?occurred|(?:database|application|temporary|unexpected) error|technical (?:difficulties|problems)",
  "too many (?:requests|connections)|rate limit exceeded|(?:please )?try again later",
  "wartungsarbeiten|(?:wir sind )?(?:bald|gleich) (?:wieder da|zurück)|vorübergehend nicht (?:verfügbar|erreichbar)|(?:es ist )?ein fehler (?:ist )?aufgetreten",
  "en maintenance|maintenance en cours|temporairement indisponible|une erreur (?:est survenue|s.est produite)|en mantenimiento|volvemos (?:pronto|enseguida)",
  "servicio no disponible|(?:se ha producido|ha ocurrido) un error|em manutenção|voltamos (?:já|em breve)|ocorreu um erro|in manutenzione|manutenzione in corso",
  "si è verificato un errore|in onderhoud|tijdelijk niet (?:beschikbaar|bereikbaar)|er is (?:iets misgegaan|een fout opgetreden)|underhåll pågår|något gick fel",
  "przerwa techniczna|prace (?:techniczne|konserwacyjne)|wystąpił błąd|probíhá údržba|huoltokatko|karbantartás alatt|(?:site )?bakımda|bir hata oluştu",
  "технические работы|технічні роботи|произошла ошибка|что-то пошло не так|υπό συντήρηση|sedang dalam (?:perbaikan|pemeliharaan)|đang bảo trì",
  "(?:الموقع )?(?:تحت|قيد) الصيانة|(?:维护|維護)中|服务器错误|メンテナンス中(?:です)?|エラーが発生しました|점검 ?중(?:입니다)?",
);

/** These also head a chapter of a manual, so they count only beside an apology. */
const TOPIC = either(
  "(?:maintenance|wartungs?)(?: ?mod(?:e|us))?|mantenimiento|manutenção|manutenzione|onderhoud|underhåll|vedlikehold|vedligeholdelse",
  "error|fehler|erreur|errore?|fout|ошибка|unavailable|offline|o+ps|whoops|sorry|50[0234]",
);

/** A post, a thread or a book may be called by one of these, so the rest of the page has to bear it out. */
export const MAY_BE_TITLE =
  /^(?:scheduled|planned|(?:web)?site|system|server) (?:\w+ )?maintenance$|^(?:be )?right back|^wartungsarbeiten|error|fehler|erreur|erro|ошибка|wrong|too many|limit|gateway|technical|^系统|^系統/i;
export const OF_THE_SERVER =
  /\b(?:server|request|administrator|reload|refresh|notified|exception|stack ?trace|ray id)\b/i;
/** Under a heading of its own, a page may speak of a pool or a bus line. A notice speaks of the site. */
export const THE_SITE =
  /\b(?:(?:web)?site|page|section|server|database|sql\w*|on line|(?:web)?seite|bereich|sitio|sito|pagina)\b|(?:down|offline) for|página|сайт|раздел|网站|網站|サイト/i;
export const SAYS_DOWN = new RegExp(OF_A_SITE, "i");
export const IS_HEADLINE = new RegExp(
  `^(?:(?:we|it|this|the|site|page)(?:.re|.s|.ll| is| are| will)? )*${HEADLINE}$`,
  "i",
);
export const IS_TOPIC = new RegExp(`^${TOPIC}$`, "i");
/** A notice in freer words names a cause, and asks the reader to wait. */
export const CAUSE =
  /maintenance|\berror|outage|technical (?:diff|prob|issue|reason|work|fault)|upgrading|(?:an|the|system) upgrade|downtime|(?:high|heavy) (?:load|traffic)|wartung|störung|fehler|technisch|erreur|mantenimiento|manuten|onderhoud|техническ/i;
export const WAIT =
  /(?:try|check|come|be) (?:again|back)|back (?:soon|shortly|online|up|in )|patience|inconvenience|bear with|später|in kürze|geduld|plus tard|bientôt|más tarde|mais tarde|più tardi|later opnieuw|позже/i;

/** These tell what the site has, and will not pass. */
export const IS_FINAL =
  /not (?:be )?found|(?:not|n.t) (?:find|exist)|no longer|no (?:more|results|match|products|items|posts|events)|nothing (?:here|yet)|^resolved|been (?:completed|resolved)|will be down|\bI\b.{0,200}\?|\b40[0-4]\b|sold out|of stock|permission|nicht (?:gefunden|mehr)|introuvable|no encontr/i;
export const APOLOGY = new RegExp(
  either(
    "sorry|apolog|patience|inconvenience|try again|(?:check|come|be) back|back (?:soon|shortly|online)|working on (?:it|the)|went wrong",
    "später|entschuldig|verständnis|wieder (?:da|für)|plus tard|désolé|bientôt|más tarde|disculp|desculp|mais tarde|più tardi|riprova|probeer|senare|senere|позже|извин",
  ),
  "i",
);
