import { Module } from '@nestjs/common';
import { TransportModule } from '@thornbill/transport-common';
import { CoapServer } from './coap-server.js';
import { DeviceResources } from './device-resources.js';

@Module({ imports: [TransportModule], providers: [CoapServer, DeviceResources] })
export class CoapTransportModule {}
