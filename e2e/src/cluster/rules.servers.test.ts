import { eventually } from '@thornbill/runtime/testing';
import { withClient } from '@thornbill/tools';
import { ownDeployment, tenantOf } from '../harness/own-deployment.js';
import {
  deadLetters,
  deviceWithChain,
  SAVE_SERIES,
  saveNodes,
  upload,
} from '../harness/rule-chains.js';

const script = (key) => [
  'transform.TbTransformMsgNode',
  { jsScript: `return {msg: {${key}: msg.n}};` },
];

test('a SIGKILL loses nothing that is in a delay, a fan-out and a nested chain, or waits for js-executor', async () => {
  const deployment = await ownDeployment('cluster', { JS_EVALUATOR: 'remote' });
  try {
    await deployment.start(['thornbill', 'js-executor']);
    const tenant = await tenantOf(deployment);
    const inner = await tenant.post('/api/ruleChain', { name: 'inner' });
    const innerNodes = {
      wait: ['delay.TbMsgDelayNode', { periodInSeconds: 8 }],
      Done: ['flow.TbRuleChainOutputNode'],
    };
    await saveNodes(tenant, inner.id, innerNodes, [['wait', 'Success', 'Done']]);
    const nodes = {
      start: ['transaction.TbSynchronizationBeginNode'],
      call: ['flow.TbRuleChainInputNode', { ruleChainId: inner.id.id }],
      ...{ late: script('late'), early: script('early'), save: [SAVE_SERIES] },
    };
    const links = [
      ['start', 'Success', 'call'],
      ['start', 'Success', 'early'],
      ['call', 'Done', 'late'],
      ['late', 'Success', 'save'],
      ['early', 'Success', 'save'],
    ];
    const device = await deviceWithChain(tenant, nodes, links);
    const send = (from) =>
      upload(
        deployment.endpoints.httpUrl,
        device,
        Array.from({ length: 50 }, (_, n) => ({ ts: from + n, values: { n } })),
      );

    await send(0);
    await eventually(async () => {
      const held = await withClient(deployment.environment.DATABASE_URL, (client) =>
        client.query('SELECT FROM held_message'),
      );
      expect(held.rowCount).toBeGreaterThan(0);
    }, 60_000);
    await deployment.running('js-executor')[0].stop('SIGKILL');
    await send(50);
    await deployment.running('thornbill')[0].stop('SIGKILL');

    const again = tenant.at(
      (await deployment.start(['thornbill', 'js-executor'])).endpoints.restUrl,
    );
    for (const key of ['early', 'late'])
      await eventually(
        async () => expect(await again.history(device.id, key)).toHaveLength(100),
        90_000,
      );
    expect(await deadLetters(again)).toEqual([]);
  } finally {
    await deployment.destroy();
  }
}, 240_000);
