import type { Codec } from '@thornbill/messages';
import { newCertificate, testRuntime } from '@thornbill/runtime/testing';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { listening, portAboveShared } from '@thornbill/runtime/testing/servers';
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import { promisify } from 'node:util';
import { Cache } from './cache.js';
import { RedisCache } from './redis-cache.js';
import { createRedisClient } from './redis-client.js';

const BASE_PORT = portAboveShared(120);
/** Servers from this port on speak only TLS. */
const TLS_PORT = BASE_PORT + 10;
const PASSWORD = 'secret';
const folder = mkdtempSync(join(tmpdir(), 'thornbill-'));
const certificate = newCertificate(folder, 'redis', { altName: 'DNS:localhost' });
const servers = new Map<number, ChildProcess>();
const caches: RedisCache[] = [];

async function cli(port: number, command: string) {
  const connection = ['-h', '127.0.0.1', '-p', `${port}`, '-a', PASSWORD];
  if (port >= TLS_PORT) connection.push('--tls', '--cacert', certificate.certFile);
  return (await promisify(execFile)('redis-cli', [...connection, ...command.split(' ')])).stdout;
}

async function startRedis(port: number, lines: string[] = [], ...flags: string[]) {
  const cwd = join(folder, `${port}`);
  mkdirSync(cwd, { recursive: true });
  const tls = [
    'port 0',
    ...[`port ${port}`, 'cluster yes', 'replication yes', 'auth-clients no'].map(
      (line) => `tls-${line}`,
    ),
    ...['cert', 'ca-cert'].map((name) => `tls-${name}-file ${certificate.certFile}`),
    `tls-key-file ${certificate.keyFile}`,
  ];
  const common = [
    ...(port >= TLS_PORT ? tls : [`port ${port}`]),
    'bind 127.0.0.1',
    `requirepass ${PASSWORD}`,
  ];
  writeFileSync(join(cwd, 'redis.conf'), [...common, ...lines].join('\n'));
  servers.set(port, spawn('redis-server', ['redis.conf', ...flags], { cwd, stdio: 'ignore' }));
  await eventually(async () => expect(await cli(port, 'ping')).toBe('PONG\n'));
}

async function killRedis(port: number) {
  const server = servers.get(port)!;
  servers.delete(port);
  server.kill('SIGKILL');
  await once(server, 'exit');
}

function connect(environment: NodeJS.ProcessEnv) {
  const { settings, logger } = testRuntime({
    REDIS_PASSWORD: PASSWORD,
    THORNBILL_SECRET_KEY: 'a'.repeat(32),
    ...environment,
  });
  const cache = new RedisCache(settings, logger);
  caches.push(cache);
  return cache;
}

const valueOf = async (cache: RedisCache, key: string) =>
  (await cache.lookUp(key)).value?.toString();

/** Waits until a value that one cache fills is trusted by the other, and returns its key. */
async function share(writer: RedisCache, reader: RedisCache, key: string = randomUUID()) {
  await eventually(async () => {
    (await writer.lookUp(key)).fill?.(Buffer.from('old'));
    expect(await valueOf(reader, key)).toBe('old');
  });
  return key;
}

function behavesAsASharedCache(environment: NodeJS.ProcessEnv) {
  let a: RedisCache, b: RedisCache;
  beforeAll(() => {
    [a, b] = [connect(environment), connect(environment)];
  });

  it('shares values between processes, until they are invalidated', async () => {
    const keys = await Promise.all(Array.from({ length: 20 }, () => share(a, b)));
    b.invalidate(keys);

    for (const key of keys) {
      expect(await valueOf(b, key)).toBeUndefined();
      await eventually(async () => expect(await valueOf(a, key)).toBeUndefined());
    }
  });

  it('does not let a slow loader put back what was invalidated', async () => {
    const key = await share(b, a);
    const slow = await a.lookUp(key);
    b.invalidate([key]);
    await eventually(async () => expect(await valueOf(a, key)).toBeUndefined());
    slow.fill!(Buffer.from('old'));

    expect(await valueOf(a, key)).toBeUndefined();
  });
}

afterAll(async () => {
  for (const cache of caches) cache.close();
  await Promise.all([...servers.keys()].map(killRedis));
  rmSync(folder, { recursive: true });
});

describe('standalone', () => {
  const environment = { REDIS_HOST: '127.0.0.1', REDIS_PORT: `${BASE_PORT}` };
  const codec: Codec<{ name: string } | null> = {
    encode: (value) => Buffer.from(JSON.stringify(value)),
    decode: (bytes) => JSON.parse(Buffer.from(bytes).toString()),
  };
  const named = (name: string) => async () => ({ name });
  beforeAll(() => startRedis(BASE_PORT));

  behavesAsASharedCache(environment);

  it("spares a process another's load, replaces what it cannot decode, and forgets on a clear", async () => {
    const [a, b] = [connect(environment), connect(environment)];
    await share(b, a);
    const key = await share(a, b);
    expect(await new Cache(10, a).get(key, named('first'), codec)).toEqual({ name: 'first' });
    await eventually(async () => expect(await valueOf(b, key)).toContain('first'));

    const cache = new Cache(10, b);
    expect(await cache.get(key, named('second'), codec)).toEqual({ name: 'first' });
    cache.clear();
    expect(await cache.get(key, named('second'), codec)).toEqual({ name: 'second' });
  });

  it('keeps installations apart', async () => {
    const ours = connect(environment);
    const theirs = connect({ ...environment, THORNBILL_SECRET_KEY: 'b'.repeat(32) });
    await share(theirs, theirs);

    expect(await valueOf(theirs, await share(ours, ours))).toBeUndefined();
  });

  it('answers while Redis hangs, and trusts nothing from before', async () => {
    const shared = connect(environment);
    const key = await share(shared, shared);
    servers.get(BASE_PORT)!.kill('SIGSTOP');
    expect(await new Cache(10, shared).get('any', named('new'), codec)).toEqual({ name: 'new' });
    servers.get(BASE_PORT)!.kill('SIGCONT');

    await share(shared, shared);
    expect(await valueOf(shared, key)).toBeUndefined();
  });

  it('trusts no old data after a restart, in a running process or a new one', async () => {
    const running = connect(environment);
    await cli(BASE_PORT, 'flushall');
    const key = await share(running, running);
    await cli(BASE_PORT, 'save');
    await killRedis(BASE_PORT);
    running.invalidate([key]);
    expect(await valueOf(running, 'any')).toBeUndefined();
    await startRedis(BASE_PORT);
    expect(await cli(BASE_PORT, 'dbsize')).toBe('1\n');

    for (const cache of [running, connect(environment)]) {
      await share(cache, cache);
      expect(await valueOf(cache, key)).toBeUndefined();
    }
  });
});

describe('sentinel', () => {
  const [master, replica, sentinel] = [BASE_PORT + 1, BASE_PORT + 2, BASE_PORT + 3];
  const environment = {
    REDIS_CONNECTION_TYPE: 'sentinel',
    REDIS_SENTINELS: `127.0.0.1:${sentinel}`,
    REDIS_SENTINEL_PASSWORD: PASSWORD,
    REDIS_MASTER: 'main',
  };
  beforeAll(async () => {
    await startRedis(master, ['repl-diskless-sync-delay 0']);
    await startRedis(replica, [`replicaof 127.0.0.1 ${master}`, `masterauth ${PASSWORD}`]);
    await eventually(async () => expect(await cli(master, 'info replication')).toContain('online'));
    const watch = [`monitor main 127.0.0.1 ${master} 1`, `auth-pass main ${PASSWORD}`];
    const timing = ['down-after-milliseconds main 1500', 'failover-timeout main 3000'];
    const lines = [...watch, ...timing].map((line) => `sentinel ${line}`);
    await startRedis(sentinel, lines, '--sentinel');
  });

  behavesAsASharedCache(environment);

  it("follows a failover, and does not trust the replica's copy", async () => {
    const cache = connect(environment);
    const key = await share(cache, cache);
    await killRedis(master);
    cache.invalidate([key]);

    await share(cache, cache);
    expect(await valueOf(cache, key)).toBeUndefined();
  });
});

describe('cluster', () => {
  const ports = [BASE_PORT + 4, BASE_PORT + 5, BASE_PORT + 6];
  const nodes = ports.map((port) => `127.0.0.1:${port}`);
  const environment = { REDIS_CONNECTION_TYPE: 'cluster', REDIS_NODES: nodes.join() };
  const startNode = (port: number) =>
    startRedis(port, ['cluster-enabled yes', `cluster-port ${port + 3}`]);
  beforeAll(async () => {
    await Promise.all(ports.map(startNode));
    await cli(ports[0]!, `--cluster create ${nodes.join(' ')} --cluster-yes`);
  });

  behavesAsASharedCache(environment);

  it('trusts no old data from a node that restarted', async () => {
    const cache = connect(environment);
    const shareMany = () => Promise.all(Array.from({ length: 30 }, () => share(cache, cache)));
    const keys = await shareMany();
    await cli(ports[0]!, 'save');
    await killRedis(ports[0]!);
    cache.invalidate(keys);
    await startNode(ports[0]!);

    await shareMany();
    for (const key of keys) expect(await valueOf(cache, key)).toBeUndefined();
  });
});

describe('over TLS, with a certificate that names a host and no address', () => {
  const ports = [TLS_PORT, TLS_PORT + 1, TLS_PORT + 2];
  const [master, sentinel] = [TLS_PORT + 6, TLS_PORT + 7];
  const secure = { TB_REDIS_SSL_ENABLED: 'true', TB_REDIS_SSL_PEM_CERT: certificate.certFile };
  const at = (type: string, host: string, port: number) => ({
    ...secure,
    REDIS_CONNECTION_TYPE: type,
    REDIS_HOST: host,
    REDIS_PORT: `${port}`,
    REDIS_NODES: `${host}:${port}`,
    REDIS_SENTINELS: `${host}:${port}`,
    REDIS_SENTINEL_PASSWORD: PASSWORD,
  });
  beforeAll(async () => {
    await Promise.all([
      ...ports.map((port) => startRedis(port, ['cluster-enabled yes', `cluster-port ${port + 3}`])),
      startRedis(master),
    ]);
    const nodes = ports.map((port) => `127.0.0.1:${port}`).join(' ');
    await cli(TLS_PORT, `--cluster create ${nodes} --cluster-yes`);
    const watch = [`monitor mymaster 127.0.0.1 ${master} 1`, `auth-pass mymaster ${PASSWORD}`];
    await startRedis(
      sentinel,
      watch.map((line) => `sentinel ${line}`),
      '--sentinel',
    );
  });

  it.each([
    ['cluster', TLS_PORT],
    ['sentinel', sentinel],
  ])('a %s may announce addresses', async (type, port) => {
    const cache = connect(at(type, 'localhost', port));

    expect(await Promise.all(Array.from({ length: 20 }, () => share(cache, cache)))).toHaveLength(
      20,
    );
  });

  it('a server under a name that its certificate lacks is refused', async () => {
    const client = createRedisClient(testRuntime(at('standalone', '127.0.0.1', master)).settings);
    const [error] = await once(client, 'error').finally(() => client.disconnect());

    expect(error.code).toBe('ERR_TLS_CERT_ALTNAME_INVALID');
  });

  it.each(['standalone', 'sentinel', 'cluster'])('a %s is told the name', async (type) => {
    const names = [];
    const server = await listening(
      createTlsServer(certificate, (socket) =>
        names.push(socket.on('error', () => undefined).servername),
      ),
    );
    connect(at(type, 'localhost', server.port));

    await eventually(() => expect(names[0]).toBe('localhost')).finally(server.close);
  });
});
