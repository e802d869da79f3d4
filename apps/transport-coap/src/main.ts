import { runService } from '@thornbill/runtime/service';
import { TransportCoapModule } from './transport-coap.module.js';

await runService(() => ({
  roles: ['tb-transport'],
  transports: ['COAP'],
  modules: [TransportCoapModule],
}));
