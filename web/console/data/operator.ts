/** The signed-in operator's line to control, which every page reaches through a context. */

import { type Api, HexshardError } from "@hexshard/sdk";
import { createContext } from "preact";
import { useContext } from "preact/hooks";

/** Control's address. The console lies one folder below it, under whatever prefix. */
export const ROOT = new URL("..", location.href);

export interface Operator {
  readonly api: Api;
  /** Counts the operator's actions, so that what is on screen reloads after each. */
  readonly revision: number;
  /** Says on screen that an action has been done. */
  done(message: string): void;
  /** Says on screen what an action whose dialog has closed has come to. It stays until dismissed or replaced. */
  warn(message: string): void;
  /** Gives a failed call's cause in words, and signs out if the key has stopped working. */
  failed(error: unknown): string;
}

export const OperatorContext = createContext<Operator | undefined>(undefined);

export function useOperator(): Operator {
  const operator = useContext(OperatorContext);
  if (!operator) throw new Error("a page was drawn before signing in");
  return operator;
}

export function isKeyRefusal(error: unknown): boolean {
  return error instanceof HexshardError && (error.code === "unauthorized" || error.code === "forbidden");
}

export function causeOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
