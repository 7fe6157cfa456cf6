import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { download } from "./client.ts";
import { address } from "./format.ts";
import { useAction, useSigned } from "./hooks.ts";

export const Badge = ({ kind, text = kind }: { kind: string; text?: string }): VNode => (
  <span class={`badge ${kind}`}>{text}</span>
);

export const withCode = (text: string): ComponentChildren =>
  text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part));

export const Alert = ({
  text,
  kind = "",
  children,
}: {
  text?: string;
  kind?: string;
  children?: ComponentChildren;
}): VNode | null =>
  text ? (
    <span class={`alert ${kind}`} role="alert">
      <span>{withCode(text)}</span>
      {children}
    </span>
  ) : null;

interface ButtonProps {
  action(): Promise<unknown>;
  class?: string;
  label?: string;
  children: ComponentChildren;
}

/** It shows what came of its action, if there is something to say. */
export function Button({ action, class: style, label, children }: ButtonProps): VNode {
  const { busy, error, notice, run } = useAction();
  return (
    <>
      <button
        type="button"
        class={style}
        aria-label={label}
        aria-disabled={busy}
        aria-busy={busy}
        onClick={() => run(action)}
      >
        {children}
      </button>
      <Alert text={error ?? notice} kind={error ? "" : "notice"} />
    </>
  );
}

interface FormProps {
  class: string;
  onSubmit(): void;
  onInput(field: HTMLInputElement): void;
  children: ComponentChildren;
}

/** Without `autocomplete`, the browser would keep what is typed with the history's entry. */
export const Form = ({ onSubmit, onInput, ...rest }: FormProps): VNode => (
  <form
    {...rest}
    autocomplete="off"
    onInput={({ target }) => onInput(target as HTMLInputElement)}
    onSubmit={(event) => {
      event.preventDefault();
      onSubmit();
    }}
  />
);

interface DialogProps {
  title: string;
  badge?: VNode;
  onClose(): void;
  children: ComponentChildren;
}

export function Dialog({ title, badge, onClose, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing gives the keyboard's focus back, and removing does not.
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} onClose={onClose} aria-label={title}>
      <header>
        <h2>{title}</h2>
        {badge}
        <button type="button" onClick={() => dialog.current?.close()}>
          Close
        </button>
      </header>
      {children}
    </dialog>
  );
}

/** A link to the site itself, where the URL is one that a browser may open. */
export const Outside = ({ url }: { url: string }): VNode =>
  /^https?:/.test(url) && URL.canParse(url) ? (
    <a href={url} target="_blank" rel="noreferrer">
      {address(url)}
    </a>
  ) : (
    <span>{address(url)}</span>
  );

export const Download = ({ path, label, children }: { path: string; label?: string; children: string }): VNode => (
  <Button class="link" label={label} action={() => download(path)}>
    {children}
  </Button>
);

export const Preview = ({ path }: { path: string }): VNode => <img src={useSigned(path)} alt="" loading="lazy" />;

/** Its content is loaded only once it is opened. */
export function Fold({ title, children }: { title: string; children: VNode }): VNode {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{title}</summary>
      {open && children}
    </details>
  );
}
