import { platform, RestClient } from '../harness/index.js';

/** A page that holds everything. */
export const ALL = 'page=0&pageSize=1000';

export const anonymous = new RestClient(platform.restUrl);

/** A request, whatever its status. `body` is the parsed reply, and absent if that is not JSON. */
export async function send(client: RestClient, method: string, path: string, body?: unknown) {
  const reply = await client.request(method, path, body);
  return { ...reply, body: /^[[{]/.test(reply.text) ? JSON.parse(reply.text) : undefined };
}

/** Sends data as a device does, and gives the status. */
export async function upload(token: string, body: object, kind = 'telemetry') {
  const device = new RestClient(platform.httpUrl);
  return (await device.request('POST', `/api/v1/${token}/${kind}`, body)).status;
}
