import { crc32, deflateSync } from 'node:zlib';

/** A grey PNG. `claimed` puts another size into its header. */
export function png(width: number, height: number, claimed = [width, height]) {
  const word = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  const chunk = (type, data = Buffer.alloc(0)) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return [word(data.length), body, word(crc32(body))];
  };
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    ...chunk('IHDR', Buffer.concat([...claimed.map(word), Buffer.from([8, 0, 0, 0, 0])])),
    ...chunk('IDAT', deflateSync(Buffer.alloc((width + 1) * height))),
    ...chunk('IEND'),
  ]);
}

export function fetchAs(client, path: string, { headers = {}, ...init } = {}) {
  const login = client.token && { 'x-authorization': `Bearer ${client.token}` };
  return fetch(client.url + path, { ...init, headers: { ...login, ...headers } });
}

/** A multipart request, whatever its status. */
export async function sendFile(client, method, path, fileName, bytes, fields = {}) {
  const body = new FormData();
  body.set('file', new File([bytes], fileName));
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  const response = await fetchAs(client, path, { method, body });
  return { status: response.status, body: await response.json() };
}

export async function newImage(admin, fileName: string, bytes: Buffer | string = png(3, 2)) {
  const { status, body } = await sendFile(admin, 'POST', '/api/image', fileName, bytes);
  expect([status, body.message]).toEqual([200, undefined]);
  return body;
}
