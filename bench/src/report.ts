import type { IngestResult } from './ingest.js';

const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });

export function microsPerMessage({ usage, stored }: IngestResult): number {
  return usage.reduce((sum, { cpuMicros }) => sum + cpuMicros, 0) / stored;
}

export function reportRows(result: IngestResult, baselineMicros?: number): [string, string][] {
  const { devices, acknowledged, stored, seconds, latencyMs, usage } = result;
  const micros = microsPerMessage(result);
  const rows: [string, string][] = [
    ['Devices', `${whole.format(devices)}, a connection each, QoS 1, three keys a message`],
    [
      'Messages stored',
      `${whole.format(stored)} of ${whole.format(acknowledged)} acknowledged, in ${seconds.toFixed(1)} s`,
    ],
    ['Stored per second', whole.format(stored / seconds)],
    [
      'Acknowledgement',
      Object.entries(latencyMs)
        .map(([name, ms]) => `${name} ${ms.toFixed(1)} ms`)
        .join(', '),
    ],
    [
      'CPU per message',
      usage.length > 0 ? `${micros.toFixed(1)} µs` : 'not measured: name the processes with --pid',
    ],
    ...usage.map(({ name, cpuMicros, memoryBytes }): [string, string] => [
      `  ${name}`,
      `${(cpuMicros / stored).toFixed(1)} µs, ${whole.format(memoryBytes / 1e6)} MB of memory`,
    ]),
  ];
  if (baselineMicros !== undefined) {
    rows.push(
      ['Row-per-point baseline', `${baselineMicros.toFixed(1)} µs`],
      ['Ratio to the baseline', `${(micros / baselineMicros).toFixed(2)}×`],
    );
  }
  return rows;
}
