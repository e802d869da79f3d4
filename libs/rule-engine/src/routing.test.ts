import { stepIdOf } from '@thornbill/model';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { z } from 'zod';
import { SUCCESS } from './nodes/outcome.js';
import { RuleNode } from './nodes/rule-node.js';
import { chain, startEngine } from './testing/test-engine.js';

let engine, seen, starts, steps, gate, openGate;
beforeEach(() => {
  [seen, starts, steps] = [[], [], []];
  gate = new Promise((resolve) => (openGate = resolve));
});
afterEach(() => {
  openGate();
  return engine.stop();
});

/** Notes each message, and does what its configuration says. */
@RuleNode({
  type: 'probe',
  configuration: z.looseObject({ labels: z.array(z.string()).optional() }),
})
class Probe {
  constructor(
    private readonly settings,
    private readonly context,
  ) {}

  async start() {
    starts.push(this.context.nodeId);
    if (this.settings.startsLate) await gate;
  }

  onMessage(message) {
    const { labels = SUCCESS.labels, throws, waits, tag = '' } = this.settings;
    steps.push(stepIdOf(message));
    seen.push(`${this.context.nodeId}${tag}:${message.data}`);
    if (throws) throw new Error(throws);
    return waits ? gate.then(() => SUCCESS) : { labels };
  }
}

const probe = (configuration = {}) => ['probe', configuration];
const start = (nodes, links = []) => (engine = startEngine([Probe], [chain('root', nodes, links)]));
const whenSeen = (expected) => eventually(() => expect(seen).toEqual(expected));

test('messages follow links by label in any case, in order, and end where no link matches', async () => {
  start({ a: probe({ labels: ['Left'] }), b: probe(), c: probe() }, ['a LEFT b', 'a Right c']);
  for (const data of ['1', '2', '3']) engine.send(data);
  await engine.whenSettled(3);
  expect(seen.filter((entry) => !entry.startsWith('a'))).toEqual(['b:1', 'b:2', 'b:3']);
  expect(engine.dead).toEqual([]);
});

test('a fan-out settles with its last branch, and only the branch that failed is dead-lettered', async () => {
  start({ a: probe(), slow: probe({ waits: true }), bad: probe({ throws: 'boom' }) }, [
    'a Success slow',
    'a Success bad',
  ]);
  engine.send('1');
  await whenSeen(['a:1', 'slow:1', 'bad:1']);
  expect(engine.settled).toEqual([]);
  openGate();
  await engine.whenSettled(1);
  expect(engine.dead).toEqual([['1', 'bad', 'boom']]);
});

test('a dead letter names the link that it came by, and the nodes that shared it', async () => {
  start({ a: probe(), good: probe(), bad: probe({ throws: 'boom' }) }, [
    'a Success good',
    'a Success bad',
  ]).send('1');
  await engine.whenSettled(1);
  expect(engine.letters[0].cameFrom).toEqual({
    ruleNodeId: 'a',
    labels: ['Success'],
    siblingIds: ['good'],
  });
});

test('two branches that meet arrive as two steps, and as the same two in a replay', async () => {
  start({ a: probe(), b: probe(), c: probe(), d: probe() }, [
    'a Success b',
    'a Success c',
    'b Success d',
    'c Success d',
  ]);
  for (const count of [1, 2]) {
    engine.send('1', { id: 'same' });
    await engine.whenSettled(count);
  }
  const [first, second, ...replayed] = steps.filter((_, index) => seen[index] === 'd:1');
  expect(first).not.toBe(second);
  expect(replayed).toEqual([first, second]);
});

test('a deadline fails only the branch that hangs', async () => {
  start({ a: probe(), quick: probe(), slow: probe({ waits: true }) }, [
    'a Success quick',
    'a Success slow',
  ]);
  engine.deadlineMs = 1;
  engine.send('1');
  await engine.whenSettled(1);
  expect(engine.dead).toEqual([['1', 'slow', 'The message was not processed within 1 ms']]);
});

test('a Failure link takes the place of the dead letter', async () => {
  start({ a: probe({ throws: 'boom' }), b: probe() }, ['a Failure b']);
  engine.send('1');
  await engine.whenSettled(1);
  expect([seen, engine.dead]).toEqual([['a:1', 'b:1'], []]);
});

test('a message addressed to a node starts there', async () => {
  start({ a: probe(), b: probe() }, ['a Success b']);
  engine.send('1', { ruleChainId: 'root', ruleNodeId: 'b' });
  await whenSeen(['b:1']);
});

test.each([
  ['an unknown node type', { a: ['missing'] }, {}, 'type missing is not available'],
  ['a bad configuration', { a: probe({ labels: 5 }) }, {}, 'configuration is invalid: labels'],
  ['a chain without a first node', {}, {}, 'no first node'],
  ['a deleted chain', {}, { ruleChainId: 'gone' }, 'chain gone was deleted'],
  ['a deleted node', {}, { ruleNodeId: 'gone' }, 'node gone was deleted'],
])('%s gives a dead letter with the cause', async (_, nodes, address, cause) => {
  start(nodes).send('1', address);
  await engine.whenSettled(1);
  expect(engine.dead.map((letter) => letter[2])).toEqual([expect.stringContaining(cause)]);
});

test('a loop is stopped', async () => {
  start({ a: probe(), b: probe() }, ['a Success b', 'b Success a']).send('1');
  await engine.whenSettled(1);
  expect(engine.dead).toEqual([['1', 'a', 'Message is processed by more than 1000 rule nodes!']]);
});

test('an edit restarts only the changed node, whose waiting messages go to its successor', async () => {
  start({ a: probe(), b: probe({ startsLate: true }) }, ['a Success b']).send('1');
  await whenSeen(['a:1']);
  engine.change([chain('root', { a: probe(), b: probe({ tag: '2' }) }, ['a Success b'])]);
  await engine.whenSettled(1);
  expect([seen, starts, engine.dead]).toEqual([['a:1', 'b2:1'], ['a', 'b', 'b'], []]);
});

test('a message that overtakes the news of its chain still finds it', async () => {
  start({ a: probe() }).send('1');
  await engine.whenSettled(1);
  engine.chains = [...engine.chains, chain('new', { n: probe() })];
  engine.send('2', { ruleChainId: 'new' });
  await whenSeen(['a:1', 'n:2']);
});

test("a deleted tenant's messages are settled without a dead letter", async () => {
  engine = startEngine([Probe], null);
  engine.send('1');
  await engine.whenSettled(1);
  expect(engine.dead).toEqual([]);
});

test('the deadline stands still during an outage, then dead-letters the message once', async () => {
  start({ a: probe({ waits: true }), b: probe() }, ['a Success b']);
  let ticks = 0;
  engine.deadlineMs = 1;
  Object.defineProperty(engine, 'isOngoing', { get: () => ++ticks <= 4 });
  engine.send('1');
  await engine.whenSettled(1);
  expect(ticks).toBeGreaterThan(4);
  openGate();
  engine.deadlineMs = 60_000;
  engine.send('2');
  await engine.whenSettled(2);
  expect(engine.dead).toEqual([['1', 'a', 'The message was not processed within 1 ms']]);
  expect(seen).toEqual(['a:1', 'a:2', 'b:2']);
});

test('what is in flight when a partition is given up is neither settled nor dead-lettered', async () => {
  start({ a: probe({ waits: true }) }).send('1');
  await whenSeen(['a:1']);
  await engine.stop();
  openGate();
  await gate;
  await new Promise(setImmediate);
  expect([engine.settled, engine.dead]).toEqual([[], []]);
});

test('nodes report their counts to the stats actor', async () => {
  start({ a: probe({ throws: 'boom' }) }).send('1');
  await engine.whenSettled(1);
  engine.app.tellFirst({ kind: 'reportStats' });
  await eventually(() =>
    expect(engine.stats).toMatchObject([{ nodeId: 'a', processed: 1, failed: 1 }]),
  );
});
