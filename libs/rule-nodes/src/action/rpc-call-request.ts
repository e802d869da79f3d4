import { DeviceTasks } from '@thornbill/entities';
import { RPC_CONTINUATION, type RpcRequest } from '@thornbill/messages';
import {
  BadInputError,
  deriveId,
  isUuid,
  type Json,
  parseJson,
  type RuleMessage,
  stringifyJson,
  toObject,
} from '@thornbill/model';
import {
  FAILURE_LABEL,
  type NodeBehaviour,
  type NodeContext,
  type Outcome,
  RuleNode,
  SUCCESS,
} from '@thornbill/rule-engine';
import { whenDone } from '@thornbill/runtime';
import { z } from 'zod';
import { integerField } from '../configuration-fields.js';

const DEFAULT_TIMEOUT_SECONDS = 60;
const MAX_RETRIES = 2 ** 31 - 1;
/** The branch ends here, and goes on as a new message once the call has an outcome. */
const HANDED_OVER: Outcome = { labels: [] };

const configuration = z.object({ timeoutInSeconds: integerField });
const continuationData = z.object({ type: z.string(), outcome: z.string(), text: z.string() });

@RuleNode({
  type: 'org.thingsboard.rule.engine.rpc.TbSendRPCRequestNode',
  name: 'rpc call request',
  category: 'ACTION',
  description:
    "Calls the originator, a device, with the body's `method` and `params`. Its reply goes on.",
  labels: SUCCESS.labels,
  configuration,
})
export class RpcCallRequest implements NodeBehaviour {
  private readonly tasks: DeviceTasks;

  constructor(
    private readonly settings: z.output<typeof configuration>,
    private readonly context: NodeContext,
  ) {
    this.tasks = context.use(DeviceTasks);
  }

  async onMessage(message: RuleMessage): Promise<Outcome> {
    if (message.type === RPC_CONTINUATION) return resume(message);
    if (message.originator.entityType !== 'DEVICE')
      throw new BadInputError('Message originator is not a device entity!');
    const request = this.requestOf(message);
    await whenDone((done) =>
      this.tasks.send(this.context.tenantId, message.originator.id, request, done),
    );
    return HANDED_OVER;
  }

  private requestOf(message: RuleMessage): RpcRequest {
    const { nodeId, chainId } = this.context;
    const body = toObject(parseJson(message.data), 'The body');
    const [method, params, additionalInfo = null] = ['method', 'params', 'additionalInfo'].map(
      (name) => body.get(name),
    );
    if (typeof method !== 'string')
      throw new BadInputError('Method is not present in the message!');
    if (params === undefined) throw new BadInputError('Params are not present in the message!');

    const {
      requestUUID = '',
      originServiceId,
      expirationTime,
      oneway,
      persistent,
      retries,
    } = message.metadata;
    // From the message's own time and id, so that a replay is the same call.
    const timeoutMs = (this.settings.timeoutInSeconds || DEFAULT_TIMEOUT_SECONDS) * 1000;
    const id = deriveId(message.id, nodeId, message.originator.id, message.data);
    return {
      kind: 'rpcRequest',
      call: {
        id: isUuid(requestUUID) ? requestUUID : id,
        method,
        params: jsonTextOf(params),
        expiresAt: wholeNumberIn(expirationTime, Number.MAX_SAFE_INTEGER) ?? message.ts + timeoutMs,
        isOneway: oneway?.toLowerCase() === 'true',
        isPersistent: persistent?.toLowerCase() === 'true',
      },
      retries: wholeNumberIn(retries, MAX_RETRIES),
      additionalInfo: additionalInfo === null ? null : jsonTextOf(additionalInfo),
      originServiceId: isUuid(requestUUID) ? originServiceId : undefined,
      continuation: {
        ...message,
        id,
        type: RPC_CONTINUATION,
        data: message.type,
        ruleChainId: chainId,
        ruleNodeId: nodeId,
      },
    };
  }
}

/** A call that times out has been told to its caller and lost no data, so it leaves no dead letter. */
function resume(message: RuleMessage): Outcome {
  const { type, outcome, text } = continuationData.parse(JSON.parse(message.data));
  return outcome === 'OK'
    ? { ...SUCCESS, message: { ...message, type, data: text || '{}' } }
    : {
        labels: [FAILURE_LABEL],
        message: { ...message, type, data: JSON.stringify({ error: outcome }) },
      };
}

/** A string that holds JSON stands for that JSON, which is how the REST API passes it. */
function jsonTextOf(json: Json): string {
  if (typeof json !== 'string') return stringifyJson(json);
  try {
    JSON.parse(json);
    return stringifyJson(parseJson(json));
  } catch {
    return JSON.stringify(json);
  }
}

function wholeNumberIn(text: string | undefined, max: number): number | undefined {
  return text !== undefined && /^\d+$/.test(text) ? Math.min(Number(text), max) : undefined;
}
