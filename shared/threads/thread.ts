// The file that each thread runs. Both builds put it beside their other bundles.
export { doJob as default } from "./jobs.ts";
