import { testRuntime } from '@thornbill/runtime/testing';
import { ownServer, portAboveShared } from '@thornbill/runtime/testing/servers';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { ZooKeeperDiscovery } from './zookeeper-discovery.js';

const bases = [100, 110, 120].map(portAboveShared);
const servers = bases.map((base) => ({ ...ownServer('zookeeper', base), port: base + 3 }));
const services = [];

async function statusOf({ port }) {
  const socket = connect(port, '127.0.0.1');
  await once(socket, 'connect');
  socket.write('srvr');
  return Buffer.concat(await socket.toArray()).toString();
}

/** The library shuffles its servers. This service starts on the one given. */
async function joinedOn(server) {
  const { self, settings, logger } = testRuntime(
    { ZOOKEEPER_URL: servers.map(({ port }) => `127.0.0.1:${port}`).join() },
    { serviceId: `service-${services.length}` },
  );
  const service = Object.assign(new ZooKeeperDiscovery(self, settings, logger), { losses: 0 });
  services.push(service);
  const joining = service.join();
  const { servers: order } = service['registry'].session.client.connectionManager;
  while (Number(order[0].port) !== server.port) order.push(order.shift());
  await joining;
  service.changed.on(() => service.members.length === 0 && service.losses++);
}

beforeAll(async () => {
  const peers = bases.map((base, n) => `server.${n + 1}=127.0.0.1:${base + 6}:${base + 7}`);
  const properties = `${servers[0].folder}/ensemble.properties`;
  writeFileSync(properties, ['tickTime=1000', 'initLimit=20', 'syncLimit=2', ...peers].join('\n'));
  await servers[0].run('install');
  await Promise.all(
    servers.map((server, n) =>
      server.run('start', {
        THORNBILL_ZOOKEEPER_PROPERTIES: properties,
        THORNBILL_ZOOKEEPER_ID: `${n + 1}`,
      }),
    ),
  );
}, 180_000);
afterEach(() => Promise.all(services.splice(0).map((service) => service.leave())));
afterAll(() => Promise.all(servers.map((server) => server.destroy())));

test.each(['follower', 'leader'])(
  'a silent %s of three costs nobody its membership, and keeps nobody out',
  async (role) => {
    const silent = await eventually(async () => {
      const statuses = await Promise.all(servers.map(statusOf));
      for (const status of statuses) expect(status).toContain('Mode: ');
      return servers[statuses.findIndex((status) => status.includes(`Mode: ${role}`))];
    });
    for (const server of servers) await joinedOn(server);
    const sessionIds = () => services.map((service) => service['registry'].session.id);
    const before = sessionIds();

    await silent.signal('SIGSTOP');
    try {
      await joinedOn(silent);
      await eventually(() =>
        expect(services.map(({ members }) => members.length)).toEqual([4, 4, 4, 4]),
      );
    } finally {
      await silent.signal('SIGCONT');
    }
    expect(services.map(({ losses }) => losses)).toEqual([0, 0, 0, 0]);
    expect(sessionIds().slice(0, 3)).toEqual(before);
  },
  180_000,
);
