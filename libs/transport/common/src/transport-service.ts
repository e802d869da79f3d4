import { Injectable } from '@nestjs/common';
import { Settings } from '@thornbill/runtime';
import { Admission } from './admission.js';
import { Authenticator } from './authenticator.js';
import { CoreLink } from './core-link.js';
import { DeviceRequests } from './device-requests.js';
import { Devices } from './devices.js';
import { OtaFiles } from './ota-files.js';
import { Refusals } from './refusals.js';
import { RefusedPayloads } from './refused-payloads.js';
import { Sessions } from './sessions/sessions.js';
import { TrafficLimits } from './traffic-limits.js';
import { TransportApi } from './transport-api.js';
import { UploadWarnings } from './upload-warnings.js';
import { Uploads } from './uploads.js';

/** All of the device API that is not wire format. A protocol turns bytes into calls on it. */
@Injectable()
export class TransportService {
  constructor(
    readonly authenticator: Authenticator,
    readonly devices: Devices,
    readonly sessions: Sessions,
    readonly admission: Admission,
    readonly limits: TrafficLimits,
    readonly uploads: Uploads,
    readonly requests: DeviceRequests,
    readonly otaFiles: OtaFiles,
    readonly refusals: Refusals,
    readonly refusedPayloads: RefusedPayloads,
    readonly warnings: UploadWarnings,
    readonly core: CoreLink,
    readonly api: TransportApi,
    readonly settings: Settings,
  ) {}
}
