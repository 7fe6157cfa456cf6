// Small sites for the dashboard's tests.

const page = (title, body) => `<!doctype html><title>${title}</title><link rel=stylesheet href=/shop.css>${body}`;

export const LAMPS = {
  storm: ["Storm lamp", "48.50"],
  desk: ["Desk lamp", "31.00"],
  reading: ["Reading lamp", "22.90"],
};

/** A list of lamps, and a page for each. */
export function shop(lamps = LAMPS) {
  const all = Object.entries(lamps);
  const card = ([key, [name, price]]) =>
    `<li class=card><h2><a href=/lamps/${key}>${name}</a></h2><span class=price>$${price}</span></li>`;
  const detail = ([key, [name, price]]) => [
    `/lamps/${key}`,
    page(
      name,
      `<main><h1>${name}</h1><p class=cost>$${price}</p><h2 id=care>Care</h2><p>Trim the ${key} wick each week.`,
    ),
  ];
  return {
    "/": page("Lamps", `<h1>Our lamps</h1><ul>${all.map(card).join("")}</ul>`),
    "/shop.css": { type: "text/css", body: '@import "/colours.css"; body { font-family: sans-serif }' },
    "/colours.css": { type: "text/css", body: ".price, .cost { color: rgb(0, 100, 0) }" },
    ...Object.fromEntries(all.map(detail)),
  };
}

export const LAMP_RULE = { each: ".card", key: "name", fields: { name: "h2", price: ".price" } };

/** Its form takes ann with the password hunter2. */
export const members = () => ({
  "/": ({ headers }) =>
    headers.cookie?.includes("session=open")
      ? "<title>Inside</title><h1>Hello, Ann</h1><a href=/logout>Log out</a>"
      : { status: 302, headers: { location: "/login" } },
  "/login": ({ body }) =>
    String(body).includes("who=ann") && String(body).includes("word=hunter2")
      ? { status: 302, headers: { location: "/", "set-cookie": "session=open" } }
      : "<title>Log in</title><form method=post><input name=who><input type=password name=word><button>Log in</button></form>",
});
