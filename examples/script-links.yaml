# A site whose links are in its scripts, as in onclick="location.href='/part/7'".
seeds: [https://parts.example/]
extract:
  - match: "**/part/*"
    fields: { name: h1 }
hooks: script-links.ts
