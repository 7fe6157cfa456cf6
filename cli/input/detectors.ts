// Large, and needed only for a file that is not UTF-8.
export { default as iconv } from "iconv-lite";
export { detect } from "jschardet";
