// What a login needs inside a page: its forms, and its web storage.

// In a block, so that its names are its own.
export const LOGIN = `{
  const BUTTONS = "button, input:is([type=submit], [type=image], [type=button]), [role=button]";
  const SCRIPTED_LINKS = "a:is(:not([href]), [href=''], [href='#'], [href='#!'], [href^='javascript:'])";
  const MAX_BARE = 50;
  const nameOf = (element) => element.name || element.id;
  const submits = (button) => /^(submit|image)$/.test(button.type);
  const isShown = (element) => element.getClientRects().length > 0;
  /** The frame that the form was sent from. */
  let sentFrom;

  /** Also in the frames of the page's own origin. */
  function everywhere(selector) {
    const frames = all("iframe, frame");
    for (const frame of frames) frames.push(...(frame.contentDocument?.querySelectorAll("iframe, frame") ?? []));
    const framed = frames.flatMap((frame) => [...(frame.contentDocument?.querySelectorAll(selector) ?? [])]);
    return [...new Set([...all(selector), ...framed])];
  }

  /** A script can make a button of any element. */
  const mayBeButton = (element) =>
    [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim()) &&
    !element.closest(BUTTONS + ", a, label, select, textarea") &&
    isShown(element);

  /** Each form with all these names, with the inputs of each. A document's inputs in no form count as one. */
  function formsWith(names) {
    const inputs = everywhere("input, select, textarea").filter((input) => !input.matches(BUTTONS));
    const shown = everywhere(BUTTONS + ", " + SCRIPTED_LINKS).filter(isShown);
    const groupOf = (element) => element.form ?? element.closest("form") ?? element.ownerDocument;
    return [...new Set(inputs.map(groupOf))].flatMap((group) => {
      const form = group.nodeType === Node.DOCUMENT_NODE ? null : group;
      const own = inputs.filter((input) => groupOf(input) === group);
      const named = own.filter((input) => names.includes(nameOf(input)));
      const last = named.findLast(isUsable);
      if (!last) return [];
      // What comes before the fields, and does not submit, is a tab or a menu.
      const follows = (button) => last.compareDocumentPosition(button) & Node.DOCUMENT_POSITION_FOLLOWING;
      const mine = shown.filter((button) => groupOf(button) === group);
      const buttons = [...mine.filter(follows), ...mine.filter((button) => form && submits(button) && !follows(button))];
      if (!names.every((name) => [...named, ...buttons].some((element) => nameOf(element) === name))) return [];
      // One that a script serves may also lie just after its form.
      const isNear = (element) => [group, last.ownerDocument].includes(groupOf(element)) && follows(element);
      const bare = everywhere("body *")
        .filter((element) => isNear(element) && !buttons.includes(element))
        .filter((element) => shown.includes(element) || mayBeButton(element))
        .slice(0, MAX_BARE);
      const fields = own.filter((input) => input.type !== "hidden").length;
      return [{ form, named, last, buttons: [...buttons, ...bare], bare, fields }];
    });
  }

  const looksClickable = (element) =>
    element.closest(BUTTONS + ", [onclick], [tabindex], [class*=btn], [class*=button]") ||
    getComputedStyle(element).cursor === "pointer";

  /** For \`chooseLogin\`, whose choice comes back as places in these lists. */
  const candidates = (names) => formsWith(names).map(({ form, fields, buttons, bare }) => ({
    fields,
    buttons: buttons.map((button) => {
      const [isInput, said] = [button.localName === "input", (name) => button.getAttribute(name) ?? ""];
      const text = (isInput ? button.value : button.innerText) ?? "";
      const picture = button.querySelector("[alt]")?.alt || said("alt");
      const isBare = bare.includes(button);
      return {
        name: isBare ? undefined : nameOf(button),
        value: button.value,
        label: (text.trim() || said("aria-label") || picture || said("title")).slice(0, 1000),
        hints: [said("name"), isInput ? "" : said("value"), button.id, said("formaction").split("?")[0]].join(" "),
        submits: form !== null && !isBare && submits(button),
        bare: isBare ? (looksClickable(button) ? "pointer" : "text") : undefined,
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

  function press(button) {
    for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
      button.dispatchEvent(new PointerEvent(type, { bubbles: true, cancelable: true, composed: true }));
  }

  function submit(names, formAt, buttonAt) {
    const { form, last, buttons = [] } = formsWith(names)[formAt] ?? {};
    const view = last?.ownerDocument.defaultView;
    sentFrom = view?.frameElement;
    const button = buttons[buttonAt];
    if (button && !button.disabled) return press(button);
    if (!form) {
      for (const type of ["keydown", "keypress", "keyup"])
        last?.dispatchEvent(new KeyboardEvent(type, { key: "Enter", code: "Enter", keyCode: 13, bubbles: true }));
      return;
    }
    // Sent as it stands, a form that was meant for a script would put the password into the site's logs.
    if (!form.matches("[action], [method]")) view.addEventListener("submit", (event) => event.preventDefault());
    form.requestSubmit(button?.form === form && submits(button) ? button : undefined);
  }

  const shows = (selector) => everywhere(selector).length > 0;
  const answerInFrame = () => sentFrom?.contentDocument?.body?.innerHTML ?? "";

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

  offer({ candidates, fill, submit, shows, answerInFrame, stored, store });
}`;
