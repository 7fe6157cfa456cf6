import type { VNode } from "preact";
import { useRef } from "preact/hooks";

const MAX_ROWS = 20;

/** The box for URLs or a spec, with a number beside each line. */
export function Editor({ text = "" }: { text?: string }): VNode {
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
        rows={Math.min(MAX_ROWS, numbers.length + 3)}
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
