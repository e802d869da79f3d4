import { Module } from '@nestjs/common';
import { EntitiesModule } from '@thornbill/entities';
import { QueueModule } from '@thornbill/queue';
import { RuleEngineModule } from '@thornbill/rule-engine';
import { RULE_NODES } from '@thornbill/rule-nodes';

@Module({ imports: [QueueModule, EntitiesModule, RuleEngineModule.running(RULE_NODES)] })
export class TbRuleEngineModule {}
