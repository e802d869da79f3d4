import { eventually } from '@thornbill/runtime/testing/waiting';
import type { Shape } from '@thornbill/tools';
import { ownDeployment, sysadminOf, tenantOf } from '../harness/own-deployment.js';
import { Traffic } from '../harness/traffic.js';

export function crashSuite(shape: Shape) {
  test('nothing acknowledged is lost to SIGKILL under load and compaction, or to a graceful stop', async () => {
    const deployment = await ownDeployment(shape);
    let traffic;
    try {
      await deployment.start();
      const tenant = await tenantOf(deployment);
      let { mqttUrl } = deployment.endpoints;
      traffic = await Traffic.start(tenant, 40, () => mqttUrl);
      const views = await Promise.all(
        traffic.devices.map(({ id }) =>
          tenant.post('/api/entityView', {
            name: id,
            type: 'a',
            entityId: { entityType: 'DEVICE', id },
          }),
        ),
      );
      for (const signal of ['SIGKILL', 'SIGKILL', 'SIGTERM', 'SIGKILL'] as const) {
        await traffic.flowing(40);
        // Compaction runs again and again, so that the signal falls inside it.
        const sysadmin = await sysadminOf(deployment);
        const compact = () => sysadmin.post('/api/storage/compact').then(compact, () => undefined);
        void compact();
        await traffic.flowing(40);
        expect(await deployment.running()[0].stop(signal)).toBe(signal === 'SIGTERM' ? 0 : null);
        ({ mqttUrl } = (await deployment.start()).endpoints);
      }
      await traffic.stop();
      const restarted = tenant.at(deployment.endpoints.restUrl);
      await traffic.verify(restarted);
      const latestOf = ({ entityType, id }) =>
        restarted.get(`/api/plugins/telemetry/${entityType}/${id}/values/timeseries`);
      for (const { id, entityId } of views)
        await eventually(async () => expect(await latestOf(id)).toEqual(await latestOf(entityId)));
      expect(deployment.logged('error')).toEqual([]);
    } finally {
      await deployment.destroy();
      await traffic?.stop();
    }
  }, 180_000);
}
