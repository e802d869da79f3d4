import { type DynamicModule, Module } from '@nestjs/common';
import { ActorsModule } from '@thornbill/actors';
import { OutboundGuard } from '@thornbill/outbound';
import { NodeTypes } from '@thornbill/rules';
import { ScriptingModule } from '@thornbill/scripting';
import { Backpressure } from './backpressure.js';
import { NodeCatalogue } from './nodes/node-catalogue.js';
import type { NodeClass } from './nodes/rule-node.js';
import { QueueFollower } from './queue-follower.js';
import { QueueStatistics } from './queue-statistics.js';
import { Requeue } from './requeue.js';
import { RuleEngine } from './rule-engine.js';

/** Supplies the node types: to the engine, which runs them, and to tb-core, which describes them. */
@Module({ imports: [ScriptingModule] })
export class NodeCatalogueModule {
  static of(nodes: readonly NodeClass[]): DynamicModule {
    const catalogue = new NodeCatalogue(nodes);
    const providers = [NodeCatalogue, NodeTypes].map((provide) => ({
      provide,
      useValue: catalogue,
    }));
    return { module: NodeCatalogueModule, global: true, providers, exports: providers };
  }
}

@Module({
  imports: [ActorsModule],
  providers: [Backpressure, OutboundGuard, QueueFollower, QueueStatistics, Requeue, RuleEngine],
})
export class RuleEngineModule {}
