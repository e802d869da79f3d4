// A rule engine process: the real consumers, actors, nodes and entity state, over simulated storage.
import { ActorSystem } from '@thornbill/actors';
import { Database } from '@thornbill/database';
import {
  ActiveAlarms,
  AlarmLists,
  AlarmService,
  DeviceService,
  ProfileRules,
  RuleMessages,
} from '@thornbill/entities';
import { EntityStates } from '@thornbill/entity-state';
import { PartitionConsumer, UsageCounter } from '@thornbill/queue';
import { NodeCatalogue, RuleNode, SUCCESS } from '@thornbill/rule-engine';
import { AppActor, PartitionProcessor } from '@thornbill/rule-engine/testing';
import { AlarmWriter, EventRecorder, RuleChainService } from '@thornbill/rules';
import { Metrics, Settings } from '@thornbill/runtime';
import { testRuntime } from '@thornbill/runtime/testing';
import { Scripts } from '@thornbill/scripting';
import { AttributeStore, TelemetryWriter, TimeSeriesStore } from '@thornbill/telemetry';
import { z } from 'zod';
import { RULE_NODES } from '../../index.js';
import { CHAINS, partitionName, QUEUES, RULES, TENANT } from './tenant.js';

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const { logger, settings } = testRuntime();

/** Another system, which is often quick, and at times slow, silent or broken. */
@RuleNode({ type: 'endpoint', configuration: z.unknown() })
class Endpoint {
  constructor(
    _configuration,
    private readonly context,
  ) {}

  async onMessage() {
    const { random } = this.context.use(Engine);
    await sleep(random.pick([1, 1, 1, 5, 5, 20, 100, 300, 1500, 9000]));
    if (random.chance(0.2)) throw new Error('The endpoint failed');
    return SUCCESS;
  }
}

const catalogue = new NodeCatalogue([...RULE_NODES, Endpoint]);

const usage = { of: () => ({}) };

// Compiled beforehand, since loading the compiler takes real time.
const scripts = new Map();
for (const { configuration } of CHAINS.flatMap(({ nodes }) => nodes)) {
  const body = configuration.tbelScript ?? configuration.alarmDetailsBuildTbel;
  const source = { language: 'TBEL', body, argumentNames: ['msg', 'metadata', 'msgType'] };
  if (body) scripts.set(body, await new Scripts(undefined, usage).compile(source));
}

export class Engine {
  private isDead = false;
  private readonly consumers = new Map();
  private readonly processors = new Set();
  private readonly stamps = new Map();
  private readonly app;

  constructor(
    private readonly world,
    readonly random,
  ) {
    const { storage } = world;
    const stampOf = (id) => this.stamps.get(id) ?? this.stamps.set(id, {}).get(id);
    const services = new Map([
      [Engine, this],
      [Settings, settings],
      [Database, { retryDuringOutage: (work) => work(), retrying: (work) => work() }],
      [UsageCounter, usage],
      [Scripts, { compile: async ({ body }) => scripts.get(body) }],
      [EventRecorder, {}],
      [RuleChainService, { find: () => this.io(() => ({})) }],
      [RuleMessages, { sendIn: async () => undefined }],
      [DeviceService, { byIds: () => this.io(() => []) }],
      [
        ProfileRules,
        { peek: () => RULES, stampOf, renewStamp: (_, __, id) => world.renewStamp(id) },
      ],
      [
        EntityStates,
        new EntityStates({
          read: (key, records) => this.io(() => storage.readState(key, records)),
          write: (write) => this.io(() => storage.writeState(write)),
        }),
      ],
      [
        AttributeStore,
        {
          readStamped: ({ entityId }, { key }) =>
            this.io(() => storage.stampedAttribute(entityId, key)),
          read: ({ entityId }, names) =>
            this.io(() => names.map(({ key }) => storage.attribute(entityId, key))),
        },
      ],
      [
        TimeSeriesStore,
        {
          latest: ({ entityId }, keys) =>
            this.io(
              () =>
                new Map(
                  keys.flatMap((key) =>
                    storage
                      .points(entityId, key)
                      .slice(-1)
                      .map((point) => [key, point]),
                  ),
                ),
            ),
          range: ({ entityId }, key, { startTs, endTs }) =>
            this.io(() =>
              storage
                .points(entityId, key)
                .filter(({ ts }) => ts >= startTs && ts < endTs)
                .reverse(),
            ),
        },
      ],
      [
        TelemetryWriter,
        {
          saveAttributes: (write, done) =>
            void this.io(() => storage.saveAttributes(write)).then(done),
          saveSeries: (write, done) => void this.io(() => storage.saveSeries(write)).then(done),
        },
      ],
      [
        AlarmService,
        {
          find: (_, { id }) => this.io(() => storage.alarms.get(id)),
          findActive: async (_, { id }, type, transaction) =>
            transaction
              ? storage.activeAlarm(id, type)
              : this.io(() => storage.activeAlarm(id, type)),
          saveIn: async (_, __, draft, newId) => storage.saveAlarm(draft, newId),
          clearIn: async (_, __, id) => storage.clearAlarm(id),
          infoIn: async (_, alarm) => alarm,
        },
      ],
      [AlarmLists, { info: async (_, alarm) => alarm }],
      [
        ActiveAlarms,
        {
          exists: ({ originatorId, type }) =>
            this.io(() => storage.activeAlarm(originatorId, type) !== null),
          lock: async (_, subjects) =>
            subjects.flatMap(
              ({ originatorId, type }) => storage.activeAlarm(originatorId, type) ?? [],
            ),
          // It leaves them all to `lock` and `prolong`.
          prolongAlike: async () => [],
          prolong: async (_, alarms) =>
            alarms.forEach((alarm) => storage.alarms.set(alarm.id, alarm)),
        },
      ],
    ]);
    services.set(
      AlarmWriter,
      new AlarmWriter(services.get(AlarmService), services.get(ActiveAlarms), usage),
    );
    const tenant = {
      chains: CHAINS,
      queues: QUEUES,
      disabledFeatures: [],
      defaultTtlSeconds: 0,
      maxNodeExecutions: 1000,
    };
    const parts = {
      catalogue,
      usage,
      use: (service) => services.get(service),
      stats: { tell() {} },
      events: { record() {}, error() {}, debug() {} },
      announce() {},
      requeue: {
        partitionName,
        send: (route, id, message, done) => this.send(partitionName(route, id), message, done),
        sendIn: (_, route, message) =>
          storage.append(partitionName(route, message.originator.id), message),
      },
      tenantIds: async () => [TENANT],
      loadTenant: () => this.io(() => tenant),
    };
    this.app = new ActorSystem(logger, new Metrics()).spawn(
      'app',
      'app',
      (self) => new AppActor(self, parts),
    );
  }

  forgetStamp(deviceId) {
    this.stamps.delete(deviceId);
  }

  adopt(name) {
    const { storage } = this.world;
    const partition = storage.partition(name);
    const fence = { name, epoch: ++partition.epoch };
    const queue = QUEUES.find(({ topic }) => name.startsWith(topic));
    const giveUp = (error) => {
      if (partition.epoch === fence.epoch) this.world.errors.push(error);
      processor.close();
    };
    const processor = new PartitionProcessor({
      queueName: queue.name,
      fence,
      app: this.app,
      outages: { isOngoing: false },
      countAttempt() {},
      policy: () => queue,
      restart: giveUp,
      storedLanes: storage.heldIn(name).map(({ lane }) => ({ lane, count: 0, bytes: 0 })),
      heldTable: {
        change: (...change) => this.io(() => storage.changeHeld(...change)),
        read: (...query) => this.io(() => storage.readHeld(...query)),
      },
      deadLetters: {
        addFailures: (failures, settle) =>
          void this.io(() => storage.addLetters(fence, failures)).then(settle, giveUp),
      },
    });
    const consumer = new PartitionConsumer({ name }, processor, logger);
    void consumer.start({ read: async (_, sink) => this.reader(partition, sink) });
    this.processors.add(processor);
    this.consumers.set(name, consumer);
  }

  release(name) {
    return this.consumers.get(name).stop();
  }

  kill() {
    this.isDead = true;
    for (const processor of this.processors) processor.close();
  }

  /** A round trip, with a chance of dying before the work, or after it and before the answer. */
  private async io(work) {
    await this.travel();
    const result = Promise.resolve().then(work);
    await result.catch(() => undefined);
    await this.travel();
    return result;
  }

  private async travel() {
    await sleep(this.random.pick([0, 1, 1, 2, 3, 8, 40]));
    if (this.isDead) await new Promise(() => undefined);
  }

  private sending = Promise.resolve();

  /** In order, as a queue does. */
  private send(name, message, done) {
    this.sending = this.sending
      .then(() => this.io(() => this.world.storage.append(name, message)))
      .then(done);
  }

  private reader(partition, sink) {
    let isOpen = true;
    void (async () => {
      for (let next = partition.committed; isOpen;) {
        await this.travel();
        const records = partition.log
          .slice(next)
          .map((message) => ({ offset: next++, size: 1, message }));
        if (isOpen && records.length > 0) await sink(records);
        else if (isOpen) await new Promise((resolve) => partition.waiters.push(resolve));
      }
    })();
    return {
      // Nothing fences a commit: an old owner may set it back.
      commit: (offset) => this.io(() => void (partition.committed = offset)),
      close: async () => void (isOpen = false),
    };
  }
}
