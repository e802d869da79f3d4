import { runService } from '@thornbill/runtime/service';
import { TbCoreModule } from './tb-core.module.js';

await runService(() => ({ roles: ['tb-core'], modules: [TbCoreModule] }));
