import { Module } from '@nestjs/common';
import { QueueModule } from '@thornbill/queue';
import { CoapTransportModule } from '@thornbill/transport-coap';

@Module({ imports: [QueueModule, CoapTransportModule] })
export class TransportCoapModule {}
