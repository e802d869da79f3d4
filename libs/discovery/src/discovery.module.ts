import { Global, Module } from '@nestjs/common';
import { Lifecycle, Self } from '@thornbill/runtime';
import { Discovery } from './discovery.js';
import { PartitionService } from './partition-service.js';
import { SingleNodeDiscovery } from './single-node-discovery.js';

function createDiscovery(self: Self, lifecycle: Lifecycle): Discovery {
  const discovery = new SingleNodeDiscovery(self);
  lifecycle.add('membership', { start: () => discovery.join(), stop: () => discovery.leave() });
  return discovery;
}

@Global()
@Module({
  providers: [
    { provide: Discovery, useFactory: createDiscovery, inject: [Self, Lifecycle] },
    PartitionService,
  ],
  exports: [Discovery, PartitionService],
})
export class DiscoveryModule {}
