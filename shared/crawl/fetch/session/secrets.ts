export { spellingsOf } from "../../rules/secrets.ts";
