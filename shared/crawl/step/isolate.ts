export { DEATHS_TO_SPLIT } from "./guards.ts";
