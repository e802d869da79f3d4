import type { Fence } from '@thornbill/database';
import type { HeldMessage, HeldMessageTable, LaneContents } from '@thornbill/entities';
import { toError, type Uuid } from '@thornbill/model';
import { nextReceiveTimeUs } from '@thornbill/runtime';

export interface LaneOwner {
  /** How many of a lane's messages may be out at once, just now. */
  widthOf(lane: string): number;
  release(held: HeldMessage): void;
  /** Nothing more can be written, most likely because the partition has a newer owner. */
  fail(error: Error): void;
}

export interface HeldChange {
  /** A released message that is finished with. */
  readonly remove?: HeldMessage | undefined;
  readonly add: readonly HeldMessage[];
  readonly done: () => void;
}

interface Lane {
  /** Released, and not yet removed. */
  readonly out: Set<Uuid>;
  /** No read before then can find anything. */
  nextAt: number;
}

const CHANGES_PER_WRITE = 1000;
const LANES_PER_READ = 200;
const LONGEST_SLEEP_MS = 60_000;

/**
 * One partition's held messages, in lanes. A single loop writes and then reads, so a read never
 * misses a message that was held before it. With nothing held it costs nothing.
 */
export class HeldLanes {
  private readonly lanes = new Map<string, Lane>();
  private readonly changes: HeldChange[] = [];
  private timer: NodeJS.Timeout | undefined;
  private state: 'idle' | 'working' | 'closed' = 'idle';

  constructor(
    private readonly table: Pick<HeldMessageTable, 'change' | 'read'>,
    private readonly fence: Fence,
    storedLanes: readonly string[],
    private readonly owner: LaneOwner,
  ) {
    for (const lane of storedLanes) this.laneOf(lane).nextAt = 0;
  }

  get isEmpty(): boolean {
    return this.lanes.size === 0;
  }

  /** Whether the lane may hold a message, or is about to. */
  has(lane: string): boolean {
    return this.lanes.has(lane);
  }

  /** `done` is called once the change is durable. */
  change(change: HeldChange): void {
    for (const { lane } of change.add) this.laneOf(lane);
    this.changes.push(change);
    this.wake();
  }

  wake(): void {
    if (this.state !== 'idle' || (this.isEmpty && this.changes.length === 0)) return;
    this.state = 'working';
    clearTimeout(this.timer);
    setImmediate(() => {
      this.work().catch((error: unknown) => {
        if (this.state !== 'closed') this.owner.fail(toError(error));
      });
    });
  }

  close(): void {
    this.state = 'closed';
    clearTimeout(this.timer);
  }

  private async work(): Promise<void> {
    while (this.state === 'working') {
      if (this.changes.length > 0) await this.write(this.changes.splice(0, CHANGES_PER_WRITE));
      const open = this.openLanes();
      const due = open.filter(({ nextAt }) => nextAt <= Date.now()).slice(0, LANES_PER_READ);
      if (due.length > 0) await this.read(due);
      else if (this.changes.length === 0)
        this.sleepUntil(open.reduce((first, { nextAt }) => Math.min(first, nextAt), Infinity));
    }
  }

  private sleepUntil(time: number): void {
    if (this.state === 'closed') return;
    this.state = 'idle';
    if (time < Infinity)
      this.timer = setTimeout(() => this.wake(), Math.min(time - Date.now(), LONGEST_SLEEP_MS));
  }

  private openLanes(): { lane: string; limit: number; nextAt: number }[] {
    return [...this.lanes]
      .map(([lane, { out, nextAt }]) => ({
        lane,
        nextAt,
        limit: this.owner.widthOf(lane) - out.size,
      }))
      .filter(({ limit }) => limit > 0);
  }

  private async write(changes: readonly HeldChange[]): Promise<void> {
    const removed = changes.flatMap(({ remove }) => remove ?? []);
    const added = changes.flatMap(({ add }) => add);
    await this.table.change(
      this.fence,
      removed.map(({ id }) => id),
      added,
    );
    for (const { lane, id } of removed) {
      this.laneOf(lane).out.delete(id);
      this.laneOf(lane).nextAt = 0;
    }
    for (const { lane, dueAt } of added)
      this.laneOf(lane).nextAt = Math.min(this.laneOf(lane).nextAt, dueAt);
    for (const { done } of changes) done();
  }

  private async read(requests: readonly { lane: string; limit: number }[]): Promise<void> {
    const taken = requests.flatMap(({ lane }) => [...this.laneOf(lane).out]);
    const found = await this.table.read(this.fence, requests, taken, nextReceiveTimeUs());
    const filling = new Set(this.changes.flatMap(({ add }) => add.map(({ lane }) => lane)));
    for (const { lane: name, limit } of requests) {
      const lane = this.laneOf(name);
      const contents = found.get(name);
      lane.nextAt = contents ? this.releaseDue(lane, contents, limit) : Infinity;
      if (!contents && lane.out.size === 0 && !filling.has(name)) this.lanes.delete(name);
    }
  }

  /** Gives the time of the lane's next read. */
  private releaseDue(
    lane: Lane,
    { messages, nextAt = Infinity }: LaneContents,
    limit: number,
  ): number {
    for (const held of messages) {
      if (held.dueAt > Date.now() || this.state === 'closed') return held.dueAt;
      lane.out.add(held.id);
      this.owner.release(held);
    }
    return messages.length === limit ? 0 : nextAt;
  }

  private laneOf(name: string): Lane {
    const lane = this.lanes.get(name) ?? { out: new Set<Uuid>(), nextAt: Infinity };
    this.lanes.set(name, lane);
    return lane;
  }
}
