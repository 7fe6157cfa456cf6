import { restartCommand } from "./resume.ts";

export const command = restartCommand("retry").description(
  "ask again for what failed in a finished crawl, and follow its links",
);
