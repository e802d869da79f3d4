import Papa from 'papaparse';
import { newTenant, telemetryPath } from '../harness/index.js';

let tenant;

beforeAll(async () => {
  tenant = await newTenant();
});

async function exported(upload, query = '') {
  const path = telemetryPath((await tenant.newDevice()).id);
  await tenant.post(`${path}/timeseries/ANY`, upload);
  const { status, text } = await tenant.request('GET', `${path}/values/timeseries/export?${query}`);
  expect(status).toBe(200);
  return text;
}

test('CSV has a row per timestamp, and numbers as they were sent', async () => {
  const upload =
    '[{"ts":2,"values":{"a":-25.0,"b":{"x":1}}},{"ts":1,"values":{"a":-9007199254740993}}]';
  expect((await exported(upload)).split('\r\n')).toEqual([
    '"ts","time","a","b"',
    '1,"1970-01-01T00:00:00.001Z",-9007199254740993,',
    '2,"1970-01-01T00:00:00.002Z",-25.0,"{""x"":1}"',
    '',
  ]);
});

test('no text becomes a formula, in a value or in a key', async () => {
  const texts = ['=1+1', '+1', '-1+1', '@SUM(A1)', '\t=1', '\r=1', '  =1', '=1\n+2'];
  const csv = await exported(
    texts.map((text, ts) => ({ ts, values: { '=key': text } })),
    'delimiter=;',
  );
  const { data } = Papa.parse(csv, { delimiter: ';', skipEmptyLines: true });
  expect(data.map((row) => row[2])).toEqual(['=key', ...texts].map((text) => `'${text}`));
});

test('JSON lines give back every point of series that are paged at different paces', async () => {
  const samples = Array.from({ length: 3000 }, (_, ts) => ({
    ts,
    values: { dense: ts, ...(ts % 7 === 0 ? { sparse: `#${ts}` } : {}) },
  }));
  // Keys without data shrink the pages.
  const keys = ['dense', 'sparse', ...Array.from({ length: 98 }, (_, index) => `none${index}`)];
  const text = await exported(samples, `format=jsonl&startTs=5&endTs=2990&keys=${keys.join()}`);
  expect(
    text
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual(samples.slice(5, 2990));
});
