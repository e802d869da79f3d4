// `npm run cluster`: real servers and every service on loopback, for a person to try.
import { Deployment } from './deployment.js';
import { withOwnServers } from './own-servers.js';

const BASE_PORT = 24_020;

await withOwnServers(
  BASE_PORT,
  ['postgres', 'kafka', 'zookeeper', 'redis'],
  async (interrupted) => {
    const deployment = await Deployment.create('cluster');
    try {
      console.log('Starting the services…');
      const starting = [
        deployment.launch('tb-core', { HTTP_BIND_PORT: '8080' }),
        deployment.launch('tb-rule-engine'),
        deployment.launch('tb-rule-engine'),
        deployment.launch('transport-mqtt', { MQTT_BIND_PORT: '1883' }),
        deployment.launch('transport-http', { HTTP_BIND_PORT: '8081' }),
        deployment.launch('transport-coap', { COAP_BIND_PORT: '5683' }),
      ];
      await Promise.race([Promise.all(starting.map(({ ready }) => ready)), interrupted]);
      const { restUrl, httpUrl, mqttUrl, coapUrl, password } = deployment.endpoints;
      console.log(`
  REST API     ${restUrl}/swagger-ui
  Devices      ${mqttUrl}  ${httpUrl}/api/v1  ${coapUrl}
  Logins       sysadmin@thornbill.local and tenant@thornbill.local, password ${password}
`);
      for (const service of starting) {
        console.log(
          `  ${String(service.environment.TB_SERVICE_ID).padEnd(18)} pid ${service.pid}  ${service.url('metrics')}/metrics`,
        );
      }
      console.log(
        '\nKill a rule engine and watch /api/cluster. Ctrl-C stops everything and deletes the data.',
      );
      await interrupted;
    } finally {
      await deployment.destroy();
    }
  },
);
