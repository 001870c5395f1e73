/** A search field that reports when the typing pauses. */

import { useEffect, useLayoutEffect, useRef } from "preact/hooks";

const TYPING_PAUSE_MS = 200;

interface SearchProps {
  label: string;
  placeholder: string;
  search?: string;
  onSearch(search: string): void;
}

export function SearchBox({ label, placeholder, search = "", onSearch }: SearchProps) {
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef(0);
  useLayoutEffect(() => () => clearTimeout(timer.current), []);
  // Follows the address, but never over what is being typed.
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = search;
  }, [search]);

  function onInput() {
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => onSearch(input.current?.value.trim() ?? ""), TYPING_PAUSE_MS);
  }

  return <input ref={input} type="search" aria-label={label} placeholder={placeholder} onInput={onInput} />;
}
