import { newCertificate } from '@thornbill/runtime/testing';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { ownServer, portAboveShared } from '@thornbill/runtime/testing/servers';
import { withClient } from '@thornbill/tools';
import { chmodSync, chownSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { succeed } from '../../harness/commands.js';

const BASE = portAboveShared(200);
const PLAIN = { postgres: BASE, kafka: BASE + 1, controller: BASE + 2, redis: BASE + 4 };
const SECURE = { kafka: BASE + 5, zookeeper: BASE + 6, redis: BASE + 7 };

/** It would not survive being put into a URL as it is. */
const PASSWORD = 'p@ss/w0rd%:$(x)';

/** The four servers, each of which demands TLS, a client certificate and a password. */
export class SecureServers {
  readonly zookeeperPlain = `127.0.0.1:${BASE + 3}`;
  readonly servers = Object.fromEntries(
    ['postgres', 'kafka', 'zookeeper', 'redis'].map((name) => [name, ownServer(name, BASE)]),
  );
  private readonly folder = this.servers.postgres.folder;
  private readonly authority = newCertificate(this.folder, 'authority', { isAuthority: true });
  readonly certificate = newCertificate(this.folder, 'server', { issuer: this.authority });
  private readonly client = newCertificate(this.folder, 'thornbill', { issuer: this.authority });

  /** The chart's values that lead to them. */
  readonly values = {
    postgresql: { host: '127.0.0.1', port: PLAIN.postgres },
    kafka: { servers: [`127.0.0.1:${SECURE.kafka}`], replicationFactor: 1 },
    zookeeper: { servers: [`127.0.0.1:${SECURE.zookeeper}`] },
    redis: { servers: [`127.0.0.1:${SECURE.redis}`] },
  };

  readonly secret = {
    password: PASSWORD,
    'ca.crt': this.authority.own,
    'tls-combined.pem': this.client.key + this.client.own,
  };

  async start() {
    const keystore = this.file('server.pem', this.certificate.key + this.certificate.own);
    await Promise.all([
      this.startPostgres(),
      this.startKafka(keystore),
      this.startZooKeeper(keystore),
      this.startRedis(),
    ]);
  }

  destroy() {
    return Promise.all(Object.values(this.servers).map((server) => server.destroy()));
  }

  private file(name: string, text: string) {
    writeFileSync(join(this.folder, name), text);
    return join(this.folder, name);
  }

  private async startPostgres() {
    await this.servers.postgres.run('start');
    const data = join(this.folder, 'postgres/data');
    const { uid, gid } = statSync(data);
    const { keyFile, certFile } = this.certificate;
    chownSync(keyFile, uid, gid);
    chmodSync(keyFile, 0o600);
    const url = `postgres://postgres@127.0.0.1:${PLAIN.postgres}/postgres`;
    await withClient(url, async (client) => {
      writeFileSync(
        join(data, 'pg_hba.conf'),
        `host postgres postgres 127.0.0.1/32 trust
         hostssl thornbill thornbill 127.0.0.1/32 scram-sha-256 clientcert=verify-full`,
      );
      for (const statement of [
        `CREATE USER thornbill PASSWORD '${PASSWORD}'`,
        'CREATE DATABASE thornbill OWNER thornbill',
        `ALTER SYSTEM SET ssl_key_file = '${keyFile}'`,
        `ALTER SYSTEM SET ssl_cert_file = '${certFile}'`,
        `ALTER SYSTEM SET ssl_ca_file = '${this.authority.certFile}'`,
        'ALTER SYSTEM SET ssl = on',
        'SELECT pg_reload_conf()',
      ])
        await client.query(statement);
      await eventually(async () =>
        expect((await client.query('SHOW ssl')).rows).toEqual([{ ssl: 'on' }]),
      );
    });
  }

  private startKafka(keystore: string) {
    const properties = `
      listeners=PLAINTEXT://127.0.0.1:${PLAIN.kafka},CONTROLLER://127.0.0.1:${PLAIN.controller},SASL_SSL://127.0.0.1:${SECURE.kafka}
      sasl.enabled.mechanisms=SCRAM-SHA-512
      listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
      listener.name.sasl_ssl.ssl.client.auth=required
      ssl.keystore.type=PEM
      ssl.keystore.location=${keystore}
      ssl.truststore.type=PEM
      ssl.truststore.location=${this.authority.certFile}`;
    return this.servers.kafka.run('start', {
      THORNBILL_KAFKA_PROPERTIES: this.file('kafka.properties', properties),
      THORNBILL_KAFKA_SCRAM: `SCRAM-SHA-512=[name=thornbill,password=${PASSWORD}]`,
    });
  }

  private startZooKeeper(keystore: string) {
    const properties = `
      serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory
      secureClientPort=${SECURE.zookeeper}
      secureClientPortAddress=127.0.0.1
      ssl.keyStore.location=${keystore}
      ssl.trustStore.location=${this.authority.certFile}`;
    return this.servers.zookeeper.run('start', {
      THORNBILL_ZOOKEEPER_PROPERTIES: this.file('zookeeper.properties', properties),
    });
  }

  private async startRedis() {
    await this.servers.redis.run('start');
    const { keyFile, certFile } = this.certificate;
    const commands = [
      `CONFIG SET tls-key-file ${keyFile} tls-cert-file ${certFile} tls-ca-cert-file ${this.authority.certFile} tls-port ${SECURE.redis}`,
      `ACL SETUSER thornbill on >${PASSWORD} ~* +@all`,
    ];
    expect(await this.askRedis(commands.join('\n'))).toBe('OK\nOK\n');
  }

  askRedis(input: string) {
    return succeed('redis-cli', ['-h', '127.0.0.1', '-p', `${PLAIN.redis}`], { input });
  }
}
