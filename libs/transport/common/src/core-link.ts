import { Injectable } from '@nestjs/common';
import type { CoreMessage, CoreTask } from '@thornbill/messages';
import { Queue, type Topic } from '@thornbill/queue';
import {
  type Done,
  Jobs,
  Lifecycle,
  type Log,
  Logger,
  Settings,
  throttledWarning,
  whenDone,
} from '@thornbill/runtime';
import type { Device } from './device.js';

const DEVICES_PER_REPORT = 10_000;

/** What a transport tells the tb-core that owns a device's partition. */
@Injectable()
export class CoreLink {
  private heard: Device[] = [];
  private readonly warn: Log;

  constructor(
    private readonly queue: Queue,
    settings: Settings,
    lifecycle: Lifecycle,
    jobs: Jobs,
    logger: Logger,
  ) {
    this.warn = throttledWarning(logger);
    jobs.add({
      name: 'activity reports',
      periodMs: settings.TB_TRANSPORT_SESSIONS_REPORT_TIMEOUT,
      scope: 'process',
      run: () => this.report(),
    });
    lifecycle.add('services', { stop: () => this.report() });
  }

  send(
    device: Pick<Device, 'tenantId' | 'originator' | 'coreTopic'>,
    task: CoreTask,
    done: Done = this.warnOfLoss,
  ): void {
    this.queue.send(
      device.coreTopic,
      { tenantId: device.tenantId, entityId: device.originator, task },
      done,
    );
  }

  /** Costs a message one assignment. Only the latest time of each interval is reported. */
  noteActivity(device: Device, now = Date.now()): void {
    if (device.heardAt === 0) this.heard.push(device);
    device.heardAt = now;
  }

  private async report(): Promise<void> {
    const byPartition = new Map<Topic<CoreMessage>, Device[]>();
    for (const device of this.heard) {
      const devices = byPartition.get(device.coreTopic);
      if (devices === undefined) byPartition.set(device.coreTopic, [device]);
      else devices.push(device);
    }
    this.heard = [];
    const sends: Promise<void>[] = [];
    for (const all of byPartition.values()) {
      for (let first = all[0]; first !== undefined; first = all[0]) {
        const devices = all.splice(0, DEVICES_PER_REPORT);
        const deviceIds = devices.map(({ id }) => id);
        const times = devices.map(({ heardAt }) => heardAt);
        for (const device of devices) device.heardAt = 0;
        sends.push(
          whenDone((done) => this.send(first, { kind: 'activityReport', deviceIds, times }, done)),
        );
      }
    }
    await Promise.all(sends);
  }

  private readonly warnOfLoss: Done = (err) => {
    if (err !== undefined) this.warn({ err }, 'A message for tb-core could not be sent');
  };
}
