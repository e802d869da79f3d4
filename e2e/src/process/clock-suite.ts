import { RestClient } from '@thornbill/bench/client';
import { eventually } from '@thornbill/runtime/testing/waiting';
import type { Shape } from '@thornbill/tools';
import { mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { httpRequest } from '../harness/device-clients.js';
import { ownDeployment, sysadminOf, tenantOf } from '../harness/own-deployment.js';
import { TenantAdmin, telemetryPath } from '../harness/tenant.js';

const DAY_MS = 86_400_000;

/** Moves a process's system clock by the number in a file. */
const SHIFTED_CLOCK = `
  const fs = require('fs'), Real = Date;
  let shiftMs = 0, readAt = -Infinity;
  const now = () => {
    if (performance.now() - readAt > 1)
      [shiftMs, readAt] = [Number(fs.readFileSync(__dirname + '/shift')), performance.now()];
    return Real.now() + shiftMs;
  };
  globalThis.Date = new Proxy(Real, {
    construct: (_, values, target) => Reflect.construct(Real, values.length ? values : [now()], target),
    get: (_, name) => (name === 'now' ? now : Real[name]),
  });`;

/** A system clock that is wrong, and then corrected. It is never ahead of Kafka's, which would refuse that. */
export function clockSuite(shape: Shape) {
  const apps = shape === 'cluster' ? ['tb-core', 'tb-rule-engine', 'transport-http'] : undefined;
  let folder, deployment, tenant, device, shiftMs;

  function shift(days) {
    shiftMs = days * DAY_MS;
    writeFileSync(join(folder, 'draft'), String(shiftMs));
    renameSync(join(folder, 'draft'), join(folder, 'shift'));
  }

  async function logIn() {
    const { tenantId, email, password } = tenant;
    const { url, token } = await RestClient.login(deployment.endpoints.restUrl, email, password);
    tenant = new TenantAdmin(url, token, tenantId, email, password);
  }

  async function restart(days, signal) {
    await Promise.all(deployment.running().map((service) => service.stop(signal)));
    shift(days);
    await deployment.start(apps);
    await logIn();
  }

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'thornbill-clock-'));
    writeFileSync(join(folder, 'clock.cjs'), SHIFTED_CLOCK);
    shift(0);
    deployment = await ownDeployment(shape, {
      NODE_OPTIONS: `--require "${join(folder, 'clock.cjs')}"`,
    });
    tenant = await tenantOf(await deployment.start(apps));
    device = await tenant.newDevice();
  }, 120_000);
  afterAll(async () => {
    await deployment.destroy();
    rmSync(folder, { recursive: true });
  });

  async function expectWritesToWin(round) {
    const path = telemetryPath(device.id);
    const startedAt = Date.now() + shiftMs;
    const upload = (kind, body) =>
      httpRequest(deployment.endpoints.httpUrl, `${device.token}/${kind}`, body);
    await tenant.post(`${path}/SHARED_SCOPE`, { set: round, [`left${round}`]: true });
    await tenant.delete(`${path}/SHARED_SCOPE?keys=left${round - 1}`);
    expect(await tenant.attributes(device.id, 'SHARED_SCOPE')).toEqual({
      set: round,
      [`left${round}`]: true,
    });
    await upload('attributes', { sent: round });
    await upload('telemetry', [{ ts: 1000, values: { again: round } }, { live: round }]);
    await eventually(async () => {
      const [sent] = await tenant.get(`${path}/values/attributes/CLIENT_SCOPE`);
      expect(sent.value).toBe(round);
      expect(sent.lastUpdateTs).toBeGreaterThanOrEqual(startedAt);
      expect(sent.lastUpdateTs).toBeLessThanOrEqual(Date.now() + shiftMs);
      expect(await tenant.latest(device.id)).toEqual({ again: round, live: round });
      expect(await tenant.history(device.id, 'again')).toEqual([{ ts: 1000, value: round }]);
      const state = await tenant.attributes(device.id, 'SERVER_SCOPE');
      expect(state.active).toBe(true);
      expect(state.lastActivityTime).toBeGreaterThanOrEqual(startedAt);
      expect(state.lastActivityTime).toBeLessThanOrEqual(Date.now() + shiftMs);
    });
  }

  test('a new write wins after a restart with an earlier time, and after a step back', async () => {
    await expectWritesToWin(1);
    await restart(-1, shape === 'cluster' ? 'SIGTERM' : 'SIGKILL');
    await expectWritesToWin(2);
    shift(-2);
    await expectWritesToWin(3);
  }, 120_000);

  test("the platform's downtime is not a device's silence", async () => {
    const [healthy, silent] = [await tenant.newDevice(), await tenant.newDevice()];
    const stateOf = ({ id }) => tenant.attributes(id, 'SERVER_SCOPE');
    for (const each of [healthy, silent]) {
      await tenant.post(`${telemetryPath(each.id)}/SERVER_SCOPE`, { inactivityTimeout: 60_000 });
      await httpRequest(deployment.endpoints.httpUrl, `${each.token}/telemetry`, { n: 1 });
    }
    await eventually(async () => expect((await stateOf(silent)).active).toBe(true));
    // In a cluster only the transport goes, and tb-core runs on.
    const app = shape === 'cluster' ? 'transport-http' : 'thornbill';
    await deployment.running(app)[0].stop(shape === 'cluster' ? 'SIGTERM' : 'SIGKILL');
    shift(-1.99);
    await deployment.start([app]);
    await logIn();
    const backAt = Date.now() + shiftMs;
    await tenant.post(`${telemetryPath(silent.id)}/SERVER_SCOPE`, { inactivityTimeout: 3000 });
    await eventually(async () => expect((await stateOf(silent)).active).toBe(false));
    expect((await stateOf(silent)).inactivityAlarmTime).toBeGreaterThan(backAt);
    expect(await stateOf(healthy)).toEqual(expect.objectContaining({ active: true }));
    expect(await stateOf(healthy)).not.toHaveProperty('inactivityAlarmTime');
  }, 90_000);

  if (shape === 'cluster') return;
  test('a step forward deletes nothing until the operator confirms the clock', async () => {
    shift(0);
    await logIn();
    const { id } = await tenant.newDevice();
    await tenant.post(`${telemetryPath(id)}/timeseries/ANY/3600`, { kept: 1 });
    const keptAfter = async (query) => {
      shift(3650);
      await (await sysadminOf(deployment)).post(`/api/storage/compact${query}`);
      shift(0);
      return (await tenant.history(id, 'kept')).length;
    };
    expect([await keptAfter(''), await keptAfter('?trustClock=true')]).toEqual([1, 0]);
  }, 60_000);
}
