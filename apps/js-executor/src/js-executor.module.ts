import { Module } from '@nestjs/common';
import { QueueModule } from '@thornbill/queue';
import { JsExecutorModule } from '@thornbill/scripting';

@Module({ imports: [QueueModule, JsExecutorModule] })
export class JsExecutorAppModule {}
