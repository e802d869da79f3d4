import { Module } from '@nestjs/common';
import { TransportModule } from '@thornbill/transport-common';
import { DeviceRoutes } from './device-routes.js';

@Module({ imports: [TransportModule], providers: [DeviceRoutes] })
export class HttpTransportModule {}
