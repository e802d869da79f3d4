import { jest } from '@jest/globals';
import { StartupError } from '@thornbill/runtime';
import { testRuntime } from '@thornbill/runtime/testing';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { ownServer, portAboveShared, silenceableProxy } from '@thornbill/runtime/testing/servers';
import { randomUUID } from 'node:crypto';
import { Registry } from './registry.js';
import { ZooKeeperDiscovery } from './zookeeper-discovery.js';

const SESSION_TIMEOUT_MS = 2500;
const PORT = portAboveShared(110) + 3;
const server = ownServer('zookeeper', portAboveShared(110));
const cleanUps: (() => unknown)[] = [];
let directory: string;

const runtimeOf = (serviceId: string, environment = {}) =>
  testRuntime(
    {
      ZOOKEEPER_URL: `127.0.0.1:${PORT}`,
      ZOOKEEPER_NODES_DIR: directory,
      ZOOKEEPER_SESSION_TIMEOUT_MS: `${SESSION_TIMEOUT_MS}`,
      ...environment,
    },
    { serviceId },
  );

function service(serviceId: string, environment = {}) {
  const { self, settings, logger } = runtimeOf(serviceId, environment);
  const discovery = new ZooKeeperDiscovery(self, settings, logger);
  const sees = () => discovery.members.map((member) => member.serviceId).join();
  const history: string[] = [];
  discovery.changed.on(() => history.push(sees()));
  cleanUps.push(() => discovery.leave());
  return Object.assign(discovery, { sees, history });
}

async function joined(serviceId: string, environment = {}) {
  const discovery = service(serviceId, environment);
  await discovery.join();
  return discovery;
}

async function behindProxy(serviceId: string) {
  const proxy = await silenceableProxy(PORT);
  cleanUps.push(proxy.close);
  return {
    proxy,
    discovery: await joined(serviceId, { ZOOKEEPER_URL: `127.0.0.1:${proxy.port}` }),
  };
}

function outsider(environment = {}) {
  const registry = new Registry(runtimeOf('outsider', environment).settings, () => undefined);
  cleanUps.push(() => registry.session.close());
  return registry;
}

const allSee = (expected: string, ...services: { sees(): string }[]) =>
  eventually(() =>
    expect(services.map(({ sees }) => sees())).toEqual(services.map(() => expected)),
  );

beforeAll(() => server.run('start'), 120_000);
beforeEach(() => {
  directory = `/tests/${randomUUID()}`;
});
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});
afterAll(() => server.destroy());

it('tells everyone of a join and of a leave, which removes the node at once', async () => {
  const a = await joined('a');
  const b = await joined('b');
  expect(b.members).toEqual([runtimeOf('a').self, runtimeOf('b').self]);
  expect(await a.freshMembers()).toEqual(b.members);
  await allSee('a,b', a);

  await b.leave();
  expect(b.members).toEqual([]);
  expect(await a.freshMembers()).toHaveLength(1);
  await allSee('a', a);
  expect(a.history).toEqual(['a', 'a,b', 'a']);
});

it('answers any number of `nextMembers` from a regular probe, and at once on leaving', async () => {
  const a = await joined('a');
  const listings = jest.spyOn(a['registry']!, 'list');
  await outsider().register(runtimeOf('b').self);
  const answers = [];
  for (let count = 0; count < 100; count++) {
    answers.push(a.nextMembers());
    await new Promise(setImmediate);
  }

  for (const members of await Promise.all(answers)) expect(members).toHaveLength(2);
  expect(listings.mock.calls.length).toBeLessThan(20);
  const last = a.nextMembers();
  await a.leave();
  expect(await last).toHaveLength(2);
});

it('lists the members for a process that has not joined', async () => {
  await joined('a');

  expect(await service('b').freshMembers()).toMatchObject([{ serviceId: 'a' }]);
});

it("ignores nodes that are not a service's", async () => {
  const a = await joined('a');
  for (const data of ['', 'not protobuf'])
    await outsider().session.createEphemeralSequential(
      `${directory}/nodes/other-`,
      Buffer.from(data),
    );

  expect(await a.freshMembers()).toHaveLength(1);
});

it('moves nothing for a service that is back within the delay, and moves on after it', async () => {
  const a = await joined('a', { ZOOKEEPER_RECALCULATE_DELAY_MS: '3000' });
  const b = await joined('b');
  await allSee('a,b', a);
  await b.leave();
  const again = await joined('b');
  expect(a.history).toEqual(['a', 'a,b']);

  await again.leave();
  await allSee('a', a);
});

it('registers again when its node is deleted', async () => {
  const a = await joined('a');
  const registry = outsider();
  await registry.session.remove((await registry.list())[0]!.path);

  await eventually(() => expect(a.history).toEqual(['a', '', 'a']));
});

it('gives up in a silent partition before the others take over, and returns after it', async () => {
  const a = await joined('a');
  const { proxy, discovery: b } = await behindProxy('b');
  await allSee('a,b', a);
  const seenByB: string[] = [];
  a.changed.on(() => seenByB.push(b.sees()));

  proxy.silence(true);
  await expect(b.freshMembers()).rejects.toThrow();
  await allSee('a', a);
  expect(seenByB).toEqual(['']);

  proxy.silence(false);
  await allSee('a,b', a, b);
  expect(b.history).toEqual(['a,b', '', 'a,b']);
});

it('is no member on waking from a freeze, before any timer has run', async () => {
  const a = await joined('a');
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, SESSION_TIMEOUT_MS + 1000);

  expect(a.members).toEqual([]);
  await eventually(() => expect(a.history).toEqual(['a', '', 'a']));
});

it('refuses a second live service with one id, without disturbing the first', async () => {
  const first = await joined('a');

  await expect(joined('a')).rejects.toThrow('TB_SERVICE_ID');
  expect(first.history).toEqual(['a']);
  expect(await outsider().list()).toHaveLength(1);
});

it("waits out a dead predecessor's node", async () => {
  const { proxy } = await behindProxy('a');
  proxy.silence(true);

  expect((await joined('a')).sees()).toBe('a');
  expect(await outsider().list()).toHaveLength(1);
});

describe('shared settings', () => {
  const OTHER = { TB_QUEUE_CORE_PARTITIONS: '12' };

  it("that are not the cluster's stop a start, before anybody sees the service", async () => {
    const a = await joined('a');
    const refusals = await Promise.allSettled([
      service('b', OTHER).connect(),
      joined('c', { TB_QUEUE_PREFIX: 'blue', TB_QUEUE_PARTITIONS_HASH_FUNCTION_NAME: 'sha256' }),
    ]);

    expect(refusals.map(({ reason }) => reason instanceof StartupError && reason.message)).toEqual([
      expect.stringContaining('TB_QUEUE_CORE_PARTITIONS is 12 here, but 10 in the running cluster'),
      expect.stringMatching(/NAME is sha256 here.*TB_QUEUE_PREFIX is blue here, but unset/),
    ]);
    expect(a.history).toEqual(['a']);
  });

  it('of a service that registered in the same moment, but later, make it no member', async () => {
    const a = await joined('a');
    await outsider(OTHER).register(runtimeOf('b').self);

    expect(await a.freshMembers()).toMatchObject([{ serviceId: 'a' }]);
  });

  it('may be anything beside a release that registers none', async () => {
    const older = Object.assign(outsider(), { sharedSettings: {} });
    await older.list();
    await older.register(runtimeOf('a').self);

    expect((await joined('b', OTHER)).sees()).toBe('a,b');
  });

  it('change once the old services are gone, and exclude one that comes back', async () => {
    const { proxy, discovery: old } = await behindProxy('a');
    const exclusions = [];
    old.excluded.on(({ message }) => exclusions.push(message));
    proxy.silence(true);
    const renewed = await joined('b', OTHER);
    proxy.silence(false);

    await eventually(() => expect(exclusions[0]).toContain('is 10 here, but 12'));
    expect([old.sees(), renewed.history]).toEqual(['', ['b']]);
  });
});

it('refuses to start without ZooKeeper, naming the setting', async () => {
  const closed = await silenceableProxy(PORT);
  closed.close();
  const start = joined('a', {
    ZOOKEEPER_URL: `127.0.0.1:${closed.port}`,
    THORNBILL_ZOOKEEPER_START_TIMEOUT_MS: '100',
  });

  await expect(start).rejects.toBeInstanceOf(StartupError);
  await expect(start).rejects.toThrow('ZOOKEEPER_URL');
});

it.each([
  ['keeps', 'stop'],
  ['loses', 'clean'],
])(
  'comes back when ZooKeeper restarts and %s its data',
  async (_, command) => {
    const [a, b] = [await joined('a'), await joined('b')];
    await server.run(command);
    await allSee('', a, b);
    await server.run('start');

    await allSee('a,b', a, b);
    expect(await outsider().list()).toHaveLength(2);
    await b.leave();
    await allSee('a', a);
  },
  60_000,
);
