import { readSettings, SETTING_GROUPS } from '@thornbill/runtime';
import { ServiceProcess } from '@thornbill/tools';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { succeed } from '../../harness/commands.js';
import { TOOLS_PATH } from './tools.js';

const dockerfile = readFileSync('docker/Dockerfile', 'utf8');
const instruction = (pattern: RegExp) => pattern.exec(dockerfile.split(/^FROM /m).at(-1))[1];

const KNOWN_VARIABLES = [
  ...Object.values(SETTING_GROUPS).flatMap((group) => Object.keys(group)),
  ...['PGPASSWORD', 'THORNBILL_CHECK_PASSWORD'],
];
const PORT_SETTINGS = {
  http: 'HTTP_BIND_PORT',
  metrics: 'THORNBILL_METRICS_PORT',
  mqtt: 'MQTT_BIND_PORT',
  mqtts: 'MQTT_SSL_BIND_PORT',
  coap: 'COAP_BIND_PORT',
};

/** The files of the Dockerfile's last stage, in a folder that stands for its root. */
export class Image {
  private readonly started: ServiceProcess[] = [];

  private constructor(private readonly root: string) {}

  static async assemble() {
    const root = mkdtempSync(join(tmpdir(), 'thornbill-image-'));
    const assembled = /docker\/assemble\.sh (\S+)/.exec(dockerfile)[1];
    const copiedTo = instruction(new RegExp(`^COPY --from=build ${assembled} (\\S+)$`, 'm'));
    await succeed('docker/assemble.sh', [join(root, copiedTo)]);
    return new Image(root);
  }

  /** A new folder, as a volume. */
  newVolume() {
    return mkdtempSync(join(this.root, 'volume-'));
  }

  /**
   * Runs a container as a process. Its listeners get free ports, and `portOf` tells which took the
   * place of one that it would have had.
   */
  run(environment, command = JSON.parse(instruction(/^CMD (.*)$/m))) {
    const unknown = Object.keys(environment).filter((name) => !KNOWN_VARIABLES.includes(name));
    if (unknown.length > 0) throw new Error(`Thornbill has no setting ${unknown}`);
    const settings = readSettings(environment);
    const anyPorts = Object.values(PORT_SETTINGS).map((name) => [name, settings[name] ? '0' : '']);
    const service = new ServiceProcess(
      'thornbill',
      {
        NODE_ENV: instruction(/^ENV NODE_ENV=(.*)$/m),
        NODE_OPTIONS: `${instruction(/^ENV NODE_OPTIONS=(.*)$/m)} ${process.env.NODE_OPTIONS}`,
        PATH: this.root + instruction(/^ENV PATH=(.*)$/m).replace('$PATH', TOOLS_PATH),
        THORNBILL_DATA_DIR: this.root + instruction(/^ENV THORNBILL_DATA_DIR=(.*)$/m),
        ...environment,
        ...Object.fromEntries(anyPorts),
        MQTT_SSL_BIND_ADDRESS: '127.0.0.1',
      },
      { command, cwd: this.root + instruction(/^WORKDIR (.*)$/m) },
    );
    this.started.push(service);
    const portOf = (number: number, protocol = 'TCP') => {
      const [, port] =
        [...service.ports].find(
          ([listener]) =>
            settings[PORT_SETTINGS[listener]] === number &&
            (listener === 'coap') === (protocol === 'UDP'),
        ) ?? [];
      if (port === undefined) throw new Error(`Nothing listens on ${number}/${protocol}`);
      return port;
    };
    return Object.assign(service, { portOf });
  }

  /** The Dockerfile's HEALTHCHECK. Rejects if it fails. */
  checkHealth(service: ServiceProcess) {
    const [file, ...args] = JSON.parse(instruction(/^HEALTHCHECK .*? CMD (.*)$/m));
    return succeed(file, args, {
      env: { PATH: TOOLS_PATH, HTTP_BIND_PORT: service.ports.get('http') },
    });
  }

  async stopAll() {
    await Promise.all(this.started.splice(0).map((service) => service.stop('SIGKILL')));
  }

  async destroy() {
    await this.stopAll();
    rmSync(this.root, { recursive: true });
  }
}
