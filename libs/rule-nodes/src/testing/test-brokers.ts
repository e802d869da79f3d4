import { eventually } from '@thornbill/runtime/testing/waiting';
import { listening } from '@thornbill/runtime/testing/servers';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';

export async function freePort() {
  const { port, close } = await listening(createServer());
  await close();
  return port;
}

/** Resolves once the program has printed `readyText`, with the way to end it and its children. */
async function launch(folder, [command, ...parameters], readyText, environment = {}) {
  const env = { PATH: process.env.PATH, HOME: folder, LANG: 'C.UTF-8', ...environment };
  const child = spawn(command, parameters, { cwd: folder, env, detached: true });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  const exited = once(child, 'exit');
  const stop = async () => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
    await exited;
  };
  await eventually(() => expect(output).toContain(readyText), 120_000).catch(async (error) => {
    await stop();
    throw error;
  });
  return stop;
}

export function startMosquitto(folder, lines) {
  // As root it would otherwise become a user who cannot read the folder.
  writeFileSync(join(folder, 'mosquitto.conf'), ['user root', ...lines, ''].join('\n'));
  return launch(folder, ['/usr/sbin/mosquitto', '-c', 'mosquitto.conf'], ' running');
}

export async function startRabbitMq(folder, port) {
  const names = { ERL_EPMD_ADDRESS: '127.0.0.1', ERL_EPMD_PORT: await freePort() };
  // Left to itself, Erlang starts a name server that outlives it.
  const stopNames = await launch(folder, ['epmd', '-d'], 'epmd running', names);
  writeFileSync(join(folder, 'plugins'), '[].');
  const stop = await launch(
    folder,
    ['/usr/lib/rabbitmq/bin/rabbitmq-server'],
    'Server startup complete',
    {
      ...names,
      RABBITMQ_NODENAME: 'test@localhost',
      RABBITMQ_NODE_IP_ADDRESS: '127.0.0.1',
      RABBITMQ_NODE_PORT: port,
      RABBITMQ_DIST_PORT: await freePort(),
      RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: '+S 1 -kernel inet_dist_use_interface {127,0,0,1}',
      RABBITMQ_MNESIA_BASE: folder,
      RABBITMQ_LOG_BASE: folder,
      RABBITMQ_LOGS: '-',
      RABBITMQ_ENABLED_PLUGINS_FILE: join(folder, 'plugins'),
    },
  ).catch(async (error) => {
    await stopNames();
    throw error;
  });
  return () => Promise.all([stop(), stopNames()]);
}
