import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { createFleet, type Member } from './devices/fleet.js';
import { inParallel } from './in-parallel.js';
import type { RestClient } from './rest-client.js';
import { timedMs } from './timed.js';

export interface DashboardOptions {
  readonly tenant: RestClient;
  /** The HTTP device API. */
  readonly transport: RestClient;
  readonly devices: number;
  readonly seconds: number;
}

type Row = [label: string, value: string];

const ROUNDS = 5;
const SAMPLES = 60;
const MINUTE_MS = 60_000;
const LIVE_RATE = 100;
const KEYS = ['temperature', 'humidity', 'battery'];
const DRAW_LIMIT_MS = 60_000;
const CHARTS = 6;

/** In Chromium, from the start of the navigation until every tile shows its data. */
export async function* measureDashboard(options: DashboardOptions): AsyncGenerator<Row> {
  const { tenant, devices, seconds } = options;
  const fleet = await fill(options);
  const configuration = configurationFor(fleet);
  const { id } = await tenant.post<{ id: { id: string } }>('/api/dashboard', {
    title: 'Fleet',
    configuration,
  });
  const { chromium } = await import('playwright-core');
  const executablePath = execFileSync('which', ['chromium-headless-shell']).toString().trim();
  const browser = await chromium.launch({ executablePath, args: ['--no-proxy-server'] });
  try {
    const session = { name: 'thornbill.session', value: JSON.stringify({ token: tenant.token }) };
    const storageState = {
      cookies: [],
      origins: [{ origin: tenant.url, localStorage: [session] }],
    };
    const newPage = (): Promise<Page> =>
      browser.newPage({ storageState, viewport: { width: 1440, height: 900 } });
    const draw = async (page: Page): Promise<void> => {
      await page.goto(`${tenant.url}/dashboards/${id.id}`, { waitUntil: 'commit' });
      const deadline = performance.now() + DRAW_LIMIT_MS;
      while (!(await page.evaluate(isDrawn(configuration.widgets.length)))) {
        if (performance.now() > deadline) throw new Error('The dashboard was not drawn');
        await sleep(20);
      }
    };
    const pages = await Promise.all(Array.from({ length: ROUNDS }, newPage));
    const coldMs = await timedMs(ROUNDS, 0.5, async (round) => {
      await pages[round - 1]?.close();
      await draw(pages[round] as Page);
    });
    const page = pages.at(-1) as Page;
    let sockets = 0;
    page.on('websocket', () => sockets++);
    const warmMs = await timedMs(ROUNDS, 0.5, () => draw(page));
    yield ['Widgets, and devices', `${configuration.widgets.length}, ${devices}`];
    yield ['Drawn, with an empty cache', `${coldMs.toFixed(0)} ms`];
    yield ['Drawn again', `${warmMs.toFixed(0)} ms`];
    yield ['WebSockets', String(sockets / ROUNDS)];
    const share = await busyShare(page, () => keepSending(options.transport, fleet, seconds));
    yield [`Page busy at ${LIVE_RATE} messages a second`, `${(100 * share).toFixed(0)}%`];
  } finally {
    await browser.close();
  }
}

const valuesOf = (device: number, sample: number): object =>
  Object.fromEntries(
    KEYS.map((key, at) => [key, 20 * at + ((device * 31 + sample * 7) % 300) / 10]),
  );

async function fill({ tenant, transport, devices }: DashboardOptions): Promise<Member[]> {
  const fleet = await createFleet(tenant, devices, devices);
  await inParallel([...fleet.entries()], 4, async ([device, { id, token }]) => {
    const history = Array.from({ length: SAMPLES }, (_, sample) => ({
      ts: Date.now() - sample * MINUTE_MS,
      values: valuesOf(device, sample),
    }));
    await transport.post(`/api/v1/${token}/telemetry`, history);
    const place = { latitude: 48 + (device % 97) / 20, longitude: 7 + (device % 89) / 12 };
    await transport.post(`/api/v1/${token}/attributes`, place);
    const originator = { entityType: 'DEVICE', id };
    if (device % 20 === 0)
      await tenant.post('/api/alarm', { type: 'Hot', severity: 'MAJOR', originator });
  });
  const latest = `/api/plugins/telemetry/DEVICE/${fleet.at(-1)?.id ?? ''}/keys/attributes/CLIENT_SCOPE`;
  while ((await tenant.get<string[]>(latest)).length === 0) await sleep(100);
  return fleet;
}

function configurationFor(
  fleet: readonly Member[],
): { widgets: object[] } & Record<string, unknown> {
  const all = { alias: 'all' };
  const one = (at: number): object => ({
    entity: { entityType: 'DEVICE', id: fleet[at % fleet.length]?.id },
  });
  const above = (defaultValue: number): object => ({
    id: `above ${defaultValue}`,
    name: '',
    keyFilters: [
      {
        key: { type: 'TIME_SERIES', key: KEYS[0] },
        predicate: { type: 'NUMERIC', operation: 'GREATER', value: { defaultValue } },
      },
    ],
  });
  const times = (count: number, make: (at: number) => object): object[] =>
    Array.from({ length: count }, (_, at) => make(at));
  const position = ['latitude', 'longitude'].map((name) => ({ name, type: 'client' }));
  const widgets = [
    {
      type: 'map',
      ...all,
      keys: [...position, ...KEYS],
      colorFunction: "return data.temperature > 25 ? 'red' : 'green'",
    },
    { type: 'alarms', ...all },
    ...KEYS.map((key) => ({ type: 'entities', ...all, keys: KEYS, sortBy: `-${key}` })),
    ...times(3, (at) => ({
      type: 'value',
      ...all,
      filter: `above ${10 * at}`,
      keys: [{ name: 'Devices', type: 'entityCount' }],
    })),
    { type: 'value', ...all, keys: [{ name: 'Alarms', type: 'alarmCount' }] },
    { type: 'pie', ...all, keys: [KEYS[2]] },
    { type: 'latest-bars', ...all, keys: [KEYS[1]] },
    { type: 'line', ...all, keys: [KEYS[0]] },
    ...times(CHARTS - 1, (at) => ({ type: 'line', ...one(at), keys: KEYS })),
    { type: 'series-table', ...all, keys: KEYS },
    ...times(12, (at) => ({
      type: ['value', 'gauge', 'level'][at % 3],
      ...one(at),
      keys: [KEYS[at % 3]],
    })),
  ];
  const aliases = [
    {
      id: 'all',
      name: 'All',
      filter: { type: 'deviceType', deviceTypes: ['default'], deviceNameFilter: 'd' },
    },
  ];
  return { format: 'thornbill/1', aliases, filters: [0, 10, 20].map(above), widgets };
}

/** As an expression for the page. The map has a canvas too. */
function isDrawn(widgets: number): string {
  const count = (selector: string): string => `document.querySelectorAll('${selector}').length`;
  return `${count('[data-widget-kind]')} === ${widgets} && ${count('.widget canvas')} >= ${CHARTS + 1} && ${count('.widget :is(.loading, .empty, .chart-empty)')} === 0`;
}

async function keepSending(
  transport: RestClient,
  fleet: readonly Member[],
  seconds: number,
): Promise<void> {
  const startedAt = performance.now();
  const messages = Array.from({ length: seconds * LIVE_RATE }, (_, at) => at);
  await inParallel(messages, 4, async (at) => {
    await sleep(startedAt + (1000 * at) / LIVE_RATE - performance.now());
    const device = (at * 37) % fleet.length;
    await transport.post(`/api/v1/${fleet[device]?.token ?? ''}/telemetry`, valuesOf(device, at));
  });
}

async function busyShare(page: Page, during: () => Promise<void>): Promise<number> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  const read = async (): Promise<[busy: number, now: number]> => {
    const { metrics } = await devtools.send('Performance.getMetrics');
    const valueOf = (name: string): number =>
      metrics.find((each) => each.name === name)?.value ?? NaN;
    return [valueOf('TaskDuration'), valueOf('Timestamp')];
  };
  const before = await read();
  await during();
  const after = await read();
  return (after[0] - before[0]) / (after[1] - before[1]);
}
