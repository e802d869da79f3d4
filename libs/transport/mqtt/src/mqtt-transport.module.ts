import { Module } from '@nestjs/common';
import { TransportModule } from '@thornbill/transport-common';
import { MqttServer } from './mqtt-server.js';

@Module({ imports: [TransportModule], providers: [MqttServer] })
export class MqttTransportModule {}
