import { newTenant, platform } from '../harness/index.js';

const LISTED = 'https://app.example.com';

test('a listed origin may call the REST API and the device API, and no other may', async () => {
  const { token } = await (await newTenant()).newDevice();
  const calls = [
    [`${platform.restUrl}/api/device`, 401],
    [`${platform.httpUrl}/api/v1/${token}/telemetry`, 200],
    [`${platform.httpUrl}/api/v1/unknown/telemetry`, 401],
  ];
  for (const [url, status] of calls) {
    for (const origin of [LISTED, `${LISTED}.example.org`]) {
      const asking = {
        origin,
        'access-control-request-method': 'POST',
        'access-control-request-headers': 'x-authorization',
      };
      const preflight = await fetch(url, { method: 'OPTIONS', headers: asking });
      const reply = await fetch(url, { method: 'POST', headers: { origin }, body: '{"a":1}' });
      expect([preflight.status, reply.status]).toEqual([204, status]);
      expect(preflight.headers.get('access-control-allow-headers')).toBe('x-authorization');
      for (const { headers } of [preflight, reply]) {
        expect(headers.get('access-control-allow-origin')).toBe(origin === LISTED ? origin : null);
        expect(headers.has('access-control-allow-credentials')).toBe(false);
      }
    }
  }
});
