import { Global, Module } from '@nestjs/common';
import { Queue, QueueClient } from '@thornbill/queue';
import { Lifecycle, Outages, Self, Settings } from '@thornbill/runtime';
import { JsEngine } from './js/js-engine.js';
import { LocalJsEngine } from './js/local-js-engine.js';
import { JS_EVAL_API, RemoteJsEngine } from './js/remote-js-engine.js';
import { Scripts } from './scripts.js';

function createJsEngine(
  settings: Settings,
  { serviceId }: Self,
  queue: Queue,
  outages: Outages,
  lifecycle: Lifecycle,
): JsEngine {
  if (settings.JS_EVALUATOR === 'local') {
    const engine = new LocalJsEngine();
    lifecycle.add('connections', { stop: () => engine.close() });
    return engine;
  }
  const client = new QueueClient(queue, {
    api: JS_EVAL_API,
    serviceId,
    timeoutMs: 10_000,
    maxPending: 100_000,
  });
  const engine = new RemoteJsEngine(client, outages);
  lifecycle.add('services', { start: () => client.connect(), stop: () => engine.close() });
  return engine;
}

@Global()
@Module({
  providers: [
    {
      provide: JsEngine,
      useFactory: createJsEngine,
      inject: [Settings, Self, Queue, Outages, Lifecycle],
    },
    Scripts,
  ],
  exports: [Scripts],
})
export class ScriptingModule {}
