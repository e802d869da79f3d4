import { Module } from '@nestjs/common';
import { CoreModule } from '@thornbill/core';
import { EntitiesModule } from '@thornbill/entities';
import { QueueModule } from '@thornbill/queue';
import { NodeCatalogueModule } from '@thornbill/rule-engine';
import { RULE_NODES } from '@thornbill/rule-nodes';
import { FEATURES } from '@thornbill/rules';

@Module({
  imports: [
    QueueModule,
    EntitiesModule.of(FEATURES),
    NodeCatalogueModule.of(RULE_NODES),
    CoreModule,
  ],
})
export class TbCoreModule {}
