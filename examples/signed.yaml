# An API that wants each request signed. Run it with SIGNING_KEY set in the environment.
seeds:
  - url: https://api.example/stock?page={page}
    for: { page: { from: 1, to: 100, until: empty } }
    headers: { X-Signing-Key: "${SIGNING_KEY}" }
    items: { each: "$[*]", fields: { sku: $.sku, left: $.left } }
hooks: signed.ts
