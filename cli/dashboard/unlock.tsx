import type { VNode } from "preact";
import { setToken } from "./common/token.ts";

export const Unlock = (): VNode => (
  <form
    class="card start"
    onSubmit={(event) => {
      event.preventDefault();
      setToken(String(new FormData(event.currentTarget).get("token")));
      location.reload();
    }}
  >
    <h1>This server wants its token</h1>
    <p>
      Open the address that <code>orbweaver serve</code> printed when it last started. If you gave it{" "}
      <code>ORBWEAVER_TOKEN</code>, enter that here.
    </p>
    <label>
      Token <input name="token" type="password" autocomplete="off" required />
    </label>
    <button type="submit" class="primary">
      Open the dashboard
    </button>
  </form>
);
