import { getHeapStatistics } from 'node:v8';
import { ScriptLimitError } from './script.js';

const SAMPLE_EVERY_MS = 10;
const MAX_CPU_MS = 500;
const MAX_HEAP_GROWTH_BYTES = 160 * 1024 * 1024;

/**
 * Ends one synchronous piece of a tenant's work that takes too much time or memory. It counts CPU
 * time, so that a process that was paused or throttled blames nobody. Short work only reads the clock.
 */
export class MainThreadGuard {
  private sampledAt: number | undefined;
  private start:
    { readonly at: number; readonly cpu: NodeJS.CpuUsage; readonly heapBytes: number } | undefined;

  constructor(private readonly subject: string) {}

  /** Call it between small steps. Throws a `ScriptLimitError`. */
  check(): void {
    const now = performance.now();
    if (now - (this.sampledAt ??= now) < SAMPLE_EVERY_MS) return;
    this.sampledAt = now;
    const heapBytes = getHeapStatistics().used_heap_size;
    this.start ??= { at: now, cpu: process.cpuUsage(), heapBytes };
    const { user, system } = process.cpuUsage(this.start.cpu);
    // The CPU time is that of all threads together.
    const cpuMs = Math.min((user + system) / 1000, now - this.start.at);
    if (cpuMs > MAX_CPU_MS || heapBytes - this.start.heapBytes > MAX_HEAP_GROWTH_BYTES)
      throw new ScriptLimitError(`${this.subject} needs too much time or memory`);
  }
}
