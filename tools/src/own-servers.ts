import { type ServerName, servers } from './servers.js';

/** Installs and starts a set of servers apart from the tests', and deletes it afterwards, also on Ctrl-C. */
export async function withOwnServers(
  basePort: number,
  names: readonly ServerName[],
  use: (interrupted: Promise<never>) => Promise<void>,
): Promise<void> {
  const interrupted = new Promise<never>((_, reject) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => reject(new Interrupted()));
  });
  interrupted.catch(() => undefined);
  process.env.THORNBILL_SERVERS_PORT = String(basePort);
  delete process.env.THORNBILL_SERVERS_DIR;
  try {
    if (names.length > 0) {
      console.log(`Starting ${names.join(', ')}…`);
      for (const command of ['install', 'clean', 'start'] as const)
        await servers(command, ...names);
    }
    await use(interrupted);
  } catch (error) {
    if (!(error instanceof Interrupted)) {
      console.error(error);
      process.exitCode = 1;
    }
  }
  if (names.length > 0) await servers('clean', ...names);
  process.exit();
}

class Interrupted extends Error {}
