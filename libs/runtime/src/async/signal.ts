/** One typed event. */
export class Signal<Event = void> {
  private readonly listeners = new Set<(event: Event) => void>();

  /** Returns the function that stops listening. */
  on(listener: (event: Event) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  emit(event: Event): void {
    if (this.listeners.size === 0) return;
    for (const listener of [...this.listeners]) listener(event);
  }

  /** Resolves once the condition holds, testing it now and after each event. */
  until(condition: () => boolean): Promise<void> {
    if (condition()) return Promise.resolve();
    return new Promise((resolve) => {
      const stop = this.on(() => {
        if (!condition()) return;
        stop();
        resolve();
      });
    });
  }
}
