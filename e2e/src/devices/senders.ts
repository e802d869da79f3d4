import { Agent, request } from 'coap';
import mqtt from 'mqtt';
import { platform } from '../harness/index.js';

export type Outcome = 'accepted' | 'bad payload' | 'bad token';
/** Sends each payload after the one before was answered. */
export type Sender = (token: string, kind: string, ...payloads: string[]) => Promise<Outcome>;

export function connectMqtt(token: string, protocolVersion: 3 | 4 | 5) {
  const protocolId = protocolVersion === 3 ? 'MQIsdp' : 'MQTT';
  const options = { username: token, protocolVersion, protocolId, reconnectPeriod: 0 } as const;
  return mqtt.connectAsync(platform.mqttUrl, options);
}

function overMqtt(version: 3 | 4 | 5): Sender {
  return async (token, kind, ...payloads) => {
    const client = await connectMqtt(token, version).catch((error) => {
      if (error.code !== (version === 5 ? 0x86 : 5)) throw error;
    });
    if (client === undefined) return 'bad token';
    // MQTT 3 can refuse a payload only by closing.
    const closed = new Promise((resolve) => client.once('close', () => resolve('closed')));
    try {
      for (const payload of payloads) {
        const ack = client.publishAsync(`v1/devices/me/${kind}`, payload, { qos: 1 });
        const answer = await Promise.race([
          closed,
          ack.then(
            () => 0,
            (error) => error.code ?? error,
          ),
        ]);
        if (answer === (version === 5 ? 0x99 : 'closed')) return 'bad payload';
        expect(answer).toBe(0);
      }
      return 'accepted';
    } finally {
      client.end(true);
    }
  };
}

function byRequests(outcomes: Record<string, Outcome>, post): Sender {
  return async (token, kind, ...payloads) => {
    for (const payload of payloads) {
      const code = await post(`/api/v1/${token}/${kind}`, payload);
      expect(Object.keys(outcomes)).toContain(String(code));
      if (outcomes[code] !== 'accepted') return outcomes[code];
    }
    return 'accepted';
  };
}

async function postHttp(path: string, body: string) {
  const response = await fetch(platform.httpUrl + path, { method: 'POST', body });
  await response.text();
  return response.status;
}

function postCoap(pathname: string, body: string) {
  const { hostname, port } = new URL(platform.coapUrl);
  return new Promise((resolve, reject) => {
    request({ hostname, port: Number(port), pathname, method: 'POST', agent: new Agent() })
      .on('response', ({ code }) => resolve(code))
      .on('error', reject)
      .end(body);
  });
}

export const SENDERS: [string, Sender][] = [
  ['MQTT 3.1', overMqtt(3)],
  ['MQTT 3.1.1', overMqtt(4)],
  ['MQTT 5', overMqtt(5)],
  ['HTTP', byRequests({ 200: 'accepted', 400: 'bad payload', 401: 'bad token' }, postHttp)],
  [
    'CoAP',
    byRequests({ '2.01': 'accepted', '4.00': 'bad payload', '4.01': 'bad token' }, postCoap),
  ],
];
