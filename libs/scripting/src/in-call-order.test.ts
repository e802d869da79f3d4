import { Scripts } from './scripts.js';

const usage = { of: () => ({}) };
const source = { tenantId: 'a', argumentNames: ['msg', 'metadata', 'msgType'] };

/** Calls as a node does, and notes the order in which the outcomes come. */
function caller(script) {
  const order = [];
  const call = (n, fields = {}) => {
    const note = () => void order.push(n);
    try {
      const result = script({ data: JSON.stringify({ n, ...fields }), metadata: {}, type: 'T' });
      return result instanceof Promise ? result.then(note, note) : note();
    } catch {
      return note();
    }
  };
  return { order, call };
}

test('a short TBEL call does not overtake a long one that waits for its turn', async () => {
  const body = 'foreach (i : msg.loops) {} msg.n';
  const { order, call } = caller(
    await new Scripts(undefined, usage).compile({ ...source, language: 'TBEL', body }),
  );
  const [long, short] = [{ loops: 20_000 }, { loops: 1 }];
  call(0, long);
  const [first, ...others] = [call(1, short), call(2, long), call(3, long)];
  await first;
  await Promise.all([...others, call(4, short), call(5, { loops: 'fails' }), call(6, short)]);
  expect(order).toEqual([0, 1, 2, 3, 4, 5, 6]);
});

test('JavaScript results keep their order, whichever worker answers first', async () => {
  const answers = [];
  const engine = {
    run: (call) =>
      call.arguments.length === 0
        ? Promise.resolve({})
        : new Promise((resolve) => answers.push(resolve)),
  };
  const { order, call } = caller(
    await new Scripts(engine, usage).compile({ ...source, language: 'JS', body: '' }),
  );
  const calls = [call(0), call(1), call(2, { large: 'x'.repeat(200_000) }), call(3)];
  answers[2]({ output: '1' });
  answers[1]({ error: 'No' });
  await new Promise(setImmediate);
  answers[0]({ output: '1' });
  await Promise.all(calls);
  expect(order).toEqual([0, 1, 2, 3]);
});
