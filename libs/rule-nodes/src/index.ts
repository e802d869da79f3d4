import type { NodeClass } from '@thornbill/rule-engine';
import { RpcCallReply } from './action/rpc-call-reply.js';
import { RpcCallRequest } from './action/rpc-call-request.js';
import { SaveAttributes } from './action/save-attributes.js';
import { SaveTimeSeries } from './action/save-time-series.js';
import { MessageTypeSwitch } from './filter/message-type-switch.js';

export const RULE_NODES: readonly NodeClass[] = [
  MessageTypeSwitch,
  SaveTimeSeries,
  SaveAttributes,
  RpcCallRequest,
  RpcCallReply,
];
