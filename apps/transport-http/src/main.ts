import { runService } from '@thornbill/runtime/service';
import { TransportHttpModule } from './transport-http.module.js';

await runService(() => ({
  roles: ['tb-transport'],
  transports: ['HTTP'],
  modules: [TransportHttpModule],
}));
