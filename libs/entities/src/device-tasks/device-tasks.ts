import { Injectable } from '@nestjs/common';
import type { CoreTask } from '@thornbill/messages';
import { type Uuid, valueToJson } from '@thornbill/model';
import { Queue, Topics } from '@thornbill/queue';
import type { Done } from '@thornbill/runtime';
import { type AttributeChange, TelemetryWriter } from '@thornbill/telemetry';

/** The way to the tb-core that owns a device. It carries there the attribute changes that concern it. */
@Injectable()
export class DeviceTasks {
  constructor(
    private readonly queue: Queue,
    private readonly topics: Topics,
    writer: TelemetryWriter,
  ) {
    writer.onAttributesChanged((change, done) => {
      const task = change.entityType === 'DEVICE' ? taskFor(change) : undefined;
      if (task === undefined) done();
      else this.send(change.tenantId, change.entityId, task, done);
    });
  }

  /** `done` gets no error only once the task is durable. It reaches a device of that tenant only. */
  send(tenantId: Uuid, id: Uuid, task: CoreTask, done: Done): void {
    this.queue.send(
      this.topics.core(id),
      { tenantId, entityId: { entityType: 'DEVICE', id }, task },
      done,
    );
  }
}

function taskFor({
  scope,
  values,
  notifyDevice,
  receivedAt: ts = Date.now(),
}: AttributeChange): CoreTask | undefined {
  if (scope === 'SERVER_SCOPE' && values.has('inactivityTimeout'))
    return { kind: 'timeoutChanged' };
  if (scope !== 'SHARED_SCOPE' || !notifyDevice) return undefined;
  const entries = [...values];
  return {
    kind: 'attributeUpdate',
    updated: entries.flatMap(([key, value]) =>
      value === null ? [] : { key, json: valueToJson(value), ts },
    ),
    deleted: entries.flatMap(([key, value]) => (value === null ? key : [])),
  };
}
