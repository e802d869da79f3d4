import { type Protocol, toError } from '@thornbill/model';
import { retry, withTimeout } from '@thornbill/runtime';
import { randomUUID } from 'node:crypto';
import { coapSender, connectMqtt, httpSender } from './devices/clients.js';
import type { RestClient } from './rest-client.js';

const STEP_TIMEOUT_MS = 30_000;

type Upload = (url: URL, token: string, payload: string) => Promise<unknown>;

const UPLOADS: Record<Protocol, Upload> = {
  http: (url, token, payload) =>
    httpSender(new URL(`/api/v1/${token}/telemetry`, url).href)(payload),
  async mqtt(url, token, payload) {
    const client = await connectMqtt(url, token);
    await client.publish('v1/devices/me/telemetry', payload).finally(() => client.close());
  },
  coap: (url, token, payload) => coapSender(url, token)(payload),
};

export type DeviceUrls = Readonly<Partial<Record<Protocol, URL>>>;

/** Sends a reading by each protocol as a new device, and reads it back. The device is then deleted. */
export async function roundTrip(
  rest: RestClient,
  urls: DeviceUrls,
  onStored: (protocol: string, elapsedMs: number) => void,
): Promise<void> {
  const token = randomUUID();
  const { id } = await rest.post<{ id: { id: string } }>(`/api/device?accessToken=${token}`, {
    name: `thornbill-check-${randomUUID()}`,
  });
  try {
    for (const protocol of Object.keys(UPLOADS) as Protocol[]) {
      const url = urls[protocol];
      if (url === undefined) continue;
      const startedAt = performance.now();
      const upload = UPLOADS[protocol](url, token, JSON.stringify({ [protocol]: 1 }));
      await withTimeout(upload, STEP_TIMEOUT_MS, 'It').catch((error: unknown) => {
        throw new Error(`The upload to ${url.href} failed: ${toError(error).message}`);
      });
      await untilStored(rest, id.id, protocol);
      onStored(protocol, performance.now() - startedAt);
    }
  } finally {
    await rest.delete(`/api/device/${id.id}`);
  }
}

function untilStored(rest: RestClient, deviceId: string, key: string): Promise<void> {
  const deadline = performance.now() + STEP_TIMEOUT_MS;
  const path = `/api/plugins/telemetry/DEVICE/${deviceId}/values/timeseries`;
  return retry(
    async () => {
      if (!(key in (await rest.get<object>(path))))
        throw new Error(`The reading sent by ${key} was acknowledged, but has not been stored.`);
    },
    () => performance.now() < deadline,
  );
}
