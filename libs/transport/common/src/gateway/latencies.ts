import { type Json, JsonNumber, type JsonObject, toObject } from '@thornbill/model';
import { optionalText } from '../payloads/fields.js';

const MAX_CONNECTORS = 1000;

class Spread {
  private count = 0;
  private sum = 0;
  private min = Infinity;
  private max = -Infinity;

  add(ms: number): void {
    this.count++;
    this.sum += ms;
    this.min = Math.min(this.min, ms);
    this.max = Math.max(this.max, ms);
  }

  entries(suffix: string): [string, Json][] {
    return Object.entries({ avg: this.sum / this.count, min: this.min, max: this.max }).map(
      ([name, ms]) => [name + suffix, new JsonNumber(String(Math.round(ms)))],
    );
  }
}

/** How long readings spent in a gateway and on their way here, by connector. */
export class Latencies {
  private readonly connectors = new Map<string, { inGateway: Spread; inTransit: Spread }>();

  /** Takes the `metadata` out of a telemetry element. One that tells no times is a value like any other. */
  takeFrom(element: Json, now: number): void {
    const metadata = element instanceof Map ? element.get('metadata') : undefined;
    if (!(metadata instanceof Map) || !metadata.has('connector')) return;
    const [receivedTs = NaN, publishedTs = NaN] = ['receivedTs', 'publishedTs'].map((name) =>
      Number(optionalText(metadata, name) || NaN),
    );
    if (!Number.isFinite(publishedTs - receivedTs)) return;
    toObject(element, 'Telemetry').delete('metadata');
    const name = optionalText(metadata, 'connector');
    const connector = this.connectors.get(name) ?? {
      inGateway: new Spread(),
      inTransit: new Spread(),
    };
    if (this.connectors.size < MAX_CONNECTORS) this.connectors.set(name, connector);
    connector.inGateway.add(publishedTs - receivedTs);
    connector.inTransit.add(now - publishedTs);
  }

  /** The telemetry for what was gathered since the last call, if anything was. */
  drain(): JsonObject | undefined {
    if (this.connectors.size === 0) return undefined;
    const metrics: JsonObject = new Map();
    for (const [name, { inGateway, inTransit }] of this.connectors)
      metrics.set(
        name,
        new Map([...inGateway.entries('GwLatency'), ...inTransit.entries('TransportLatency')]),
      );
    this.connectors.clear();
    return new Map([['gatewayMetrics', metrics]]);
  }
}
