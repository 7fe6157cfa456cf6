# An API that trades a key for a token. Run it with API_KEY set in the environment.
seeds:
  - url: https://api.example/orders
    next: $.next
    items: { each: "$.orders[*]", fields: { id: $.id, total: $.total } }
login:
  url: https://api.example/token
  json: { key: "${API_KEY}" }
  token: $.access_token
