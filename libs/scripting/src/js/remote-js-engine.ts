import { type JsCall, jsEval, type JsResult } from '@thornbill/messages';
import type { QueueClient } from '@thornbill/queue';
import type { Outages } from '@thornbill/runtime';
import { JsEngine } from './js-engine.js';

export const JS_EVAL_API = 'js_eval';

/** A script's own failure is an answer. No answer is an outage, and no fault of the message. */
export class RemoteJsEngine extends JsEngine {
  private isClosed = false;

  constructor(
    private readonly client: QueueClient,
    private readonly outages: Outages,
  ) {
    super();
  }

  run(call: JsCall): Promise<JsResult> {
    return this.outages.waitOut(
      'js-executor',
      () => !this.isClosed,
      () => this.client.call(jsEval, call),
    );
  }

  close(): Promise<void> {
    this.isClosed = true;
    return this.client.close();
  }
}
