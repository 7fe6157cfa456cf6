// The client alone: undici's index also loads fetch, WebSocket, caches and mocks.
declare module "undici/lib/dispatcher/client.js" {
  export { Client as default } from "undici";
}
