import type { VNode } from "preact";
import { useRef } from "preact/hooks";

/** The box for URLs or a spec, with a number beside each line. */
export function Editor({ text = "", rows }: { text?: string; rows: number }): VNode {
  const gutter = useRef<HTMLPreElement>(null);
  const numbers = text.split("\n").map((_, at) => at + 1);
  return (
    <div class="editor">
      <div aria-hidden="true">
        <pre ref={gutter}>{numbers.join("\n")}</pre>
      </div>
      <textarea
        id="text"
        name="text"
        value={text}
        rows={rows}
        wrap="off"
        required
        autocomplete="off"
        spellcheck={false}
        placeholder="https://example.com/docs/"
        onScroll={({ currentTarget }) => gutter.current?.style.setProperty("top", `${-currentTarget.scrollTop}px`)}
      />
    </div>
  );
}
