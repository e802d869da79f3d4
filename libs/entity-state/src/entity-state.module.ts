import { Global, Module } from '@nestjs/common';
import type { Schema } from '@thornbill/database';
import { EntityStateTable } from './entity-state-table.js';
import { EntityStates } from './entity-states.js';
import { HeldMessageTable } from './held/held-message-table.js';
import { createEntityState } from './migrations/create-entity-state.js';
import { createRuleState } from './migrations/create-rule-state.js';
import { ReplayRetention } from './replay-retention.js';

export const entityStateSchema: Schema = {
  entities: [],
  migrations: [createRuleState, createEntityState],
};

const services = [EntityStates, EntityStateTable, HeldMessageTable, ReplayRetention];

@Global()
@Module({ providers: services, exports: services })
export class EntityStateModule {}
