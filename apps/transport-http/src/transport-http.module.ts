import { Module } from '@nestjs/common';
import { QueueModule } from '@thornbill/queue';
import { HttpTransportModule } from '@thornbill/transport-http';

@Module({ imports: [QueueModule, HttpTransportModule] })
export class TransportHttpModule {}
