import { platform, sysadmin } from '../harness/index.js';

test('the system administrator sees the members, and each partition with its owner and lag', async () => {
  const { members, partitions } = await sysadmin.get('/api/cluster');
  const roleOf = (serviceId) => members.find((member) => member.serviceId === serviceId).roles;
  expect(members).toHaveLength(platform.shape === 'cluster' ? 5 : 1);
  expect(members.flatMap(({ transports }) => transports).sort()).toEqual(['COAP', 'HTTP', 'MQTT']);
  expect(partitions.map(({ topic }) => topic)).toEqual(
    expect.arrayContaining([
      'tb_core.0',
      'tb_rule_engine.main.9',
      'tb_rule_engine.hp.0',
      'tb_rule_engine.sq.0',
    ]),
  );
  // Other tests add and remove queues of their own meanwhile.
  const stock = /^(tb_core|tb_rule_engine\.(main|hp|sq))\.\d+$/;
  for (const { topic, owner, lag } of partitions.filter(({ topic }) => stock.test(topic))) {
    expect(roleOf(owner)).toContain(
      topic.startsWith('tb_rule_engine') ? 'tb-rule-engine' : 'tb-core',
    );
    expect(lag).toBeGreaterThanOrEqual(0);
  }
});
