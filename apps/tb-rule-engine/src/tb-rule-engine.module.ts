import { Module } from '@nestjs/common';
import { EntitiesModule } from '@thornbill/entities';
import { QueueModule } from '@thornbill/queue';
import { NodeCatalogueModule, RuleEngineModule } from '@thornbill/rule-engine';
import { RULE_NODES } from '@thornbill/rule-nodes';
import { FEATURES } from '@thornbill/rules';

@Module({
  imports: [
    QueueModule,
    EntitiesModule.of(FEATURES),
    NodeCatalogueModule.of(RULE_NODES),
    RuleEngineModule,
  ],
})
export class TbRuleEngineModule {}
