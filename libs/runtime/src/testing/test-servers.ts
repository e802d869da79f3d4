import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

/** A variable that `tools/servers.sh env` prints. */
export function serverVariable(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set: run this test with npm run test:cluster`);
  return value;
}

const PORTS_PER_WORKER = 250;

/** A port above those of the servers that the tests share, which no other Jest worker gets. */
export function portAboveShared(offset: number): number {
  const { THORNBILL_SERVERS_PORT = 24000, JEST_WORKER_ID = 1 } = process.env;
  return Number(THORNBILL_SERVERS_PORT) + (Number(JEST_WORKER_ID) - 1) * PORTS_PER_WORKER + offset;
}

/** A server for one test file, which may stop, kill or wipe it. It has ten ports from `basePort`. */
export function ownServer(name: string, basePort: number) {
  const folder = mkdtempSync(join(tmpdir(), 'thornbill-'));
  chmodSync(folder, 0o755);
  const run = async (command: string, extra: NodeJS.ProcessEnv = {}) => {
    const own = { THORNBILL_SERVERS_DIR: folder, THORNBILL_SERVERS_PORT: `${basePort}` };
    const env = { ...process.env, ...own, ...extra };
    return (await promisify(execFile)('tools/servers.sh', [command, name], { env })).stdout.trim();
  };
  const signal = async (signal: NodeJS.Signals) => process.kill(Number(await run('pid')), signal);
  return {
    folder,
    run,
    signal,
    variables: async (): Promise<NodeJS.ProcessEnv> =>
      Object.fromEntries((await run('env')).split('\n').map((line) => line.split('='))),
    destroy: async () => {
      await signal('SIGKILL').catch(() => undefined);
      await run('stop');
      rmSync(folder, { recursive: true });
    },
  };
}

/** A proxy to a local port that can swallow all traffic, as a broken network does. */
export async function silenceableProxy(targetPort: number) {
  const sockets = new Set<Socket>();
  let isSilent = false;
  const relay = (from: Socket, to: Socket) => {
    sockets.add(from);
    from.on('data', (data) => isSilent || to.write(data));
    from.on('error', () => undefined);
    from.on('close', () => isSilent || to.destroy());
  };
  const server = createServer((client) => {
    const target = connect(targetPort, '127.0.0.1');
    relay(client, target);
    relay(target, client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    silence: (silent: boolean) => void (isSilent = silent),
    close: () => {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** Listens on a free loopback port. `close` also cuts the connections. */
export async function listening(server) {
  const sockets: Socket[] = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => undefined)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const close = () => {
    for (const socket of sockets) socket.destroy();
    return new Promise((resolve) => server.close(resolve));
  };
  return { port, url: `http://127.0.0.1:${port}`, sockets, close };
}

/** An HTTP server that notes each request. `answer` gives `[status, body, headers]`, or nothing to leave it hanging. */
export async function httpEndpoint(answer) {
  const requests = [];
  const server = createHttpServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const body = Buffer.concat(await incoming.toArray().catch(() => [])).toString();
    const request = { method, url, headers, body };
    requests.push(request);
    const [status, reply = '', extra = {}] = (await answer(request)) ?? [];
    if (status)
      response
        .writeHead(status, extra)
        .end(typeof reply === 'string' ? reply : JSON.stringify(reply));
  });
  return { ...(await listening(server)), requests, server };
}
