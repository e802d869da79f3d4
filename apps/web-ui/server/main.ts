import { runService } from '@thornbill/runtime/service';
import { WebFilesModule } from '@thornbill/web-files';

await runService(() => ({ roles: [], modules: [WebFilesModule] }));
