// What a login needs inside a page: its forms, and its web storage.

export const LOGIN = `
  const nameOf = (element) => element.name || element.id;
  const submits = (button) => /^(submit|image)$/.test(button.type);
  const BUTTONS = "button, input:is([type=submit], [type=image], [type=button]), [role=button]";
  const SCRIPTED_LINKS = "a:is(:not([href]), [href='#'], [href^='javascript:'])";

  /** Each form with all these names, with the inputs of each. Inputs in no form count as one. */
  function formsWith(names) {
    const inputs = all("input, select, textarea").filter((input) => !input.matches(BUTTONS));
    const shown = all(BUTTONS + ", " + SCRIPTED_LINKS).filter((button) => button.getClientRects().length > 0);
    return [...new Set(inputs.map((input) => input.form))].flatMap((form) => {
      const own = inputs.filter((input) => input.form === form);
      const named = own.filter((input) => names.includes(nameOf(input)));
      const last = named.findLast(isUsable);
      if (!last) return [];
      // What comes before the fields, and does not submit, is a tab or a menu.
      const follows = (button) => last.compareDocumentPosition(button) & Node.DOCUMENT_POSITION_FOLLOWING;
      const owner = (button) => button.form ?? button.closest("form");
      const mine = shown.filter((button) => owner(button) === form);
      const buttons = [...mine.filter(follows), ...mine.filter((button) => form && submits(button) && !follows(button))];
      if (!names.every((name) => [...named, ...buttons].some((element) => nameOf(element) === name))) return [];
      return [{ form, named, last, buttons, fields: own.filter((input) => input.type !== "hidden").length }];
    });
  }

  /** For \`chooseLogin\`, whose choice comes back as places in these lists. */
  const candidates = (names) => formsWith(names).map(({ form, fields, buttons }) => ({
    fields,
    buttons: buttons.map((button) => {
      const [isInput, said] = [button.localName === "input", (name) => button.getAttribute(name) ?? ""];
      const text = (isInput ? button.value : button.innerText) ?? "";
      const picture = button.querySelector("[alt]")?.alt || said("alt");
      return {
        name: nameOf(button),
        value: button.value,
        label: text.trim() || said("aria-label") || picture || said("title"),
        hints: [said("name"), isInput ? "" : said("value"), button.id, said("formaction").split("?")[0]].join(" "),
        submits: form !== null && submits(button),
      };
    }),
  }));

  function fill(fields, formAt) {
    const { named = [] } = formsWith(fields.map(([name]) => name))[formAt] ?? {};
    for (const [name, value] of fields) {
      const inputs = named.filter((input) => nameOf(input) === name);
      const input = inputs.find((each) => each.value === value) ?? inputs[0];
      if (!input) continue;
      input.focus();
      if (/^(checkbox|radio)$/.test(input.type)) {
        if (input.checked === /^(false|no|off|0|)$/i.test(value)) input.click();
        continue;
      }
      // React watches the element's own setter, and would take the event for no change.
      Reflect.set(Object.getPrototypeOf(input), "value", value, input);
      for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
    }
  }

  function submit(names, formAt, buttonAt) {
    const { form, last, buttons = [] } = formsWith(names)[formAt] ?? {};
    const button = buttons[buttonAt];
    if (button && !button.disabled) return button.click();
    if (!form) return last?.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", keyCode: 13, bubbles: true }));
    // Sent as it stands, a form that was meant for a script would put the password into the site's logs.
    if (!form.matches("[action], [method]")) addEventListener("submit", (event) => event.preventDefault());
    form.requestSubmit(button && submits(button) ? button : undefined);
  }

  const entriesOf = (store) =>
    Array.from({ length: store.length }, (_, index) => [store.key(index), store.getItem(store.key(index))]);
  const stored = () => ({ local: entriesOf(localStorage), session: entriesOf(sessionStorage) });

  function store({ local, session }) {
    window.name = "";
    for (const [storage, entries] of [[localStorage, local], [sessionStorage, session]]) {
      storage.clear();
      for (const [key, value] of entries) storage.setItem(key, value);
    }
  }

  offer({ candidates, fill, submit, stored, store });
`;
