/** An item's place in a wheel. Deleting the item from it cancels its call. */
export type WheelSlot<Item> = Pick<Set<Item>, 'delete'>;

const FINE_MS = 50;
const COARSE_MS = 4000;
/** A longer timer would fire at once. */
const LONGEST_MS = 2 ** 30;

/**
 * Deadlines of very many items on few timers. A near one is met within 50 ms. A distant one may be
 * called some seconds early, and a very distant one days early: `due` looks how long is left, and adds it again.
 */
export class TimerWheel<Item> {
  private readonly slots = new Map<number, Set<Item>>();

  constructor(private readonly due: (item: Item) => void) {}

  add(item: Item, inMs: number): WheelSlot<Item> {
    const now = performance.now();
    const at =
      inMs > 2 * COARSE_MS
        ? Math.floor((now + Math.min(inMs, LONGEST_MS)) / COARSE_MS) * COARSE_MS
        : Math.ceil((now + inMs) / FINE_MS) * FINE_MS;
    return (this.slots.get(at) ?? this.open(at, at - now)).add(item);
  }

  private open(at: number, inMs: number): Set<Item> {
    const slot = new Set<Item>();
    this.slots.set(at, slot);
    setTimeout(() => {
      this.slots.delete(at);
      for (const item of slot) this.due(item);
      slot.clear();
    }, Math.ceil(inMs)).unref();
    return slot;
  }
}
