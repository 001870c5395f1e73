/** The address after the `#`, as in `#/players?search=ada`. It holds the page and all that is chosen on it. */

import { useEffect, useState } from "preact/hooks";

type Choices = Record<string, string | number | undefined>;

export interface Route {
  readonly page: string;
  readonly query: Readonly<Record<string, string | undefined>>;
}

function currentRoute(): Route {
  const [page, ...query] = location.hash.slice("#/".length).split("?");
  return { page, query: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = () => setRoute(currentRoute());
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}

export function linkTo(page: string, choices: Choices = {}): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(choices)) {
    if (value !== undefined && value !== "") query.set(name, String(value));
  }
  return query.size > 0 ? `#/${page}?${query}` : `#/${page}`;
}

/** Changes some choices on this page, without adding to the browser's history. */
export function choose(choices: Choices): void {
  const { page, query } = currentRoute();
  location.replace(linkTo(page, { ...query, ...choices }));
}

/** The chosen page of a list, counted from 1. */
export function listPage({ query }: Route): number {
  const page = Number(query.page);
  return Number.isSafeInteger(page) && page > 0 ? page : 1;
}
