// What chains count and call, across restarts of the rule engine and beside endpoints that hang.
import { eventually } from '@thornbill/runtime/testing/waiting';
import type { Shape } from '@thornbill/tools';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { adding, tenantAttributes, TO_TENANT } from '../harness/counting-chain.js';
import { metric, ownDeployment, tenantOf } from '../harness/own-deployment.js';
import {
  deadLetters,
  deviceOnChain,
  deviceWithChain,
  SAVE_SERIES,
  upload,
} from '../harness/rule-chains.js';

const MAX_BACKLOG = 3000;
const SLOW_MS = 120_000;

export function restartSuite(shape: Shape) {
  const engineApp = shape === 'cluster' ? 'tb-rule-engine' : 'thornbill';
  let deployment, server, calls, hanging;
  const send = (device, body) => upload(deployment.endpoints.httpUrl, device, body);
  const here = (tenant) => tenant.at(deployment.endpoints.restUrl);
  const readings = (count, values, firstTs = 1) =>
    Array.from({ length: count }, (_, n) => ({
      ts: Date.UTC(2025, 0) + firstTs + n,
      values: values(n),
    }));

  async function restart(signal) {
    await deployment.running(engineApp)[0].stop(signal);
    await deployment.start([engineApp]);
  }

  /** The endpoint answers at once, but keeps a body with `hangs` waiting while `hanging` is a list. */
  function deviceWithWebhook(tenant) {
    const restEndpointUrlPattern = `http://127.0.0.1:${server.address().port}`;
    const nodes = {
      call: ['rest.TbRestApiCallNode', { restEndpointUrlPattern, requestMethod: 'POST' }],
      save: [SAVE_SERIES],
    };
    return deviceWithChain(tenant, nodes, [['call', 'Success', 'save']]);
  }

  function answerAll() {
    for (const answer of hanging.splice(0)) answer();
    hanging = undefined;
  }

  beforeAll(async () => {
    server = createServer(async (request, response) => {
      const body = await json(request);
      const answer = () => response.end(JSON.stringify(body));
      calls.push(body.n);
      if (body.hangs && hanging) hanging.push(answer);
      else answer();
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    deployment = await ownDeployment(shape, {
      THORNBILL_OUTBOUND_ALLOW: '127.0.0.1',
      THORNBILL_QUEUE_MAX_BACKLOG: String(MAX_BACKLOG),
    });
    await deployment.start(
      shape === 'cluster' ? ['tb-core', 'tb-rule-engine', 'transport-http'] : undefined,
    );
  }, SLOW_MS);

  beforeEach(() => {
    [calls, hanging] = [[], []];
  });

  afterAll(async () => {
    await deployment.destroy();
    server.close().closeAllConnections();
  });

  test(
    'meters that add to one total are counted exactly, across a kill and a stop',
    async () => {
      const tenant = await tenantOf(deployment);
      const first = await deviceWithChain(
        tenant,
        { pool: TO_TENANT, add: adding('total', 'delta') },
        [['pool', 'Success', 'add']],
      );
      const meters = [first];
      while (meters.length < 10) meters.push(await deviceOnChain(tenant, first.chain));
      for (const [round, signal] of ['SIGKILL', 'SIGTERM'].entries()) {
        await Promise.all(
          meters.map((meter) =>
            send(
              meter,
              readings(96, () => ({ delta: 1 })),
            ),
          ),
        );
        await eventually(async () =>
          expect((await tenantAttributes(here(tenant))).total).toBeGreaterThan(960 * round),
        );
        await restart(signal);
        await eventually(
          async () => expect((await tenantAttributes(here(tenant))).total).toBe(960 * (round + 1)),
          60_000,
        );
      }
      expect(await deadLetters(here(tenant))).toEqual([]);
    },
    SLOW_MS,
  );

  test(
    'a stop behind one slow call repeats that call alone',
    async () => {
      const tenant = await tenantOf(deployment);
      const device = await deviceWithWebhook(tenant);
      const stored = async () => (await here(tenant).history(device.id, 'n')).length;
      await send(
        device,
        readings(201, (n) => ({ n, hangs: n === 0 })),
      );
      await eventually(async () => expect(await stored()).toBe(200));
      await restart('SIGTERM');
      answerAll();
      await eventually(async () => expect(await stored()).toBe(201));
      expect(calls.slice(201)).toEqual([0]);
    },
    SLOW_MS,
  );

  test(
    "a device whose calls hang is refused at the bound, and keeps nobody else's readings back",
    async () => {
      const tenant = await tenantOf(deployment);
      const device = await deviceWithWebhook(tenant);
      const siblings = [];
      while (siblings.length < 12) siblings.push(await deviceOnChain(tenant, device.chain));
      const post = (body) =>
        fetch(`${deployment.endpoints.httpUrl}/api/v1/${device.token}/telemetry`, {
          method: 'POST',
          body: JSON.stringify(body),
        });
      let accepted = 0;
      const sendMore = async (count) => {
        const { status } = await post(readings(count, (n) => ({ n, hangs: true }), accepted));
        if (status === 200) accepted += count;
        return status;
      };
      expect(await sendMore(MAX_BACKLOG * 0.6)).toBe(200);
      await eventually(async () => expect(await sendMore(1)).toBe(503));
      expect(
        await metric(deployment.running(engineApp)[0], 'thornbill_held_messages_due'),
      ).toBeGreaterThanOrEqual(MAX_BACKLOG / 2);

      for (const sibling of siblings) await send(sibling, { n: 1 });
      for (const { id } of siblings)
        await eventually(async () => expect(await tenant.latest(id)).toEqual({ n: 1 }));
      answerAll();
      await eventually(async () => expect(await sendMore(1)).toBe(200), 60_000);
      await eventually(
        async () => expect((await tenant.history(device.id, 'n')).length).toBe(accepted),
        60_000,
      );
      expect(await deadLetters(tenant)).toEqual([]);
    },
    SLOW_MS,
  );
}
