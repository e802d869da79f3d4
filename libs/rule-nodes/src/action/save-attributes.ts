import {
  ATTRIBUTE_SCOPES,
  parseJson,
  POST_ATTRIBUTES,
  type RuleMessage,
  stringifyJson,
  toObject,
} from '@thornbill/model';
import {
  failure,
  type NodeBehaviour,
  type NodeContext,
  type Outcome,
  RuleNode,
  SUCCESS,
} from '@thornbill/rule-engine';
import { whenDone } from '@thornbill/runtime';
import { AttributeStore } from '@thornbill/telemetry';
import { z } from 'zod';
import { booleanField } from '../configuration-fields.js';
import { type Gate, gateFor, processingSettings } from './processing-settings.js';
import { storableValues } from './storable-values.js';

const configuration = z.object({
  scope: z.enum(ATTRIBUTE_SCOPES),
  updateAttributesOnlyOnValueChange: booleanField,
  processingSettings,
});

@RuleNode({
  type: 'org.thingsboard.rule.engine.telemetry.TbMsgAttributesNode',
  name: 'save attributes',
  category: 'ACTION',
  description:
    "Stores the body as the originator's attributes. Metadata `scope` overrides the scope.",
  labels: SUCCESS.labels,
  configuration,
})
export class SaveAttributes implements NodeBehaviour {
  private readonly store: AttributeStore;
  private readonly saves: Gate;

  constructor(
    private readonly settings: z.output<typeof configuration>,
    private readonly context: NodeContext,
  ) {
    this.store = context.use(AttributeStore);
    this.saves = gateFor(settings.processingSettings, 'attributes');
  }

  async onMessage(message: RuleMessage): Promise<Outcome> {
    if (message.type !== POST_ATTRIBUTES)
      return failure(new Error(`Unsupported message type ${message.type}`));
    const named = message.metadata.scope;
    const scope = named ? ATTRIBUTE_SCOPES.find((each) => each === named) : this.settings.scope;
    if (scope === undefined)
      return failure(new Error(`Unknown attribute scope ${JSON.stringify(named)}`));

    const { tenantId, tenant } = this.context;
    const { values, refused } = storableValues(
      toObject(parseJson(message.data), 'The body'),
      tenant,
    );
    if (values.size > 0 && this.saves(message, message.ts)) {
      const { originator, receivedUs } = message;
      const onlyOnChange = this.settings.updateAttributesOnlyOnValueChange;
      await whenDone((done) =>
        this.store.save(
          { tenantId, entityId: originator.id, scope, receivedUs, values, onlyOnChange },
          done,
        ),
      );
    }
    if (refused === undefined) return SUCCESS;
    return failure(new Error(`Not stored, because ${refused.problem}`), {
      ...message,
      data: stringifyJson(refused.members),
    });
  }
}
