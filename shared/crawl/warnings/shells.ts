import { counted } from "../../words.ts";
import { SHELLS } from "../stored/model.ts";
import { tallied } from "./check.ts";

export const shells = tallied(SHELLS, (count, example) => ({
  code: "shells",
  message: `${counted(count, "page")} had a script and almost no text, such as ${example}.`,
  remedy: "If the site is built in the browser, crawl it with rendering.",
  fix: { render: "auto" },
}));
