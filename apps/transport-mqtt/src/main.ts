import { runService } from '@thornbill/runtime/service';
import { TransportMqttModule } from './transport-mqtt.module.js';

await runService(() => ({
  roles: ['tb-transport'],
  transports: ['MQTT'],
  modules: [TransportMqttModule],
}));
