import { Module } from '@nestjs/common';
import { CoreModule } from '@thornbill/core';
import { EntitiesModule } from '@thornbill/entities';
import { QueueModule } from '@thornbill/queue';

@Module({ imports: [QueueModule, EntitiesModule, CoreModule] })
export class TbCoreModule {}
