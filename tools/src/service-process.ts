import { type Protocol, PROTOCOLS, transportNameOf } from '@thornbill/model';
import { type ChildProcess, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

export type App =
  'thornbill' | 'tb-core' | 'tb-rule-engine' | `transport-${Protocol}` | 'web-ui' | 'js-executor';
export type Environment = Readonly<Record<string, string>>;

/** How to run an app that is not the workspace's own build. */
export interface Launch {
  readonly command: readonly [string, ...string[]];
  readonly cwd?: string;
}

// As `npm start`, the package's command and the image run it.
const YOUNG_HEAP = '--max-semi-space-size=64';

const LOOPBACK = Object.fromEntries(
  PROTOCOLS.map(transportNameOf).flatMap((name) => [
    [`${name}_BIND_ADDRESS`, '127.0.0.1'],
    [`${name}_BIND_PORT`, '0'],
  ]),
);

/** One built app as a child process, on free loopback ports. Paths are relative to the workspace. */
export class ServiceProcess {
  /** Everything that it has printed. */
  output = '';
  /** By listener, such as `mqtt` or `metrics`. */
  readonly ports = new Map<string, number>();
  /** Rejects, with the output, if it ends first. */
  readonly ready: Promise<this>;
  /** Null if a signal ended it. */
  readonly exited: Promise<number | null>;
  private readonly child: ChildProcess;

  constructor(
    readonly app: App,
    readonly environment: Environment,
    { command, cwd }: Launch = {
      command: [process.execPath, YOUNG_HEAP, `dist/${app}/main.js`, 'start'],
    },
  ) {
    const { PATH, TMPDIR, NODE_OPTIONS } = process.env;
    // Nothing else is inherited, so that a variable of the shell cannot point it at a real database.
    const env = {
      PATH,
      TMPDIR,
      NODE_OPTIONS,
      ...LOOPBACK,
      THORNBILL_METRICS_PORT: '0',
      ...environment,
    };
    const child = spawn(command[0], command.slice(1), {
      env,
      cwd,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const killWithUs = (): void => void child.kill('SIGKILL');
    process.on('exit', killWithUs).setMaxListeners(0);
    this.child = child;
    this.exited = new Promise<number | null>((resolve) => child.once('close', resolve)).finally(
      () => process.off('exit', killWithUs),
    );
    this.ready = new Promise((resolve, reject) => {
      for (const input of [child.stdout, child.stderr]) {
        createInterface({ input }).on('line', (line) => this.read(line, () => resolve(this)));
      }
      void this.exited.then((code) =>
        reject(new Error(`${app} ended with ${String(code)}:\n${this.output}`)),
      );
    });
    this.ready.catch(() => undefined);
  }

  get pid(): number {
    return this.child.pid ?? 0;
  }

  get isRunning(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  url(listener: Protocol | 'metrics'): string {
    return `${listener === 'metrics' ? 'http' : listener}://127.0.0.1:${String(this.ports.get(listener))}`;
  }

  signal(signal: NodeJS.Signals): void {
    this.child.kill(signal);
  }

  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    this.signal(signal);
    return this.exited;
  }

  private read(line: string, onReady: () => void): void {
    this.output += `${line}\n`;
    if (!line.startsWith('{"level"')) return;
    const { msg, listener, port } = JSON.parse(line) as {
      msg: string;
      listener: string;
      port: number;
    };
    if (msg === 'Listening') this.ports.set(listener, port);
    if (msg === 'Ready') onReady();
  }
}
