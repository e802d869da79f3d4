import { Fifo } from '@thornbill/runtime';

interface Line<Item> {
  running: number;
  readonly waiting: Fifo<Item>;
  isAdmitting: boolean;
}

/** Lets a few items of each key run at once. The others wait, in order. */
export class Gate<Item> {
  private readonly lines = new Map<string, Line<Item>>();

  constructor(
    private readonly width: () => number,
    private readonly run: (item: Item) => void,
  ) {}

  enter(key: string, item: Item): void {
    let line = this.lines.get(key);
    if (line === undefined)
      this.lines.set(key, (line = { running: 0, waiting: new Fifo(), isAdmitting: false }));
    line.waiting.push(item);
    this.admit(key, line);
  }

  leave(key: string): void {
    const line = this.lines.get(key);
    if (line === undefined) return;
    line.running--;
    this.admit(key, line);
  }

  /** Takes out those that wait under a key. */
  evict(key: string): Item[] {
    const { waiting } = this.lines.get(key) ?? {};
    return Array.from({ length: waiting?.length ?? 0 }, () => waiting?.shift() as Item);
  }

  /** A loop, not recursion: an item may leave before its `run` has returned. */
  private admit(key: string, line: Line<Item>): void {
    if (line.isAdmitting) return;
    line.isAdmitting = true;
    while (line.waiting.length > 0 && line.running < this.width()) {
      line.running++;
      this.run(line.waiting.shift() as Item);
    }
    line.isAdmitting = false;
    if (line.running === 0) this.lines.delete(key);
  }
}
