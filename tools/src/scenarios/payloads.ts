import { type Dressing, microsPerMessage } from '@thornbill/bench';
import type { Load, Row, Testbed } from './testbed.js';

const numbered = (count: number, value: number): Record<string, number> =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`key${index}`, value + index]));

const DRESSINGS: Readonly<Record<string, Dressing>> = {
  'Three keys of 1,000': (reading) =>
    reading.counter === 1 ? { ...numbered(997, 0), ...reading } : reading,
  'One key': ({ counter }) => ({ counter }),
  'A string and a JSON value': ({ counter, temperature, alert }) => ({
    counter,
    state: `door ${counter % 7} is ${alert ? 'open' : 'closed'}`,
    position: { lat: 50 + temperature / 1000, lon: 30 + counter / 1000, tags: ['north', 'dock'] },
  }),
  '100 keys': ({ counter, temperature }) => ({ counter, ...numbered(99, Math.round(temperature)) }),
};

/** How the cost of a message changes with its shape, the fleet and the history. All share one database. */
export async function* payloads(testbed: Testbed, load: Load): AsyncGenerator<Row> {
  const first = await testbed.ingest(load);
  const usual = microsPerMessage(first);
  const measure = async (change: Partial<Load> & { dress?: Dressing }): Promise<string> => {
    const micros = microsPerMessage(await testbed.ingest({ ...load, ...change }));
    return `${micros.toFixed(1)} µs of CPU a message, ${(micros / usual).toFixed(2)}×`;
  };
  const firstBytes = await testbed.settle();
  yield ['Three keys', `${usual.toFixed(1)} µs of CPU a message`];
  yield ['10× the devices', await measure({ devices: 10 * load.devices })];
  for (const [label, dress] of Object.entries(DRESSINGS)) yield [label, await measure({ dress })];
  const growth = Math.round((await testbed.settle()) / firstBytes);
  yield [`Three keys, at ${growth}× the stored bytes`, await measure({})];
}
