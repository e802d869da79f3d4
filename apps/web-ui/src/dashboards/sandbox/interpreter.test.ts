import { Interpreter } from './interpreter.js';
import { jobOf } from './sandbox.js';

let interpreter;
beforeAll(async () => void (interpreter = await Interpreter.create()));

const run = (body, ...calls) => interpreter.run(jobOf(body, calls.length ? calls : [{}]));
const valueOf = (body, args = {}) => run(body, args).outcomes[0].value;

test('each call has its own outcome, and shares the shared arguments', () => {
  const calls = [{ value: [1, 2] }, { value: null }];
  expect(interpreter.run(jobOf('return value.length + all[0]', calls, { all: [10] }))).toEqual({
    outcomes: [{ value: 12 }, { error: expect.stringContaining('TypeError') }],
  });
});

test('a function finds nothing of the page, nor of another function', () => {
  valueOf('globalThis.left = 1');
  const names =
    'left window document localStorage fetch XMLHttpRequest WebSocket postMessage importScripts';
  const kinds = valueOf(`return [${names.split(' ').map((name) => `typeof ${name}`)}]`);
  expect(new Set(kinds)).toEqual(new Set(['undefined']));
});

test('a syntax error is named, and harms nothing', () => {
  expect(run('return (')).toEqual({
    error: expect.stringContaining('SyntaxError'),
    isSpent: false,
  });
});

test('the stand-ins format dates and mix colours', () => {
  const time = new Date(2027, 0, 4, 15, 6, 7).getTime();
  expect(valueOf("return ctx.date.transform(time, 'EEE d MMM yyyy, h:mm a')", { time })).toBe(
    'Mon 4 Jan 2027, 3:06 PM',
  );
  expect(valueOf("return moment(time).format('dddd DD.MM.YY [at] HH:mm:ss')", { time })).toBe(
    'Monday 04.01.27 at 15:06:07',
  );
  expect(valueOf("return tinycolor.mix('blue', 'red', 125).toHexString()")).toBe(
    'color-mix(in srgb, blue, red 100%)',
  );
});

test.each([
  'for (;;) try { for (;;); } catch (error) {}',
  'var all = []; for (;;) all.push(new ArrayBuffer(1e7))',
  "return 'x'.repeat(5e6)",
])('%s is stopped, and its worker is spent', async (body) => {
  const own = await Interpreter.create();
  expect(own.run(jobOf(body, [{}]))).toEqual({ error: expect.any(String), isSpent: true });
});
