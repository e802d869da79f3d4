import { Fifo } from '@thornbill/runtime';

/** Small batches are counted together up to this size, so that a long backlog costs little memory. */
const RUN_BYTES = 64 * 1024;

/** The bytes of a partition's uncommitted messages. Within a run, all count as the same size. */
export class BacklogBytes {
  total = 0;
  private readonly runs = new Fifo<{ count: number; bytes: number }>();
  private last: { count: number; bytes: number } | undefined;

  add(count: number, bytes: number): void {
    if (count === 0) return;
    if (this.last === undefined || this.last.count === 0 || this.last.bytes + bytes > RUN_BYTES)
      this.runs.push((this.last = { count: 0, bytes: 0 }));
    this.last.count += count;
    this.last.bytes += bytes;
    this.total += bytes;
  }

  removeOldest(count: number): void {
    for (let left = count, run = this.runs.peek(); run && left > 0; run = this.runs.peek()) {
      const taken = Math.min(left, run.count);
      const bytes = Math.round(run.bytes * (taken / run.count));
      left -= taken;
      run.count -= taken;
      run.bytes -= bytes;
      this.total -= bytes;
      if (run.count === 0) this.runs.shift();
    }
  }
}
