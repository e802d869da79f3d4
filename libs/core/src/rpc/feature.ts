import type { CoreFeature } from '../core-feature.js';
import { AwaitedOutcomes } from './awaited-outcomes.js';
import { RestCalls } from './rest-calls.js';
import { RpcController } from './rpc.controller.js';

export const rpcFeature: CoreFeature = {
  controllers: [RpcController],
  services: [AwaitedOutcomes, RestCalls],
};
