import type { ModelProperty, Rules } from '@thornbill/entities';
import {
  type JsonObject,
  MODEL_FILTER_NODE,
  parseJson,
  POST_ATTRIBUTES,
  POST_TELEMETRY,
  type Json,
  JsonNumber,
  type RuleMessage,
  type Sample,
  stringifyJson,
  toObject,
  toSamples,
} from '@thornbill/model';
import {
  derivedMessage,
  failure,
  type Origin,
  type Outcome,
  RuleNode,
  success,
  SUCCESS,
} from '@thornbill/rule-engine';
import { EventRecorder } from '@thornbill/rules';
import { noConfiguration } from '../configuration-fields.js';
import { fitted, ModelViolation } from './fitting.js';
import { ProfileNode } from './profile-node.js';

@RuleNode({
  type: MODEL_FILTER_NODE,
  name: 'model filter',
  category: 'TRANSFORMATION',
  description:
    "Holds a device's telemetry and attributes to its profile's thing model. What does not fit fails by itself, and leaves an error event on the device.",
  labels: SUCCESS.labels,
  configuration: noConfiguration,
})
export class ModelFilter extends ProfileNode {
  private readonly events = this.context.use(EventRecorder);
  private readonly indexes = new WeakMap<ModelProperty[], Map<string, ModelProperty>>();

  onMessage(message: RuleMessage, origin: Origin): Outcome | Promise<Outcome> {
    const { type, originator } = message;
    const isUpload = type === POST_TELEMETRY || type === POST_ATTRIBUTES;
    return isUpload && originator.entityType === 'DEVICE' ? this.byRules(message, origin) : SUCCESS;
  }

  protected apply({ model }: Rules, message: RuleMessage): Outcome {
    if (model === undefined) return SUCCESS;
    const isTelemetry = message.type === POST_TELEMETRY;
    const listed = isTelemetry ? model.telemetry : model.attributes;
    if (!listed) return SUCCESS;
    const properties = this.indexOf(listed);
    const body = parseJson(message.data);
    const parts: Sample[] = isTelemetry
      ? toSamples(body)
      : [{ ts: undefined, members: toObject(body, 'The body') }];
    const violations: Json[] = [];
    const reasons = new Set<string>();
    const removals: string[] = [];
    for (const { ts, members } of parts) {
      const removed: JsonObject = new Map();
      for (const [key, json] of members) {
        const property = properties.get(key);
        if (json === null || (property === undefined && model.allowUnknownKeys)) continue;
        const value = property ? fitted(json, property) : new ModelViolation('is not in the model');
        if (value instanceof ModelViolation) {
          members.delete(key);
          removed.set(key, json);
          reasons.add(`${key} ${value.reason}`);
          removals.push(`${key}=${stringifyJson(json).slice(0, 100)} ${value.reason}`);
        } else members.set(key, value);
      }
      if (removed.size === 0) continue;
      violations.push(
        ts === undefined
          ? removed
          : new Map<string, Json>([
              ['ts', new JsonNumber(String(ts))],
              ['values', removed],
            ]),
      );
    }
    const fitting = success({ ...message, data: stringifyJson(body) });
    const [only] = violations;
    if (only === undefined) return fitting;
    this.events.error(
      this.context.tenantId,
      message.originator.id,
      'modelFilter',
      `Removed: ${removals.join('; ')}`,
    );
    // The cause names no value, so that the letters of one fault make one group.
    const refused = failure(
      new Error(`The thing model refuses a value: ${[...reasons].join('; ')}`),
      derivedMessage(message, 'violations', {
        data: stringifyJson(violations.length === 1 ? only : violations),
      }),
    );
    return parts.every(({ members }) => members.size === 0)
      ? refused
      : { ...fitting, also: [refused] };
  }

  private indexOf(listed: ModelProperty[]): Map<string, ModelProperty> {
    let index = this.indexes.get(listed);
    if (index === undefined)
      this.indexes.set(listed, (index = new Map(listed.map((each) => [each.key, each]))));
    return index;
  }
}
