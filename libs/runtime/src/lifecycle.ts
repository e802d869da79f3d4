import { Injectable } from '@nestjs/common';
import { Signal } from './async/signal.js';
import { Logger } from './logger.js';

/** Parts start in this order and stop in the reverse, so that each can rely on those before it. */
const PHASES = ['connections', 'services', 'membership', 'consumers', 'listeners'] as const;

export type Phase = (typeof PHASES)[number];

export interface Part {
  /** Absent on a part that is already running when it is added. */
  start?(): unknown;
  stop?(): unknown;
}

@Injectable()
export class Lifecycle {
  /** Fires when the process cannot go on safely. It then exits at once, with an error. */
  readonly failed = new Signal<Error>();
  private readonly parts: { phase: Phase; part: Part; running: boolean }[] = [];
  private state: 'starting' | 'ready' | 'stopping' = 'starting';

  constructor(private readonly logger: Logger) {}

  get isReady(): boolean {
    return this.state === 'ready';
  }

  /** Within a phase, parts start in the order added. */
  add(phase: Phase, part: Part): void {
    this.parts.push({ phase, part, running: part.start === undefined });
  }

  async start(): Promise<void> {
    for (const entry of this.inOrder()) {
      await entry.part.start?.();
      entry.running = true;
    }
    this.state = 'ready';
  }

  async stop(): Promise<void> {
    this.state = 'stopping';
    for (const entry of this.inOrder().reverse()) {
      if (!entry.running) continue;
      entry.running = false;
      try {
        await entry.part.stop?.();
      } catch (err) {
        this.logger.error({ err, phase: entry.phase }, 'A part failed to stop');
      }
    }
  }

  private inOrder(): typeof this.parts {
    return PHASES.flatMap((phase) => this.parts.filter((entry) => entry.phase === phase));
  }
}
