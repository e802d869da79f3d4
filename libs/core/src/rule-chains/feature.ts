import type { CoreFeature } from '../core-feature.js';
import { ComponentController } from './component.controller.js';
import { EngineCallController } from './engine-call.controller.js';
import { EngineCalls } from './engine-calls.js';
import { RuleChainController } from './rule-chain.controller.js';
import { ScriptController } from './script.controller.js';
import { TransferController } from './transfer.controller.js';

export const ruleChainsFeature: CoreFeature = {
  controllers: [
    ComponentController,
    EngineCallController,
    RuleChainController,
    ScriptController,
    TransferController,
  ],
  services: [EngineCalls],
};
