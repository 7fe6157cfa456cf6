export const OPTIONS = {
  idField: "url",
  fields: ["title", "markdown"],
  storeFields: ["url"],
  searchOptions: { boost: { title: 2 } },
};
