import { type DynamicModule, Module } from '@nestjs/common';
import { ActorsModule } from '@thornbill/actors';
import { NodeCatalogue } from './nodes/node-catalogue.js';
import type { NodeClass } from './nodes/rule-node.js';
import { QueueFollower } from './queue-follower.js';
import { RuleEngine } from './rule-engine.js';

@Module({ imports: [ActorsModule], providers: [QueueFollower, RuleEngine] })
export class RuleEngineModule {
  static running(nodes: readonly NodeClass[]): DynamicModule {
    return {
      module: RuleEngineModule,
      providers: [{ provide: NodeCatalogue, useValue: new NodeCatalogue(nodes) }],
    };
  }
}
