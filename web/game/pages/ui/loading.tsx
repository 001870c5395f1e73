/** Shows what the API holds: one thing, or a list a page at a time. */

import type { Api, Schemas } from "@hexshard/sdk";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { explainError } from "../../explain.ts";
import { usePages } from "../context.ts";
import { Problem } from "./parts.tsx";

interface LoadProps<Data> {
  from(api: Api): Promise<Data>;
  /** It loads again when one of these changes, and shows the last answer meanwhile. */
  inputs?: unknown[];
  children(data: Data): ComponentChildren;
}

export function Load<Data>({ from, inputs = [], children }: LoadProps<Data>) {
  const { api, revision } = usePages();
  const [{ data, error }, setState] = useState<{ data?: Data; error?: string }>({});
  const [tries, setTries] = useState(0);
  useEffect(() => {
    let isCurrent = true;
    from(api).then(
      (data) => isCurrent && setState({ data }),
      (cause) => isCurrent && setState((last) => ({ ...last, error: explainError(cause) })),
    );
    return () => void (isCurrent = false);
  }, [revision, tries, ...inputs]);
  return (
    <>
      {error && (
        <Problem>
          {error}{" "}
          <button type="button" class="link" onClick={() => setTries(tries + 1)}>
            Try again
          </button>
        </Problem>
      )}
      {data === undefined ? !error && <p class="faint">Loading…</p> : children(data)}
    </>
  );
}

interface ListProps<Reply, Item> {
  from(api: Api, page: number): Promise<Reply>;
  items(reply: Reply): Item[];
  /** A change goes back to the first page. */
  inputs?: unknown[];
  empty: string;
  /** Returns a row with a `key`. */
  children(item: Item): ComponentChildren;
}

type Paged = { pagination: Schemas["Pagination"] };

export function List<Reply extends Paged, Item>(props: ListProps<Reply, Item>) {
  const { from, items, empty, children } = props;
  const inputs = JSON.stringify(props.inputs);
  const [turned, setTurned] = useState({ inputs, page: 1 });
  const page = turned.inputs === inputs ? turned.page : 1;
  return (
    <Load from={(api) => from(api, page)} inputs={[inputs, page]}>
      {(reply) => (
        <>
          {items(reply).length === 0 ? (
            <p class="faint">{page > 1 ? "No more." : empty}</p>
          ) : (
            <ul class="rows">{items(reply).map(children)}</ul>
          )}
          <Pager
            page={page}
            pages={reply.pagination.pages}
            onTurn={(to) => setTurned({ inputs, page: to })}
          />
        </>
      )}
    </Load>
  );
}

export function Pager({ page, pages, onTurn }: { page: number; pages: number; onTurn(page: number): void }) {
  if (page === 1 && pages <= 1) return null;
  const turn = (label: string, to: number) => (
    <button
      type="button"
      class="plain"
      disabled={to < 1 || to > Math.max(pages, page - 1)}
      onClick={() => onTurn(to)}
    >
      {label}
    </button>
  );
  return (
    <nav class="pager" aria-label="Pages of the list">
      {turn("Previous", page - 1)}
      <span class="faint">
        {page} of {Math.max(pages, page)}
      </span>
      {turn("Next", page + 1)}
    </nav>
  );
}
