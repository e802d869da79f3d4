import { Module } from '@nestjs/common';
import { Admission } from './admission.js';
import { Authenticator } from './authenticator.js';
import { CoreLink } from './core-link.js';
import { DeviceRequests } from './device-requests.js';
import { Devices } from './devices.js';
import { FailedLoginThrottle } from './failed-login-throttle.js';
import { OtaFiles } from './ota-files.js';
import { Refusals } from './refusals.js';
import { RefusedPayloads } from './refused-payloads.js';
import { Pushes } from './sessions/pushes.js';
import { Sessions } from './sessions/sessions.js';
import { TrafficLimits } from './traffic-limits.js';
import { TransportApi } from './transport-api.js';
import { TransportService } from './transport-service.js';
import { UploadWarnings } from './upload-warnings.js';
import { Uploads } from './uploads.js';

@Module({
  providers: [
    Admission,
    Authenticator,
    CoreLink,
    DeviceRequests,
    Devices,
    FailedLoginThrottle,
    OtaFiles,
    Pushes,
    Refusals,
    RefusedPayloads,
    Sessions,
    TrafficLimits,
    TransportApi,
    TransportService,
    Uploads,
    UploadWarnings,
  ],
  exports: [TransportService],
})
export class TransportModule {}
