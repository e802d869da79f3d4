import { stringifyJson } from '@thornbill/model';
import { resolve } from 'node:path';
import { ScriptCompileError } from '../script.js';
import { Scripts } from '../scripts.js';
import { LocalJsEngine } from './local-js-engine.js';

const engine = new LocalJsEngine(resolve('dist/thornbill/script-worker.js'));
const scripts = new Scripts(engine, { of: () => ({ jsExecutionCount: 0 }) });
afterAll(() => engine.close());

const compile = (body, tenantId = 'a') =>
  scripts.compile({
    tenantId,
    language: 'JS',
    body,
    argumentNames: ['msg', 'metadata', 'msgType'],
  });
const input = (data = '{}') => ({ data, metadata: { ts: '1' }, type: 'T' });
const run = async (body, data?, tenantId?) =>
  stringifyJson(await (await compile(body, tenantId))(input(data)));

test('a script gets the parsed body, the metadata and the type', async () => {
  expect(await run('return [msg.t + 1, metadata, msgType, undefined]; // end', '{t:1.5}')).toBe(
    '[2.5,{"ts":"1"},"T",null]',
  );
});

test('the metadata is there however the script names it', async () => {
  for (const name of ['arguments[1]', 'eval("meta" + "data")', '\\u006detadata'])
    expect(await run(`return ${name}.ts;`)).toBe('"1"');
});

test("calls that overrun their tenant's time in a batch are all run later, once", async () => {
  const slow = await compile('for (var i = 0; i < 3000; i++); return msg.n;', 'busy');
  const order = [];
  const numbers = Array.from({ length: 1500 }, (_, n) => String(n));
  await Promise.all(
    numbers.map(async (n) => order.push(stringifyJson(await slow(input(`{"n":${n}}`))))),
  );
  expect(order.toSorted((a, b) => a - b)).toEqual(numbers);
});

test('a script that has worked and then overruns is run again, in order, and never for ever', async () => {
  const moody = await compile(
    'for (var end = Date.now() + msg.ms; Date.now() < end; ); return msg.n;',
    'moody',
  );
  await moody(input('{"ms":0,"n":0}'));
  const order = [];
  await Promise.all(
    [100, 0, 100, 0].map(async (ms, n) =>
      order.push(stringifyJson(await moody(input(JSON.stringify({ ms, n }))))),
    ),
  );
  expect(order).toEqual(['0', '1', '2', '3']);
});

test('errors name their cause', async () => {
  await expect(compile('return (')).rejects.toThrow(ScriptCompileError);
  await expect(run('return msg.a.b')).rejects.toThrow('TypeError');
  await expect(run('return "x".repeat(400000)')).rejects.toThrow('exceeds 300000');
  await expect(run('(function f() { f(); })()')).rejects.toThrow(/stack overflow|memory/);
});

test('nothing of the host, or of the same script of another tenant, can be reached', async () => {
  const probe =
    'var g = msg.constructor.constructor("return this")(); return [typeof g.process, typeof g.require, typeof g.fetch, typeof g.std];';
  expect(await run(probe)).toBe('["undefined","undefined","undefined","undefined"]');
  const leak =
    'var seen = Object.prototype.secret; Object.prototype.secret = msg.mine; return seen;';
  await run(leak, '{mine:1}', 'one');
  expect(await run(leak, '{mine:2}', 'two')).toBe('null');
});

test.each([
  ['an endless loop', 'for (;;) {}', 'too long'],
  [
    'a loop of costly built-ins',
    'var a = new Array(2e6).fill(1); for (;;) a.join();',
    /too long|memory/,
  ],
  ['a memory bomb', 'var a = []; for (;;) a.push(new ArrayBuffer(1e7));', /too long|memory/],
])(
  "%s fails alone, and another tenant's calls of the same batch succeed",
  async (name, body, cause) => {
    const [bad, good] = [
      await compile(body, name),
      await compile('return msg.n;', `beside ${name}`),
    ];
    const failed = expect(bad(input())).rejects.toThrow(cause);
    const results = await Promise.all([1, 2, 3].map((n) => good(input(`{n:${n}}`))));
    expect(results.map(stringifyJson)).toEqual(['1', '2', '3']);
    await failed;
  },
);

test('a script that keeps breaching its limits is blocked', async () => {
  const bad = await compile('var a = []; for (;;) a.push(new ArrayBuffer(5e7));', 'repeater');
  const outcomes = await Promise.allSettled(Array.from({ length: 50 }, () => bad(input())));
  expect(outcomes.every(({ status }) => status === 'rejected')).toBe(true);
  await expect((async () => bad(input()))()).rejects.toThrow('blocked');
});
