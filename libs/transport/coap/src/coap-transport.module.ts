import { Module } from '@nestjs/common';
import { TransportModule } from '@thornbill/transport-common';
import { CoapServer } from './coap-server.js';
import { DeviceResources } from './device-resources.js';
import { Notifier } from './notifier.js';
import { Observations } from './observations.js';

@Module({
  imports: [TransportModule],
  providers: [CoapServer, DeviceResources, Notifier, Observations],
})
export class CoapTransportModule {}
