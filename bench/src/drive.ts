import { createHistogram, type RecordableHistogram } from 'node:perf_hooks';
import type { MqttDevice } from './mqtt-device.js';

export interface Drive {
  /** In microseconds, one per acknowledged message. */
  readonly latencies: RecordableHistogram;
  /** In the order of their last acknowledgements. */
  readonly finishers: readonly MqttDevice[];
}

const PACING_TICK_MS = 1;
const LAST_ACK_TIMEOUT_MS = 120_000;

/** Publishes for a time, at a rate or flat out, and resolves once every publish is acknowledged. */
export function drive(
  devices: readonly MqttDevice[],
  seconds: number,
  rate: number | undefined,
  onPaced?: (device: MqttDevice) => void,
): Promise<Drive> {
  const latencies = createHistogram();
  const startedAt = performance.now();
  const endsAt = startedAt + seconds * 1000;
  const idle = new Set(devices);
  let sent = 0;
  const timers: NodeJS.Timeout[] = [];

  return new Promise<Drive>((resolve, reject) => {
    const pace = (): void => {
      const now = performance.now();
      if (now >= endsAt) {
        if (idle.size === devices.length) resolve({ latencies, finishers: [...idle] });
        return;
      }
      for (const device of idle) {
        const dueAt = rate === undefined ? now : startedAt + (sent * 1000) / rate;
        if (dueAt > now) return;
        idle.delete(device);
        sent++;
        device.publish();
        // A message that had to wait for a free device was late from the moment that it was due.
        if (rate !== undefined) device.sentAt = Math.min(device.sentAt, dueAt + PACING_TICK_MS);
        onPaced?.(device);
      }
    };
    for (const device of devices) {
      device.onClose = reject;
      device.onAck = () => {
        const now = performance.now();
        latencies.record(Math.max(1, Math.round((now - device.sentAt) * 1000)));
        if (rate === undefined && now < endsAt) device.publish();
        else idle.add(device);
      };
    }
    timers.push(
      setInterval(pace, PACING_TICK_MS),
      setTimeout(
        () => reject(new Error('The server stopped acknowledging')),
        seconds * 1000 + LAST_ACK_TIMEOUT_MS,
      ),
    );
  }).finally(() => timers.forEach(clearTimeout));
}
