import { type Command, InvalidArgumentError } from 'commander';
import { commandWithLogin, type LoginOptions } from './login-options.js';

interface Options extends LoginOptions {
  readonly mqtt?: string;
  readonly devices: number;
  readonly seconds: number;
  readonly rate?: number;
  readonly pid?: number[];
}

function positive(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number above 0.');
}

export function benchCommand(): Command {
  const command = commandWithLogin('bench');
  return command
    .description(
      "drive any server that speaks ThingsBoard's API with MQTT telemetry, and count what it stores",
    )
    .option('--mqtt <url>', 'its MQTT address (default: port 1883 of the same host)')
    .option(
      '--devices <count>',
      'devices to create, each with a connection, and delete afterwards',
      positive,
      5000,
    )
    .option('--seconds <count>', 'how long to measure', positive, 20)
    .option(
      '--rate <count>',
      'messages a second (default: as fast as they are acknowledged)',
      positive,
    )
    .option(
      '--pid <pid...>',
      'local processes whose CPU and memory count, with their children',
      (text, pids?: number[]) => [...(pids ?? []), positive(text)],
    )
    .action(async ({ url, mqtt, pid = [], ...options }: Options) => {
      const { reportRows, runIngest } = await import('@thornbill/bench');
      try {
        const result = await runIngest({
          ...options,
          restUrl: url,
          mqttUrl: mqtt ?? `mqtt://${new URL(url).hostname}:1883`,
          processes: new Map(pid.map((each) => [`process ${each}`, [each]])),
          deleteDevices: true,
        });
        for (const [label, value] of reportRows(result)) console.log(label.padEnd(24) + value);
        if (result.stored < result.acknowledged) process.exitCode = 1;
      } catch (error) {
        command.error(error instanceof Error ? error.message : String(error));
      }
    });
}
