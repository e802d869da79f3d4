import { testRuntime } from '@thornbill/runtime/testing';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { ActorSystem } from './actor-system.js';

function setUp(options = {}) {
  const { logger, metrics } = testRuntime();
  const system = new ActorSystem(logger, metrics, { startRetryPauseMs: 1, ...options });
  const seen = [];
  const spawn = (id, actor = {}) =>
    system.spawn(id, 'test', () => ({ receive: (mail) => void seen.push(mail), ...actor }));
  const expectSeen = (expected) => eventually(() => expect(seen).toEqual(expected));
  return { system, metrics, seen, spawn, expectSeen };
}

test('high priority mail overtakes, and each priority keeps its order', async () => {
  const { spawn, expectSeen } = setUp();
  const actor = spawn('a');
  actor.tell(1);
  actor.tellFirst('x');
  actor.tell(2);
  actor.tellFirst('y');
  await expectSeen(['x', 'y', 1, 2]);
});

test('actors take turns of `throughput` messages', async () => {
  const { spawn, expectSeen } = setUp({ throughput: 2 });
  const [a, b] = [spawn('a'), spawn('b')];
  for (const n of [1, 2, 3]) a.tell(`a${n}`);
  for (const n of [1, 2, 3]) b.tell(`b${n}`);
  await expectSeen(['a1', 'a2', 'b1', 'b2', 'a3', 'b3']);
});

test('an actor that never runs dry still lets timers and sockets run', async () => {
  const { spawn } = setUp();
  let turns = 0;
  const actor = spawn('a', { receive: () => actor.tell(turns++) });
  actor.tell(0);
  await eventually(() => expect(turns).toBeGreaterThan(1000));
  await actor.stop();
});

test('the next message waits for a promise, and is counted meanwhile', async () => {
  const { spawn, seen, expectSeen, metrics } = setUp();
  let release;
  const gate = new Promise((resolve) => (release = resolve));
  const actor = spawn('a', { receive: (mail) => (seen.push(mail), gate) });
  actor.tell(1);
  actor.tell(2);
  await expectSeen([1]);
  expect(await metrics.registry.metrics()).toContain(
    'thornbill_mailbox_depth{dispatcher="test"} 1',
  );
  release();
  await expectSeen([1, 2]);
});

test('mail waits while a start is retried', async () => {
  const { spawn, expectSeen } = setUp();
  let attempts = 0;
  spawn('a', {
    start: () => (++attempts < 3 ? Promise.reject(new Error('not yet')) : undefined),
  }).tell('kept');
  await expectSeen(['kept']);
  expect(attempts).toBe(3);
});

test.each([
  ['the limit of attempts', undefined, 4],
  ['a failure that it calls final', () => 'stop', 1],
])(
  'after %s, waiting and later mail is handed back',
  async (_, onStartFailure, expectedAttempts) => {
    const { spawn, seen, expectSeen } = setUp({ maxStartAttempts: 4 });
    let attempts = 0;
    const actor = spawn('a', {
      start: () => Promise.reject(new Error(`attempt ${++attempts}`)),
      onStartFailure,
      undelivered: (mail, cause) => seen.push([mail, cause.message]),
    });
    actor.tell('early');
    await actor.whenStarted();
    actor.tell('late');
    await expectSeen(['early', 'late'].map((mail) => [mail, `attempt ${expectedAttempts}`]));
  },
);

test.each([
  ['resume', ['lost bad', 'good']],
  ['stop', ['lost bad', 'lost good']],
])('a parent can %s a failing child', async (decision, expected) => {
  const { system, seen, expectSeen } = setUp();
  let children;
  system.spawn('parent', 'test', (self) => {
    children = self.children('test');
    return { receive() {}, supervise: () => decision };
  });
  const child = children.spawn('child', () => ({
    receive(mail) {
      if (mail === 'bad') throw new Error(mail);
      seen.push(mail);
    },
    undelivered: (mail) => seen.push(`lost ${mail}`),
  }));
  child.tell('bad');
  child.tell('good');
  await expectSeen(expected);
  expect(children.get('child')).toBe(decision === 'resume' ? child : undefined);
});

test('a broadcast reaches every child, and children stop before their parent', async () => {
  const { system, seen, expectSeen } = setUp();
  const parent = system.spawn('parent', 'test', (self) => {
    const children = self.children('children');
    for (const id of ['a', 'b']) {
      children.spawn(id, () => ({
        receive: (mail) => void seen.push(id + mail),
        stop: () => void seen.push(`${id} stopped`),
      }));
    }
    return {
      receive: (mail) => children.broadcast(mail),
      stop: () => void seen.push('parent stopped'),
    };
  });
  parent.tell('!');
  await expectSeen(['a!', 'b!']);
  await parent.stop();
  expect(seen.slice(2)).toEqual(['a stopped', 'b stopped', 'parent stopped']);
});

test('a stop does not wait for the pause between starts', async () => {
  const { spawn, seen, expectSeen } = setUp({ startRetryPauseMs: 3_600_000 });
  const actor = spawn('a', { start: () => (seen.push('tried'), Promise.reject(new Error('no'))) });
  await expectSeen(['tried']);
  await actor.stop();
  expect(actor.isStopped).toBe(true);
});
