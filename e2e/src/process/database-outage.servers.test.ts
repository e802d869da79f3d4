import { eventually } from '@thornbill/runtime/testing/waiting';
import { withClient } from '@thornbill/tools';
import { unique } from '../harness/tenant.js';
import { ownDeployment, tenantOf } from '../harness/own-deployment.js';

test('while the database is away, calls answer 503 and nothing else, and then work again', async () => {
  const deployment = await ownDeployment('postgres');
  const server = new URL(deployment.environment.DATABASE_URL);
  const name = server.pathname.slice(1);
  server.pathname = '/postgres';
  const run = (sql) => withClient(server.href, (client) => client.query(sql));
  let isRunning = true;
  let callers = [];
  try {
    const tenant = await tenantOf(await deployment.start());
    const statuses = [];
    callers = Array.from({ length: 8 }, async () => {
      while (isRunning) {
        statuses.push((await tenant.request('POST', '/api/device', { name: unique('d') })).status);
      }
    });
    const next = (status) => {
      const mark = statuses.length;
      return eventually(() => expect(statuses.slice(mark + 20)).toContain(status));
    };
    for (let round = 0; round < 5; round++) {
      await next(200);
      await run(`ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
      await run(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '${name}'`);
      await next(503);
      await run(`ALTER DATABASE ${name} ALLOW_CONNECTIONS true`);
    }
    await next(200);
    expect(deployment.logged('error').filter((line) => line.includes('request failed'))).toEqual(
      [],
    );
    expect(new Set(statuses)).toEqual(new Set([200, 503]));
  } finally {
    isRunning = false;
    await Promise.allSettled(callers);
    await deployment.destroy();
  }
}, 90_000);
