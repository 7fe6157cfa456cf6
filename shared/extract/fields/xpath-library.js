// The library's own types bring the browser's globals into the whole program, so it is imported through this file.
export { default } from "xpath";
