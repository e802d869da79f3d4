import { LiveFeed } from '@thornbill/telemetry';
import type { CoreFeature } from '../core-feature.js';
import { SocketServer } from './socket-server.js';
import { SocketServices } from './socket-services.js';

export const websocketFeature: CoreFeature = { services: [LiveFeed, SocketServer, SocketServices] };
