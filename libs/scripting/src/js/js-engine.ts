import type { JsCall, JsResult } from '@thornbill/messages';

/** Where JavaScript runs: in this process's workers, or in js-executor. */
export abstract class JsEngine {
  abstract run(call: JsCall): Promise<JsResult>;
}
