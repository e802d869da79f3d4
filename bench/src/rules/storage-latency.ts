import { withTimeout } from '@thornbill/runtime';
import { once } from 'node:events';
import { createHistogram, type Histogram } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { drive } from '../drive.js';
import type { BenchTenant } from './bench-tenant.js';

const LAST_UPDATE_TIMEOUT_MS = 60_000;

interface Update {
  readonly subscriptionId: number;
  readonly data?: { readonly counter?: readonly (readonly [number, string | null])[] };
}

/** In microseconds, from each publish until a subscriber hears that it is stored. Fails if one never is. */
export async function storageLatencies(
  { rest, devices }: BenchTenant,
  seconds: number,
  rate: number,
): Promise<Histogram> {
  const socket = new WebSocket(
    `${rest.url.replace('http', 'ws')}/api/ws?token=${rest.token ?? ''}`,
  );
  const latencies = createHistogram();
  const sentAt = new Map<string, number>();
  const subscribed = new Set<number>();
  socket.on('message', (frame: Buffer) => {
    const { subscriptionId, data } = JSON.parse(frame.toString()) as Update;
    subscribed.add(subscriptionId);
    for (const [, counter] of data?.counter ?? []) {
      const key = `${devices[subscriptionId]?.id ?? ''} ${counter ?? ''}`;
      const start = sentAt.get(key);
      if (start !== undefined) latencies.record(Math.ceil((performance.now() - start) * 1000));
      sentAt.delete(key);
    }
  });
  const until = async (isDone: () => boolean): Promise<void> => {
    while (!isDone() && socket.readyState === socket.OPEN) await sleep(10);
    if (!isDone()) throw new Error('The WebSocket was closed');
  };
  try {
    await once(socket, 'open');
    const subscription = {
      type: 'TIMESERIES',
      entityType: 'DEVICE',
      scope: 'LATEST_TELEMETRY',
      keys: 'counter',
    };
    const cmds = devices.map(({ id: entityId }, cmdId) => ({ ...subscription, cmdId, entityId }));
    socket.send(JSON.stringify({ cmds }));
    await until(() => subscribed.size === devices.length);
    await drive(devices, seconds, rate, (device) =>
      sentAt.set(`${device.id} ${device.sensor.sent}`, device.sentAt),
    );
    await withTimeout(
      until(() => sentAt.size === 0),
      LAST_UPDATE_TIMEOUT_MS,
      'Storing',
    );
    return latencies;
  } finally {
    socket.terminate();
  }
}
