import { inParallel } from '@thornbill/bench/client';
import { eventually } from '@thornbill/runtime/testing/waiting';
import mqtt from 'mqtt';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TenantAdmin } from './tenant.js';

const FIRST_TS = 1_700_000_000_000;

/**
 * Devices that publish numbered QoS 1 readings and attributes without pause, and connect again,
 * wherever `mqttUrl` then points, when they are dropped. Each remembers what was acknowledged.
 */
export class Traffic {
  private isRunning = true;
  private readonly loops: Promise<void>[];

  private constructor(
    readonly devices: {
      id: string;
      token: string;
      sent: number;
      acknowledged: number[];
      attribute: number;
    }[],
    private readonly mqttUrl: () => string,
    private readonly pauseMs: number,
  ) {
    this.loops = devices.map((device) => this.run(device));
  }

  static async start(tenant: TenantAdmin, count: number, mqttUrl: () => string, pauseMs = 0) {
    const devices = await inParallel(Array.from({ length: count }), 4, () => tenant.newDevice());
    return Traffic.from(devices, mqttUrl, pauseMs);
  }

  static from(devices: { id: string; token: string }[], mqttUrl: () => string, pauseMs = 0) {
    return new Traffic(
      devices.map((device) => ({ ...device, sent: 0, acknowledged: [], attribute: 0 })),
      mqttUrl,
      pauseMs,
    );
  }

  /** Resolves once every device has had `count` more readings acknowledged. */
  flowing(count = 5, timeoutMs = 60_000) {
    const marks = this.devices.map(({ acknowledged }) => acknowledged.length + count);
    return eventually(() => {
      expect(
        this.devices.filter(({ acknowledged }, index) => acknowledged.length < marks[index]).length,
      ).toBe(0);
    }, timeoutMs);
  }

  /** Resolves once every device has a reading stored that it sent after this call. */
  async storing(tenant: () => TenantAdmin, timeoutMs = 60_000) {
    const marks = this.devices.map(({ id, sent }) => ({ id, sent }));
    for (const { id, sent } of marks) {
      await eventually(
        async () => expect((await tenant().latest(id)).n).toBeGreaterThan(sent),
        timeoutMs,
      );
    }
  }

  async stop() {
    this.isRunning = false;
    await Promise.all(this.loops);
  }

  /** After `stop`: no acknowledged reading is missing or doubled, and the latest values are the last sent. */
  async verify(tenant: TenantAdmin, devices = this.devices) {
    for (const { id, acknowledged, attribute } of devices) {
      await eventually(async () => {
        const stored = await tenant.history(id, 'n');
        const numbers = new Set(stored.map(({ value }) => value));
        expect(acknowledged.filter((n) => !numbers.has(n))).toEqual([]);
        expect(stored.filter(({ ts, value }) => ts !== FIRST_TS + value)).toEqual([]);
        expect(stored).toHaveLength(numbers.size);
        expect((await tenant.latest(id)).n).toBe(stored.at(-1).value);
        expect((await tenant.attributes(id)).n ?? 0).toBeGreaterThanOrEqual(attribute);
      }, 60_000);
    }
    expect((await tenant.get('/api/deadLetters?pageSize=10&page=0')).data).toEqual([]);
  }

  private async run(device) {
    while (this.isRunning) {
      const protocolVersion = this.devices.indexOf(device) % 2 ? 4 : 5;
      const client = mqtt.connect(this.mqttUrl(), {
        username: device.token,
        protocolVersion,
        reconnectPeriod: 0,
      });
      client.on('error', () => undefined);
      const closed = new Promise((resolve) => client.once('close', () => resolve('closed')));
      const publish = (topic, body) =>
        Promise.race([
          closed,
          client
            .publishAsync(`v1/devices/me/${topic}`, JSON.stringify(body), { qos: 1 })
            .catch(() => 'closed'),
        ]);
      while (this.isRunning) {
        const n = ++device.sent;
        if ((await publish('telemetry', { ts: FIRST_TS + n, values: { n } })) === 'closed') break;
        device.acknowledged.push(n);
        if (n % 5 === 0) {
          if ((await publish('attributes', { n })) === 'closed') break;
          device.attribute = n;
        }
        // In step with the others, so that their messages share batches and cost less.
        if (this.pauseMs > 0) await sleep(this.pauseMs - (Date.now() % this.pauseMs));
      }
      client.end(true);
      if (this.isRunning) await sleep(100);
    }
  }
}
