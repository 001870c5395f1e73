/** Typed events. A listener that throws is reported, and disturbs neither the emitter nor other listeners. */

export type Emit<Events> = (...event: { [Name in keyof Events]: [Name, Events[Name]] }[keyof Events]) => void;

export class Emitter<Events> {
  readonly #listeners: { [Name in keyof Events]?: Set<(event: Events[Name]) => void> } = {};

  on<Name extends keyof Events>(name: Name, listener: (event: Events[Name]) => void): () => void {
    const listeners = (this.#listeners[name] ??= new Set());
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  readonly emit = <Name extends keyof Events>(name: Name, event: Events[Name]): void => {
    for (const listener of [...(this.#listeners[name] ?? [])]) {
      try {
        listener(event);
      } catch (error) {
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  };
}
