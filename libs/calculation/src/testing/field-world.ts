// One device's fields as a tb-core runs them, over simulated storage and a queue that replays.
import { NO_LIMITS } from '@thornbill/entities';
import { StaleStateError } from '@thornbill/entity-state';
import { deriveId, parseJson, toValues } from '@thornbill/model';
import { AlarmWriter, fieldConfiguration } from '@thornbill/rules';
import { pass } from '@thornbill/runtime/testing/simulation';
import { Scripts } from '@thornbill/scripting';
import { Sight } from '@thornbill/telemetry';
import pg from 'pg';
import { overHistory } from '../backfill/over-history.js';
import { FieldCompiler } from '../field-compiler.js';
import { AlarmOrders } from '../running/alarm-orders.js';
import { FieldRuns } from '../running/field-runs.js';
import { isReadBy } from '../running/field-state.js';
import { ResultWriter } from '../running/result-writer.js';

const tenantId = deriveId('tenant');
const entityId = { entityType: 'DEVICE', id: deriveId('device') };
const terms = { limits: NO_LIMITS, disabledFeatures: [], defaultTtlSeconds: 0 };
const OUTAGE = new Error('The database is away');
const FENCED_OUT = Object.assign(new pg.DatabaseError('Fenced out', 0, 'error'), { code: 'TB001' });
const usage = { of: () => ({}) };
const copy = (json) => json && JSON.parse(JSON.stringify(json));
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const latest = (key, more = {}) => ({ refEntityKey: { key, type: 'TS_LATEST' }, ...more });
export const attribute = (key, more = {}) => ({
  refEntityKey: { key, type: 'ATTRIBUTE' },
  ...more,
});
export const toSeries = (name?) => ({
  type: 'TIME_SERIES',
  name,
  strategy: { type: 'IMMEDIATE', saveTimeSeries: true, saveLatest: true },
});
export const comparing = (argument, predicate, condition = {}, rule = {}) => ({
  condition: {
    type: 'SIMPLE',
    expression: {
      type: 'SIMPLE',
      filters: [{ argument, valueType: 'NUMERIC', predicates: [predicate] }],
    },
    ...condition,
  },
  ...rule,
});
export const number = (operation, staticValue) => ({
  type: 'NUMERIC',
  operation,
  value: { staticValue },
});

export class FieldWorld {
  /** Each change of an alarm, as its message tells it. */
  readonly alarmLog = [];
  readonly errors = [];
  readonly alarms = new Map();
  readonly outages = [];
  stateWrites = 0;
  kills = 0;
  member = { tenantId, entityId, profileId: null, ownerId: tenantId, name: 'Device', label: null };
  private readonly values = new Map();
  private readonly states = new Map();
  private readonly fields = new Map();
  private readonly log = [];
  private committed = 0;
  private process;
  private epoch = 0;
  private lastUs = 0;

  /** Without `random`, every round trip takes a millisecond. */
  constructor(private readonly random?) {
    this.restart();
  }

  async save(name, given) {
    const configuration = fieldConfiguration.parse(given);
    const definition = {
      id: deriveId(name),
      tenantId,
      type: configuration.type,
      name,
      configuration,
    };
    const stored = this.storedValues((work) => this.process.io(work));
    const downtime = {
      between: (start, end) =>
        this.outages.reduce(
          (sum, [from, to]) => sum + Math.max(0, Math.min(to, end) - Math.max(from, start)),
          0,
        ),
    };
    const activeAlarms = { exists: ({ type }) => this.process.io(() => this.alarms.has(type)) };
    const field = await new FieldCompiler(
      new Scripts(undefined, usage),
      stored,
      undefined,
      activeAlarms,
      downtime,
    ).compile(definition);
    this.fields.set(definition.id, field);
    this.append({
      event: { kind: 'edited' },
      fieldId: definition.id,
      receivedUs: this.receiveTime(),
    });
    return field;
  }

  /** Stores the values, and queues their change. */
  send(ts, body, store = 'TIME_SERIES', hints = {}) {
    const [values, receivedUs] = [toValues(parseJson(JSON.stringify(body))), this.receiveTime()];
    if (!hints.isUnstored) this.store(store, { ts, values, receivedUs });
    const kind = store === 'TIME_SERIES' ? 'series' : 'attributes';
    const change = { kind, scope: store, tenantId, entityId, ts, values, receivedUs, ...hints };
    this.append({ event: { kind: 'values', change }, receivedUs });
  }

  deleteReadings(key, startTs, endTs) {
    this.remove([key], { startTs, endTs });
    const receivedUs = this.receiveTime();
    const change = {
      kind: 'seriesDeleted',
      tenantId,
      entityId,
      keys: [key],
      startTs,
      endTs,
      receivedUs,
    };
    this.append({ event: { kind: 'values', change }, receivedUs });
  }

  /** All that is stamped before now was the last one's. */
  changeCustomer() {
    const sight = new Sight(undefined, [{ startTs: -Infinity, endTs: Date.now() }]);
    this.member = { ...this.member, ownerId: deriveId('customer', Date.now()), sight };
    for (const fieldId of this.fields.keys())
      this.append({ event: { kind: 'edited' }, fieldId, receivedUs: this.receiveTime() });
  }

  sliceOfBackfill(field, range) {
    const stored = this.storedValues(async (work) => work());
    return overHistory({ field, member: this.member, terms }, range, stored);
  }

  clearByHand(type) {
    this.alarms.delete(type);
    this.append({
      event: { kind: 'alarm', hasEnded: true },
      fieldId: deriveId(type),
      receivedUs: this.receiveTime(),
    });
  }

  /** By time, the oldest first. */
  points(key, store = 'TIME_SERIES') {
    return [...(this.values.get(store + key)?.values() ?? [])].sort((a, b) => a.ts - b.ts);
  }

  series = (key) => this.points(key).map(({ ts, value }) => [ts, value]);

  /** The next process reads on from the last commit. One that is taken over works on beside it. */
  restart({ isTakeover = false, downMs = 0 } = {}) {
    if (this.process && !isTakeover) this.process.isDead = true;
    this.kills++;
    const fence = { name: 'partition', epoch: ++this.epoch };
    const process = {
      isDead: false,
      next: this.committed,
      done: new Set(),
      upAt: Date.now() + downMs,
      fence,
    };
    const travel = async () => {
      await sleep(this.random?.pick([0, 1, 1, 2, 3, 8, 40]) ?? 1);
      if (process.isDead) await new Promise(() => undefined);
      if (this.random?.chance(0.02)) throw OUTAGE;
    };
    process.io = async (work) => {
      await travel();
      const result = Promise.resolve().then(work);
      await result.catch(() => undefined);
      await travel();
      return result;
    };
    process.runs = this.runsOf(process.io);
    this.process = process;
  }

  /** Lets time pass, with the queue read and the timers sent. */
  async run(ms) {
    for (
      const end = Date.now() + ms;
      Date.now() < end;
      await pass(Math.min(end - Date.now(), Math.max(50, ms / 200)))
    ) {
      if (Date.now() < this.process.upAt) continue;
      for (const [fieldId, state] of this.states) {
        if (!(state.dueAt <= Date.now())) continue;
        state.dueAt = Date.now() + 60_000;
        this.append({ event: { kind: 'timer' }, fieldId, receivedUs: this.receiveTime() });
      }
      this.read(this.process);
    }
  }

  /** Runs until all of the queue is committed. */
  async settle() {
    for (let round = 0; this.committed < this.log.length; round++) {
      if (round === 1000) throw new Error('The queue is stuck');
      await this.run(50);
    }
  }

  private receiveTime() {
    return (this.lastUs = Math.max(this.lastUs + 1, Date.now() * 1000));
  }

  private append(record) {
    this.log.push(record);
  }

  private read(process) {
    // A commit lags behind what is settled.
    while (process.done.has(this.committed) && (this.random?.chance(0.9) ?? true)) this.committed++;
    while (process.next < this.log.length) {
      const offset = process.next++;
      const { event, fieldId, receivedUs } = this.log[offset];
      const { member } = this;
      const fields = [...this.fields.values()].filter(({ definition, sources }) =>
        fieldId
          ? definition.id === fieldId
          : sources.some((source) => isReadBy(source, event.change, member)),
      );
      Promise.all(
        fields.map((field) =>
          process.runs.add({ field, member, terms, event, receivedUs }, process.fence),
        ),
      ).then(
        () => process.done.add(offset),
        (error) => process === this.process && this.errors.push(error),
      );
    }
  }

  private store(store, { ts, values, receivedUs }) {
    for (const [key, value] of values) {
      const points = this.values.get(store + key) ?? new Map();
      const place = store === 'TIME_SERIES' ? ts : 0;
      if (receivedUs >= (points.get(place)?.receivedUs ?? 0))
        this.values.set(store + key, points.set(place, { ts, value, receivedUs }));
    }
  }

  private remove(keys, { startTs, endTs }) {
    for (const key of keys)
      for (const { ts } of this.points(key))
        if (ts >= startTs && ts < endTs) this.values.get(`TIME_SERIES${key}`).delete(ts);
  }

  private storedValues(io) {
    const within = (key, startTs, endTs) =>
      this.points(key).filter(({ ts }) => ts >= startTs && ts < endTs);
    return {
      latest: (_, { store, key }) => io(() => this.points(key, store).at(-1)),
      range: (_, { key }, { startTs, endTs, limit, order }) =>
        io(() => {
          const points = within(key, startTs, endTs);
          return (order === 'DESC' ? points.reverse() : points).slice(0, limit);
        }),
      aggregate: (_, { key }, bounds, aggregation) =>
        io(() =>
          bounds.slice(1).flatMap((end, index) => {
            const ts = bounds[index];
            const numbers = (
              aggregation === 'INCREASE' ? within(key, ts + 1, end + 1) : within(key, ts, end)
            ).map(({ value }) => Number(value));
            if (numbers.length === 0) return [];
            const before = Number(within(key, 0, ts + 1).at(-1)?.value ?? numbers[0]);
            const sum = numbers.reduce((a, b) => a + b);
            return { ts, value: aggregation === 'INCREASE' ? numbers.at(-1) - before : sum };
          }),
        ),
    };
  }

  private runsOf(io) {
    const table = {
      read: ({ ownerId }) => io(() => copy(this.states.get(ownerId)) ?? { version: 0 }),
      // It waits for no timer, so no process dies between its steps.
      write: ({ ownerId, fence, version, state, dueAt, joint }) =>
        io(async () => {
          if (fence.epoch !== this.epoch) throw FENCED_OUT;
          if ((this.states.get(ownerId)?.version ?? 0) !== version - 1) throw new StaleStateError();
          this.states.set(ownerId, copy({ version, state, dueAt }));
          this.stateWrites++;
          await joint?.writer.writeAll({ afterCommit: (step) => step() }, joint.items);
        }),
    };
    const keep = (alarm) => (this.alarms.set(alarm.type, alarm), alarm);
    const service = {
      saveIn: async (_, __, { originator, ...draft }, id) => ({
        old: this.alarms.get(draft.type) ?? null,
        alarm: keep({ ...draft, id: draft.id ?? id, originatorId: originator.id, version: 1 }),
      }),
      clearIn: async (_, __, id, details) => {
        const alarm = [...this.alarms.values()].find((each) => each.id === id);
        this.alarms.delete(alarm.type);
        return { ...alarm, details, cleared: true };
      },
      infoIn: async (_, alarm) => alarm,
    };
    const activeAlarms = {
      lock: async () => [...this.alarms.values()],
      prolong: async (_, alarms) => alarms.forEach(keep),
    };
    const events = {
      calculated() {},
      alarmChanged() {},
      broke: (_, error) => this.errors.push(error.message),
      failed: (_, __, error) => this.errors.push(error.message),
    };
    const messages = {
      sendIn: (_, { type, data }) =>
        this.alarmLog.push([JSON.parse(data).type, type, JSON.parse(data).details.data]),
    };
    const database = {
      retrying: (work) =>
        Promise.resolve(work()).catch((error) =>
          error === OUTAGE ? database.retrying(work) : Promise.reject(error),
        ),
    };
    const writer = {
      saveSeries: (write, done) =>
        void database.retrying(() => io(() => this.store('TIME_SERIES', write))).then(done),
      deleteSeries: (_, keys, range) => io(() => this.remove(keys, range)),
    };
    const alarms = new AlarmWriter(service, activeAlarms, usage);
    return new FieldRuns(
      database,
      table,
      this.storedValues(io),
      new ResultWriter(writer),
      new AlarmOrders(messages, events, { mayFollow: () => true }),
      alarms,
      events,
    );
  }
}
