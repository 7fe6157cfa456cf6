// The file that each thread runs. Both builds put it beside their other bundles.
export { doRound as default } from "./jobs.ts";
