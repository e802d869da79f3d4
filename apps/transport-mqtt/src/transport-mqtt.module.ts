import { Module } from '@nestjs/common';
import { QueueModule } from '@thornbill/queue';
import { MqttTransportModule } from '@thornbill/transport-mqtt';

@Module({ imports: [QueueModule, MqttTransportModule] })
export class TransportMqttModule {}
