// An `import` would read every export of the module, for which Node 24 loads its own copy of undici.
export const STATUS_TEXTS = process.getBuiltinModule("node:http").STATUS_CODES;
