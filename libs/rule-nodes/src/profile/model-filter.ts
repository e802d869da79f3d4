import { EventRecorder, type ModelProperty, type Rules } from '@thornbill/entities';
import {
  type JsonObject,
  parseJson,
  POST_ATTRIBUTES,
  POST_TELEMETRY,
  type RuleMessage,
  stringifyJson,
  toObject,
  toSamples,
} from '@thornbill/model';
import { END, type Origin, type Outcome, RuleNode, success, SUCCESS } from '@thornbill/rule-engine';
import { noConfiguration } from '../configuration-fields.js';
import { fitted, Misfit } from './fitting.js';
import { ProfileNode } from './profile-node.js';

@RuleNode({
  type: 'org.thingsboard.rule.engine.transform.TbTransformAndModelFilterMsgNode',
  name: 'model filter',
  category: 'TRANSFORMATION',
  description:
    "Holds a device's telemetry and attributes to its profile's thing model. What it removes is recorded as an error event on the device.",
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
    const parts: JsonObject[] = isTelemetry
      ? toSamples(body).map(({ members }) => members)
      : [toObject(body, 'The body')];
    const removals: string[] = [];
    for (const members of parts) {
      for (const [key, json] of members) {
        const property = properties.get(key);
        if (json === null || (property === undefined && model.allowUnknownKeys)) continue;
        const value = property ? fitted(json, property) : new Misfit('is not in the model');
        if (value instanceof Misfit) {
          members.delete(key);
          removals.push(`${key}=${stringifyJson(json).slice(0, 100)} ${value.reason}`);
        } else members.set(key, value);
      }
    }
    if (removals.length > 0) {
      this.events.error(
        this.context.tenantId,
        message.originator.id,
        'modelFilter',
        `Removed: ${removals.join('; ')}`,
      );
      if (parts.every(({ size }) => size === 0)) return END;
    }
    return success({ ...message, data: stringifyJson(body) });
  }

  private indexOf(listed: ModelProperty[]): Map<string, ModelProperty> {
    let index = this.indexes.get(listed);
    if (index === undefined)
      this.indexes.set(listed, (index = new Map(listed.map((each) => [each.key, each]))));
    return index;
  }
}
