import type { DynamicModule, Type } from '@nestjs/common';
import { bootEmbeddedServerEarly } from '@thornbill/database/embedded';
import { PROTOCOLS, type Role, type TransportName, transportNameOf } from '@thornbill/model';
import { type Settings, StartupError } from '@thornbill/runtime';
import { runService, type ServiceDefinition } from '@thornbill/runtime/service';

type Modules = Promise<(Type | DynamicModule)[]>;

// Loaded on demand, so that a process pays only for its own roles.

async function queue(): Modules {
  return [(await import('@thornbill/queue')).QueueModule];
}

async function storage(): Modules {
  const [{ EntitiesModule }, { FEATURES }, { JournalModule }] = await Promise.all([
    import('@thornbill/entities'),
    import('@thornbill/rules'),
    import('@thornbill/database'),
  ]);
  return [EntitiesModule.of(FEATURES), JournalModule];
}

async function core(): Modules {
  return [(await import('@thornbill/core')).CoreModule];
}

async function nodes(): Modules {
  const [{ NodeCatalogueModule }, { RULE_NODES }] = await Promise.all([
    import('@thornbill/rule-engine'),
    import('@thornbill/rule-nodes'),
  ]);
  return [NodeCatalogueModule.of(RULE_NODES)];
}

async function ruleEngine(): Modules {
  return [(await import('@thornbill/rule-engine')).RuleEngineModule];
}

async function jsExecutor(): Modules {
  return [(await import('@thornbill/scripting')).JsExecutorModule];
}

const TRANSPORTS: Record<TransportName, () => Modules> = {
  MQTT: async () => [(await import('@thornbill/transport-mqtt')).MqttTransportModule],
  HTTP: async () => [(await import('@thornbill/transport-http')).HttpTransportModule],
  COAP: async () => [(await import('@thornbill/transport-coap')).CoapTransportModule],
};

async function define(settings: Settings): Promise<ServiceDefinition> {
  const type = settings.TB_SERVICE_TYPE;
  const roles: Role[] =
    type === 'monolith' ? ['tb-core', 'tb-rule-engine', 'tb-transport'] : [type];
  const names = PROTOCOLS.map(transportNameOf);
  const enabled = names.filter((name) => settings[`${name}_ENABLED`]);
  const transports = roles.includes('tb-transport') ? enabled : [];
  if (type === 'tb-transport' && transports.length === 0) {
    const flags = names.map((name) => `${name}_ENABLED`);
    throw new StartupError(`A tb-transport needs one of ${flags.join(', ')}.`);
  }
  if (type === 'monolith' && settings.DATABASE_URL === undefined && !settings.ZOOKEEPER_ENABLED) {
    await bootEmbeddedServerEarly(settings.THORNBILL_DATA_DIR);
  }
  const modules = await Promise.all([
    queue(),
    ...(type === 'tb-transport' || type === 'js-executor' ? [] : [storage(), nodes()]),
    type === 'js-executor' ? jsExecutor() : [],
    roles.includes('tb-core') ? core() : [],
    roles.includes('tb-rule-engine') ? ruleEngine() : [],
    ...transports.map((name) => TRANSPORTS[name]()),
  ]);
  return {
    roles,
    transports,
    modules: modules.flat(),
    onReady: async (app) => {
      if (type === 'monolith') await (await import('./welcome.js')).printWelcome(app);
    },
  };
}

export function start(): Promise<void> {
  return runService(define);
}
