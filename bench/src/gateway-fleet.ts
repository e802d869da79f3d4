import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import { inParallel } from './in-parallel.js';
import { seriesPath } from './ingest.js';
import { MqttDevice } from './mqtt-device.js';
import type { RestClient } from './rest-client.js';
import { Sensor } from './sensor.js';

const TOPIC = 'v1/gateway/telemetry';
const CHILDREN_PER_CONNECT = 200;
const CHECKED_CHILDREN = 200;
const DRAIN_TIMEOUT_MS = 600_000;

// As if each gateway had made its children: through the API, a million would take most of the run.
const ADD_CHILDREN = `
  INSERT INTO device (id, name, created_time, version, tenant_id, type, device_profile_id, device_data, additional_info)
  SELECT gen_random_uuid(), name || '/' || child, (extract(epoch FROM now()) * 1000)::bigint, 1, tenant_id, type,
    device_profile_id, device_data, json_build_object('lastConnectedGateway', id)
  FROM device, generate_series(0, $2 - 1) AS child WHERE id = ANY($1)`;

interface Gateway {
  readonly name: string;
  readonly connection: MqttDevice;
  readonly children: readonly Sensor[];
  /** The child whose turn is next. */
  next: number;
}

/** Many devices behind gateways, each of which publishes the readings of a few once a second. */
export class GatewayFleet {
  private constructor(
    private readonly tenant: RestClient,
    private readonly gateways: readonly Gateway[],
  ) {}

  /** `database` is the deployment's own. The gateways are connected, and their children are not yet. */
  static async create(
    tenant: RestClient,
    database: pg.Client,
    mqttUrl: string,
    { prefix, gateways, children }: { prefix: string; gateways: number; children: number },
  ): Promise<GatewayFleet> {
    const names = Array.from({ length: gateways }, (_, index) => `${prefix}-${index}`);
    const made = await inParallel(names, 8, async (name) => {
      const { id } = await tenant.post<{ id: { id: string } }>(`/api/device?accessToken=${name}`, {
        name,
        additionalInfo: { gateway: true },
      });
      const connection = await MqttDevice.connect(new URL(mqttUrl), id.id, name);
      return {
        name,
        connection,
        children: Array.from({ length: children }, () => new Sensor()),
        next: 0,
      };
    });
    await database.query(ADD_CHILDREN, [made.map(({ connection }) => connection.id), children]);
    await database.query('VACUUM ANALYZE device');
    return new GatewayFleet(tenant, made);
  }

  /** Each child sends a first reading, as fast as those are acknowledged. */
  async connectChildren(): Promise<void> {
    await inParallel(this.gateways, 8, async (gateway) => {
      for (let left = gateway.children.length; left > 0; left -= CHILDREN_PER_CONNECT)
        await publish(gateway, Math.min(left, CHILDREN_PER_CONNECT));
    });
  }

  /** Gives how many readings were sent. It takes longer than `seconds` if the server falls behind. */
  async run(seconds: number, rate: number): Promise<number> {
    const { gateways } = this;
    const each = Math.ceil(rate / gateways.length);
    const startedAt = performance.now();
    await Promise.all(
      gateways.map(async (gateway, index) => {
        for (let second = 0; second < seconds; second++) {
          await sleep(
            Math.max(0, startedAt + (second + index / gateways.length) * 1000 - performance.now()),
          );
          await publish(gateway, each);
        }
      }),
    );
    return seconds * each * gateways.length;
  }

  /** Resolves once the last children to send have all their readings in their history. */
  async drained(): Promise<void> {
    const deadline = Date.now() + DRAIN_TIMEOUT_MS;
    await inParallel(
      this.gateways.slice(-CHECKED_CHILDREN),
      4,
      async ({ name, children, next }) => {
        const last = (next + children.length - 1) % children.length;
        const { id } = await this.tenant.get<{ id: { id: string } }>(
          `/api/tenant/devices?deviceName=${name}/${last}`,
        );
        const history = `${seriesPath(id.id)}?keys=counter&startTs=0&endTs=${deadline}&limit=100000`;
        while (
          (await this.tenant.get<{ counter?: unknown[] }>(history)).counter?.length !==
          children[last]?.sent
        ) {
          if (Date.now() > deadline) throw new Error('An acknowledged message was never stored');
          await sleep(250);
        }
      },
    );
  }

  close(): void {
    for (const { connection } of this.gateways) connection.close();
  }
}

function publish(gateway: Gateway, count: number): Promise<void> {
  const { name, children, connection } = gateway;
  const members = Array.from({ length: count }, () => {
    const child = gateway.next;
    gateway.next = (child + 1) % children.length;
    return `"${name}/${child}":[${JSON.stringify(children[child]?.next())}]`;
  });
  return connection.send(TOPIC, `{${members.join()}}`);
}
