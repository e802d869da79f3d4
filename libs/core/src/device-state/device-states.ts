import { Injectable } from '@nestjs/common';
import { DeviceTasks } from '@thornbill/entities';
import type { ActivityReport, StateReport } from '@thornbill/messages';
import { toError, type Uuid } from '@thornbill/model';
import { ServiceBus, Topics } from '@thornbill/queue';
import {
  afterAll,
  BatchLoader,
  type Done,
  GroupCommit,
  Jobs,
  Lifecycle,
  type Log,
  Logger,
  Mutex,
  Settings,
  throttledWarning,
  TimerWheel,
  whenDone,
} from '@thornbill/runtime';
import type { CorePartition } from '../core-queue/core-partition.js';
import {
  CLOCK_MARGIN_MS,
  DeviceState,
  type StateChange,
  type StoredDevice,
} from './device-state.js';
import { Uptime } from './uptime.js';
import { DevicePartitions } from './device-partitions.js';
import { StateStore } from './state-store.js';

const FLUSH_PERIOD_MS = 1000;
/** A small fleet has its activity written at once. In a large one, devices take turns. */
const ACTIVITY_WRITES_PER_FLUSH = 200;
/** A report of a slow fleet makes thousands of writes. All at once, they would outlive the young heap. */
const ACTIVITY_WRITES_AT_ONCE = 1000;
/** For a report to arrive, once its transport has sent it. */
const REPORT_TRAVEL_MS = 250;
const CATCH_UP_MS = 2000;
const ORPHAN_PERIOD_MS = 15_000;
const ACTIVITY: StateChange = { keys: ['lastActivityTime'] };

const ignore = (): void => undefined;

interface Located {
  readonly deviceId: Uuid;
  readonly partition: CorePartition;
}

type Step = (state: DeviceState, now: number) => (StateChange | undefined)[];

/** The state of every device in this process's partitions, with a deadline for each that can turn inactive. */
@Injectable()
export class DeviceStates {
  private readonly partitions = new Map<string, CorePartition>();
  private readonly states = new Map<Uuid, DeviceState>();
  /** Steps that wait, in order, for their device to be read. */
  private readonly waiting = new Map<Uuid, (() => void)[]>();
  private readonly unsaved = new Set<DeviceState>();
  /** Past their deadline, in a time that may yet turn out to be an outage. */
  private readonly overdue = new Set<DeviceState>();
  private readonly leaving = new Set<Promise<unknown>>();
  private readonly stored = new BatchLoader<Uuid, StoredDevice | undefined>({
    maxWeight: 1000,
    load: (ids) => this.store.read(ids),
  });
  private readonly activityWrites = new GroupCommit<DeviceState>({
    maxWeight: ACTIVITY_WRITES_AT_ONCE,
    write: (states) => this.saveActivity(states),
  });
  private readonly deadlines = new TimerWheel<DeviceState>((state) => this.watch(state));
  private readonly scans = new Mutex();
  private readonly renames = new Mutex();
  private readonly warn: Log;

  constructor(
    private readonly store: StateStore,
    private readonly placement: DevicePartitions,
    private readonly uptime: Uptime,
    private readonly topics: Topics,
    private readonly settings: Settings,
    bus: ServiceBus,
    tasks: DeviceTasks,
    lifecycle: Lifecycle,
    jobs: Jobs,
    logger: Logger,
  ) {
    this.warn = throttledWarning(logger);
    bus.on('entityChanged', ({ entityId: { entityType, id }, deleted }) => {
      if (entityType === 'DEVICE' && deleted) this.forget(id);
      else if (entityType === 'DEVICE') this.reload(id);
      else if (entityType === 'DEVICE_PROFILE')
        this.inTurn(this.renames, () => this.renameType(id));
      else if (entityType === 'TENANT' && deleted)
        for (const { device } of this.states.values())
          if (device.tenantId === id) this.forget(device.id);
    });
    tasks.timeoutChanges.listen(({ entityId }) =>
      whenDone((done) => this.reload(entityId.id, done)),
    );
    uptime.advanced.on(() => {
      for (const state of [...this.overdue]) this.watch(state);
    });
    jobs.add({
      name: 'device activity',
      periodMs: FLUSH_PERIOD_MS,
      scope: 'process',
      run: () => this.flush(),
    });
    jobs.add({
      name: 'lost connections',
      periodMs: ORPHAN_PERIOD_MS,
      scope: 'process',
      run: () => this.disconnectOrphans(),
    });
    lifecycle.add('membership', { stop: () => this.whenSaved() });
  }

  adopt(partition: CorePartition): void {
    partition.catchingUpUntil = performance.now() + CATCH_UP_MS;
    this.partitions.set(partition.name, partition);
    this.inTurn(this.scans, () => this.scan(partition));
  }

  release(partition: CorePartition): void {
    this.partitions.delete(partition.name);
    const own = [...this.states.values()].filter((state) => state.partition === partition);
    void this.saveActivity(own);
    for (const { device } of own) this.forget(device.id);
  }

  connected(located: Located, at: number, isRepeat: boolean, done: () => void): void {
    this.apply(
      located,
      (state, now) => [
        state.connect(plausible(at, now), isRepeat),
        state.hear(plausible(at, now), now),
      ],
      done,
    );
  }

  disconnected(located: Located, at: number, done: () => void): void {
    this.apply(located, (state, now) => [state.disconnect(plausible(at, now))], done);
  }

  heard(partition: CorePartition, { deviceIds, times }: ActivityReport, done: () => void): void {
    const now = Date.now();
    if ((times[0] ?? now) < now - this.graceMs - CATCH_UP_MS)
      partition.catchingUpUntil = performance.now() + CATCH_UP_MS;
    const applied = afterAll(deviceIds.length, done);
    for (const [index, deviceId] of deviceIds.entries())
      this.apply(
        { deviceId, partition },
        (state) => [state.hear(plausible(times[index] ?? 0, now), now)],
        applied,
      );
  }

  reported(located: Located, tenantId: Uuid, report: StateReport, done: () => void): void {
    this.apply(
      located,
      (state, now) =>
        state.device.tenantId === tenantId
          ? [
              state.accept(
                { kind: report.kind, event: report.event, at: plausible(report.at, now) },
                now,
              ),
            ]
          : [],
      done,
    );
  }

  /** Reads the device's name and timeout again, if it is in one of our partitions. */
  reload(deviceId: Uuid, done = ignore): void {
    const partition = this.partitions.get(this.topics.core(deviceId).name);
    if (partition === undefined) done();
    else this.afterReading({ deviceId, partition }, done);
  }

  /** Resolves once nothing more will be written for the devices that are gone. */
  async whenSaved(): Promise<void> {
    await Promise.all(this.leaving);
  }

  private forget(deviceId: Uuid): void {
    const state = this.states.get(deviceId);
    if (state === undefined) return;
    state.slot?.delete(state);
    this.unsaved.delete(state);
    this.overdue.delete(state);
    this.states.delete(deviceId);
    const saving = this.store.pendingSaves(state);
    if (saving === undefined) return;
    this.leaving.add(saving);
    void saving.then(() => this.leaving.delete(saving));
  }

  /** Activity up to the deadline may still be on its way for this long. */
  private get graceMs(): number {
    return this.settings.TB_TRANSPORT_SESSIONS_REPORT_TIMEOUT + REPORT_TRAVEL_MS;
  }

  private apply({ deviceId, partition }: Located, step: Step, done: () => void): void {
    const run = (): void => {
      const state = this.states.get(deviceId);
      const now = Date.now();
      if (state === undefined) done();
      else this.commit(state, [state.rewind(now), ...step(state, now)], done);
    };
    const waiting = this.waiting.get(deviceId);
    if (waiting !== undefined) waiting.push(run);
    else if (this.states.has(deviceId)) run();
    else this.afterReading({ deviceId, partition }, run);
  }

  /** Later steps for the device wait behind it. */
  private afterReading(located: Located, first: () => void): void {
    const steps = [first];
    this.waiting.set(located.deviceId, steps);
    const proceed = (): void => {
      if (this.waiting.get(located.deviceId) === steps) this.waiting.delete(located.deviceId);
      for (const step of steps) step();
    };
    void this.read(located)
      .catch((error: unknown) => this.warnIfFailed(toError(error)))
      .then(proceed);
  }

  private commit(state: DeviceState, outcomes: ReturnType<Step>, done = ignore): void {
    const changes = outcomes.filter((change) => change !== undefined);
    const unsavedMs = state.lastActivityTime - state.savedActivityTime;
    const isDue = unsavedMs >= state.maxUnsavedMs;
    if (unsavedMs > 0 && !isDue) this.unsaved.add(state);
    if (state.slot === undefined) this.watch(state);
    if (changes.length > 0)
      void this.store.save(state, isDue ? [...changes, ACTIVITY] : changes).then(done);
    else if (isDue) this.activityWrites.add(state, done);
    else done();
  }

  /** Of those that are still ours, and have been heard since their last save. */
  private async saveActivity(states: readonly DeviceState[]): Promise<void> {
    const unsaved = states.filter(
      (state) =>
        state.lastActivityTime > state.savedActivityTime &&
        this.states.get(state.device.id) === state,
    );
    await Promise.all(unsaved.map((state) => this.store.save(state, [ACTIVITY])));
  }

  /** Activity does not touch the wheel. When that calls, this looks whether the deadline has moved. */
  private watch(state: DeviceState): void {
    state.slot?.delete(state);
    state.slot = undefined;
    this.overdue.delete(state);
    const now = Date.now();
    const rewound = state.rewind(now);
    if (rewound) void this.store.save(state, [rewound]);
    const dueAt = state.dueAt(this.uptime.outages);
    if (dueAt === undefined) return;
    const catchUpMs = state.partition.catchingUpUntil - performance.now();
    const leftMs = Math.max(dueAt + this.graceMs - now, catchUpMs);
    if (leftMs > 0) state.slot = this.deadlines.add(state, leftMs);
    else if (this.uptime.until < dueAt) this.overdue.add(state);
    else void this.store.save(state, [state.expire(now)]);
  }

  private async read({ deviceId, partition }: Located): Promise<void> {
    const stored = await this.stored.load(deviceId);
    if (stored === undefined) this.forget(deviceId);
    else if (partition.isOpen) this.take(stored, partition);
  }

  private take(stored: StoredDevice, partition: CorePartition): void {
    const defaultMs = this.settings.DEFAULT_INACTIVITY_TIMEOUT * 1000;
    const known = this.states.get(stored.id);
    const state = known ?? new DeviceState(stored, partition, defaultMs);
    this.states.set(stored.id, state);
    state.describe(stored, defaultMs);
    const isUnwritten = known === undefined && stored.attributes?.active === undefined;
    this.commit(state, [
      isUnwritten ? { keys: ['active'], isInitial: true } : undefined,
      state.rewind(Date.now()),
      state.hear(0, Date.now()),
    ]);
    this.watch(state);
  }

  private async scan(partition: CorePartition): Promise<void> {
    if (!partition.isOpen) return;
    for await (const ids of this.placement.idsIn(partition.index)) {
      const unknown = ids.filter((id) => !this.states.has(id));
      await Promise.all(unknown.map((deviceId) => this.read({ deviceId, partition })));
      if (this.partitions.get(partition.name) !== partition) return;
    }
  }

  /** A device's type is its profile's name. */
  private async renameType(profileId: Uuid): Promise<void> {
    const type = await this.store.profileName(profileId);
    if (type === undefined) return;
    for (const state of this.states.values())
      if (state.device.profileId === profileId && state.device.type !== type)
        state.device = { ...state.device, type };
  }

  private inTurn(turns: Mutex, work: () => Promise<void>): void {
    turns.run(work).catch((error: unknown) => this.warnIfFailed(toError(error)));
  }

  private flush(): Promise<void> {
    const next: DeviceState[] = [];
    for (const state of this.unsaved) {
      if (next.length === ACTIVITY_WRITES_PER_FLUSH) break;
      this.unsaved.delete(state);
      if (state.lastActivityTime > state.savedActivityTime) next.push(state);
    }
    return this.saveActivity(next);
  }

  /** Connections that ended while their partition had no owner, in a process that could not say so. */
  private disconnectOrphans(): void {
    for (const state of this.states.values())
      if (state.isConnected && !state.hasConnection && !state.partition.isNew)
        this.commit(state, [state.rewind(Date.now()), state.disconnect(Date.now())]);
  }

  private readonly warnIfFailed: Done = (err) => {
    if (err !== undefined) this.warn({ err }, 'The state of devices could not be read');
  };
}

/** A report that was queued before the clock was set back counts as made now. */
function plausible(at: number, now: number): number {
  return at > now + CLOCK_MARGIN_MS ? now : at;
}
