import { runService } from '@thornbill/runtime/service';
import { JsExecutorAppModule } from './js-executor.module.js';

await runService(() => ({ roles: ['js-executor'], modules: [JsExecutorAppModule] }));
