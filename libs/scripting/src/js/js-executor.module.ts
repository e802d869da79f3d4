import { Controller, Module } from '@nestjs/common';
import { MessagePattern } from '@nestjs/microservices';
import { type JsCall, jsEval, type JsResult } from '@thornbill/messages';
import { Queue, serveRequests } from '@thornbill/queue';
import { Lifecycle, Logger, NestHost } from '@thornbill/runtime';
import { LocalJsEngine } from './local-js-engine.js';
import { JS_EVAL_API } from './remote-js-engine.js';

@Controller()
class JsExecutorController {
  private readonly engine = new LocalJsEngine();

  constructor(host: NestHost, queue: Queue, lifecycle: Lifecycle, logger: Logger) {
    lifecycle.add('connections', { stop: () => this.engine.close() });
    serveRequests({ host, queue, lifecycle, logger }, JS_EVAL_API, [jsEval]);
  }

  @MessagePattern(jsEval.pattern)
  run(call: JsCall): Promise<JsResult> {
    return this.engine.run(call);
  }
}

/** Runs JavaScript for services that have `JS_EVALUATOR=remote`. */
@Module({ controllers: [JsExecutorController] })
export class JsExecutorModule {}
