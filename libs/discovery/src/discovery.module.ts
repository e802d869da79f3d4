import { Global, Module } from '@nestjs/common';
import { Lifecycle, Logger, Self, Settings } from '@thornbill/runtime';
import { Discovery } from './discovery.js';
import { PartitionService } from './partition-service.js';
import { SingleNodeDiscovery } from './single-node-discovery.js';

async function createDiscovery(
  self: Self,
  lifecycle: Lifecycle,
  settings: Settings,
  logger: Logger,
): Promise<Discovery> {
  let discovery: Discovery = new SingleNodeDiscovery(self);
  if (settings.ZOOKEEPER_ENABLED) {
    const { ZooKeeperDiscovery } = await import('./zookeeper/zookeeper-discovery.js');
    const cluster = new ZooKeeperDiscovery(self, settings, logger);
    cluster.excluded.on((error) => lifecycle.failed.emit(error));
    // Services answer requests before they are members, so the shared settings are checked first.
    lifecycle.add('connections', { start: () => cluster.connect(), stop: () => cluster.leave() });
    discovery = cluster;
  }
  lifecycle.add('membership', { start: () => discovery.join(), stop: () => discovery.leave() });
  return discovery;
}

@Global()
@Module({
  providers: [
    {
      provide: Discovery,
      useFactory: createDiscovery,
      inject: [Self, Lifecycle, Settings, Logger],
    },
    PartitionService,
  ],
  exports: [Discovery, PartitionService],
})
export class DiscoveryModule {}
