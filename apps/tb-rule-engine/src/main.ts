import { runService } from '@thornbill/runtime/service';
import { TbRuleEngineModule } from './tb-rule-engine.module.js';

await runService(() => ({ roles: ['tb-rule-engine'], modules: [TbRuleEngineModule] }));
