import type { Fence } from '@thornbill/database';
import { toError, type Uuid } from '@thornbill/model';
import { Signal } from '@thornbill/runtime';
import { bytesOf, type HeldMessage, isTimerLane, withOwnId } from './held-message.js';
import {
  type Backlog,
  type HeldMessageTable,
  type LaneContents,
  MAX_CLOCK_SKEW_MS,
  type StoredLane,
} from './held-message-table.js';
import { MemoryBudget } from './memory-budget.js';

export interface LaneOwner {
  /** How many of a lane's messages may be out at once, just now. */
  widthOf(lane: string): number;
  /** Whether a lane's messages are expected to run long. They get memory of their own. */
  isSlow(lane: string): boolean;
  /** Whether a lane's messages go out one by one, each after the removal of the last. */
  isSequential(lane: string): boolean;
  release(held: HeldMessage): void;
  /** The lanes must be opened anew, most likely because the partition has a newer owner. */
  fail(error: Error): void;
}

export interface HeldChange {
  readonly add?: readonly HeldMessage[] | undefined;
  /** Added as if they had been released: they are running, and only a new owner reads them. */
  readonly addRunning?: readonly HeldMessage[];
  /** Messages that were out, and are finished with. */
  readonly remove?: readonly HeldMessage[];
  readonly done?: (() => void) | undefined;
}

export interface LaneBacklog extends Backlog {
  readonly lane: string;
  readonly tenantId: Uuid;
}

interface Lane extends Backlog {
  /** Released and not yet removed, each with the function that frees its memory. */
  readonly out: Map<Uuid, () => void>;
  /** No read before then can find anything. */
  nextAt: number;
  /** Of the last message that was added or read. */
  tenantId?: Uuid;
}

const CHANGES_PER_WRITE = 1000;
const BYTES_PER_WRITE = 4 * 1024 * 1024;
const LANES_PER_READ = 200;
const LONGEST_SLEEP_MS = 30_000;
/** After a burst of so many turns, the loop takes one in each interval. */
const BURST_TURNS = 10;
const TURN_INTERVAL_MS = 100;

/**
 * One partition's held messages, in lanes. A single loop writes and then reads, so a read never
 * misses a message that was held before it. With nothing held it costs nothing.
 */
export class HeldLanes {
  private readonly lanes = new Map<string, Lane>();
  private readonly changes: HeldChange[] = [];
  /** Those that others have written, to be noted between two reads. */
  private readonly arrivals: HeldMessage[] = [];
  private readonly memory = { quick: new MemoryBudget(), slow: new MemoryBudget() };
  private readonly rested = new Signal();
  private timer: NodeJS.Timeout | undefined;
  private state: 'idle' | 'working' | 'closed' = 'idle';
  private releases = true;
  private lastNow = Date.now();
  private nextTurnAt = -Infinity;

  constructor(
    private readonly table: Pick<HeldMessageTable, 'change' | 'read' | 'dueIn'>,
    private readonly fence: Fence,
    storedLanes: readonly StoredLane[],
    private readonly owner: LaneOwner,
  ) {
    for (const { lane, count, bytes } of storedLanes)
      Object.assign(this.laneOf(lane), { count, bytes, nextAt: 0 });
  }

  get isEmpty(): boolean {
    return this.lanes.size === 0;
  }

  /** Whether the lane may hold a message, or is about to. */
  has(lane: string): boolean {
    return this.lanes.has(lane);
  }

  hasRoomForRunning(tenantId: Uuid): boolean {
    return this.memory.slow.hasRoom(tenantId);
  }

  /** `done` is called once the change is durable. */
  change(change: HeldChange): void {
    // A row that is out is about to go, so it cannot stand for another: its own dead letter's replay, say.
    const add = change.add?.map((held) =>
      this.laneOf(held.lane).out.has(held.id) ? withOwnId(held) : held,
    );
    for (const { lane, id, message } of change.addRunning ?? [])
      this.laneOf(lane).out.set(id, this.memory.slow.take(message));
    this.changes.push({ ...change, add });
    this.wake();
  }

  /** Somebody else has put these in the table. */
  noteAdded(added: readonly HeldMessage[]): void {
    this.arrivals.push(...added);
    this.wake();
  }

  wake(): void {
    if (this.state !== 'idle' || (this.isEmpty && !this.hasNews)) return;
    this.state = 'working';
    clearTimeout(this.timer);
    setImmediate(() => {
      this.work().catch((error: unknown) => {
        const wasOpen = this.state !== 'closed';
        this.close();
        if (wasOpen) this.owner.fail(toError(error));
      });
    });
  }

  /** What is due in each lane. Timers are counted no further than `limit`. */
  async backlog(limit: number): Promise<LaneBacklog[]> {
    const backlogs: LaneBacklog[] = [];
    if (this.state === 'closed') return backlogs;
    for (const [lane, { tenantId, count, bytes, nextAt }] of [...this.lanes]) {
      if (tenantId === undefined) continue;
      if (!isTimerLane(lane)) backlogs.push({ lane, tenantId, count, bytes });
      else if (nextAt <= Date.now())
        backlogs.push({ lane, tenantId, ...(await this.table.dueIn(this.fence, lane, limit)) });
    }
    return backlogs;
  }

  stopReleasing(): void {
    this.releases = false;
  }

  /** Resolves once every change so far is durable, or nothing more can be written. */
  whenWritten(): Promise<void> {
    return this.rested.until(() => this.state !== 'working');
  }

  close(): void {
    this.state = 'closed';
    clearTimeout(this.timer);
    this.rested.emit();
  }

  private get hasNews(): boolean {
    return this.changes.length > 0 || this.arrivals.length > 0;
  }

  private async work(): Promise<void> {
    while (this.state === 'working') {
      await this.gather();
      if (this.changes.length > 0) await this.write(this.nextChanges());
      for (const held of this.arrivals.splice(0)) this.count(held);
      const now = Date.now();
      if (now < this.lastNow - MAX_CLOCK_SKEW_MS) throw new Error('The clock was set back');
      this.lastNow = now;
      const open = this.openLanes();
      const due = open.filter(({ nextAt }) => nextAt <= now).slice(0, LANES_PER_READ);
      if (due.length > 0) await this.read(due);
      else if (!this.hasNews)
        this.sleepUntil(open.reduce((first, { nextAt }) => Math.min(first, nextAt), Infinity));
    }
  }

  /** A transaction and a read for every few messages would take the database from other tenants. */
  private async gather(): Promise<void> {
    const isUrgent =
      !this.releases ||
      this.changes.length >= CHANGES_PER_WRITE ||
      [...this.lanes.keys()].some((lane) => this.owner.isSequential(lane));
    if (isUrgent) return;
    const now = performance.now();
    this.nextTurnAt =
      Math.max(this.nextTurnAt, now - BURST_TURNS * TURN_INTERVAL_MS) + TURN_INTERVAL_MS;
    if (this.nextTurnAt > now)
      await new Promise((resolve) => setTimeout(resolve, this.nextTurnAt - now));
  }

  private sleepUntil(time: number): void {
    if (this.state === 'closed') return;
    this.state = 'idle';
    if (time < Infinity)
      this.timer = setTimeout(() => this.wake(), Math.min(time - Date.now(), LONGEST_SLEEP_MS));
    this.rested.emit();
  }

  private openLanes(): { lane: string; limit: number; nextAt: number }[] {
    if (!this.releases) return [];
    return [...this.lanes]
      .filter(([name, { tenantId }]) => this.memoryOf(name).hasRoom(tenantId))
      .map(([lane, { out, nextAt }]) => ({
        lane,
        nextAt,
        limit: this.owner.widthOf(lane) - out.size,
      }))
      .filter(({ limit }) => limit > 0);
  }

  private nextChanges(): HeldChange[] {
    let [count, bytes] = [0, 0];
    for (const change of this.changes) {
      for (const { message } of addedBy(change)) bytes += bytesOf(message);
      if (++count === CHANGES_PER_WRITE || bytes >= BYTES_PER_WRITE) break;
    }
    return this.changes.splice(0, count);
  }

  private async write(changes: readonly HeldChange[]): Promise<void> {
    const added = changes.flatMap(addedBy);
    const removed = changes.flatMap(({ remove = [] }) => remove);
    await this.table.change(this.fence, added, removed);
    for (const held of added) this.count(held);
    for (const { lane: name, id, message } of removed) {
      const lane = this.laneOf(name);
      lane.out.get(id)?.();
      lane.out.delete(id);
      lane.count--;
      lane.bytes -= bytesOf(message);
      lane.nextAt = 0;
    }
    for (const { done } of changes) done?.();
  }

  private count({ lane: name, dueAt, message }: HeldMessage): void {
    const lane = this.laneOf(name);
    lane.count++;
    lane.bytes += bytesOf(message);
    lane.nextAt = Math.min(lane.nextAt, dueAt);
    lane.tenantId = message.tenantId;
  }

  private async read(requests: readonly { lane: string; limit: number }[]): Promise<void> {
    const taken = requests.flatMap(({ lane }) => [...this.laneOf(lane).out.keys()]);
    const found = await this.table.read(this.fence, requests, taken);
    const filling = new Set(this.changes.flatMap(addedBy).map(({ lane }) => lane));
    for (const { lane: name, limit } of requests) {
      const lane = this.laneOf(name);
      const contents = found.get(name);
      lane.nextAt = contents ? this.release(name, lane, contents, limit) : Infinity;
      // To the back, so that the lanes take turns while memory is short.
      this.lanes.delete(name);
      if (contents || lane.out.size > 0 || filling.has(name)) this.lanes.set(name, lane);
    }
  }

  /** Gives the time of the lane's next read. */
  private release(
    name: string,
    lane: Lane,
    { messages, nextAt = Infinity }: LaneContents,
    limit: number,
  ): number {
    const memory = this.memoryOf(name);
    for (const held of messages) {
      const { tenantId } = held.message;
      lane.tenantId = tenantId;
      if (this.state === 'closed' || !this.releases || !memory.hasRoom(tenantId)) return 0;
      lane.out.set(held.id, memory.take(held.message));
      this.owner.release(held);
    }
    return messages.length === limit ? 0 : nextAt;
  }

  private memoryOf(lane: string): MemoryBudget {
    return this.owner.isSlow(lane) ? this.memory.slow : this.memory.quick;
  }

  private laneOf(name: string): Lane {
    const lane = this.lanes.get(name) ?? { out: new Map(), nextAt: Infinity, count: 0, bytes: 0 };
    this.lanes.set(name, lane);
    return lane;
  }
}

function addedBy({ add = [], addRunning = [] }: HeldChange): HeldMessage[] {
  return [...add, ...addRunning];
}
