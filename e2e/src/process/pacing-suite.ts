import { eventually } from '@thornbill/runtime/testing/waiting';
import type { Shape } from '@thornbill/tools';
import { closeClients, mqttDevice, newPackage, newProfile } from '../harness/device-clients.js';
import { ownDeployment, tenantOf } from '../harness/own-deployment.js';

/** What happens by the clock, on a deployment whose intervals suit a test. */
export function pacingSuite(shape: Shape) {
  const apps = shape === 'cluster' ? ['tb-core', 'tb-rule-engine', 'transport-mqtt'] : undefined;
  let deployment, tenant;
  beforeAll(async () => {
    deployment = await ownDeployment(shape, {
      MQTT_GATEWAY_METRICS_REPORT_INTERVAL_SEC: '1',
      TB_TRANSPORT_SESSIONS_INACTIVITY_TIMEOUT: '4000',
      TB_TRANSPORT_SESSIONS_REPORT_TIMEOUT: '200',
      TB_QUEUE_CORE_OTA_PACK_SIZE: '2',
      TB_QUEUE_CORE_OTA_PACK_INTERVAL_MS: '3600000',
    });
    tenant = await tenantOf(await deployment.start(apps));
  }, 120_000);
  afterEach(closeClients);
  afterAll(() => deployment.destroy());

  async function gatewayWithChild(name: string, additionalInfo = {}) {
    const device = await tenant.newDevice({ additionalInfo: { gateway: true, ...additionalInfo } });
    const client = await mqttDevice(deployment.endpoints.mqttUrl, device.token);
    expect(await client.publish('v1/gateway/connect', { device: name })).toBe(0);
    const childId = (await tenant.get(`/api/tenant/devices?deviceName=${name}`)).id.id;
    return { device, client, childState: () => tenant.attributes(childId, 'SERVER_SCOPE') };
  }

  test("a gateway's latencies are summed up in its own telemetry", async () => {
    const { device, client } = await gatewayWithChild('timed');
    const reading = (spentMs) => ({
      n: 1,
      metadata: { connector: 'modbus', receivedTs: 1000, publishedTs: 1000 + spentMs },
    });
    await client.publish('v1/gateway/telemetry', { timed: [reading(10), reading(30)] });
    await eventually(async () =>
      expect(await tenant.latest(device.id)).toMatchObject({
        gatewayMetrics: { modbus: { minGwLatency: 10, avgGwLatency: 20, maxGwLatency: 30 } },
      }),
    );
  });

  test('a silent child is disconnected, unless its gateway keeps it active', async () => {
    const kept = await gatewayWithChild('kept', { overwriteActivityTime: true });
    const silent = await gatewayWithChild('silent');
    await eventually(async () => {
      for (const { client } of [kept, silent])
        await client.publish('v1/devices/me/telemetry', { n: 1 });
      expect(await silent.childState()).toHaveProperty('lastDisconnectTime');
    }, 25_000);
    const { lastConnectTime, ...state } = await kept.childState();
    expect(state).not.toHaveProperty('lastDisconnectTime');
    await eventually(async () =>
      expect((await kept.childState()).lastActivityTime).toBeGreaterThan(lastConnectTime + 1000),
    );
  });

  test('a rollout tells only a pack of devices in each interval', async () => {
    const profile = await newProfile(tenant);
    const firmware = await newPackage(tenant, profile.id, Buffer.from('image'));
    const devices = await Promise.all(
      [1, 2, 3, 4, 5].map(() => tenant.newDevice({ deviceProfileId: profile.id })),
    );
    await tenant.post('/api/deviceProfile', { ...profile, firmwareId: firmware.id });
    await eventually(async () => {
      const states = await Promise.all(
        devices.map(async ({ id }) => (await tenant.latest(id)).fw_state),
      );
      expect(states.sort()).toEqual(['INITIATED', 'INITIATED', 'QUEUED', 'QUEUED', 'QUEUED']);
    });
  });
}
