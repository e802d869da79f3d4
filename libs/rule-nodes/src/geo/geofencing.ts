import { MS_IN, timeUnit } from '@thornbill/entities';
import { BadInputError, isInsideCircle, isInsidePolygon, type RuleMessage } from '@thornbill/model';
import { FALSE, type Origin, type Outcome, routeTo, RuleNode, TRUE } from '@thornbill/rule-engine';
import { z } from 'zod';
import { Once } from '../common/applied.js';
import { membersOf } from '../common/body.js';
import { EntityNode } from '../common/entity-node.js';
import { numberOf } from '../common/numbers.js';
import { booleanField, integerField, textField } from '../configuration-fields.js';

const measure = z.coerce.number().nullish();
const fence = z.object({
  latitudeKeyName: textField,
  longitudeKeyName: textField,
  perimeterType: z.enum(['POLYGON', 'CIRCLE']).nullish(),
  fetchPerimeterInfoFromMessageMetadata: booleanField,
  perimeterKeyName: textField,
  polygonsDefinition: textField,
  centerLatitude: measure,
  centerLongitude: measure,
  range: measure,
  rangeUnit: z.string().nullish(),
});
const events = fence.extend({
  reportPresenceStatusOnEachMessage: booleanField,
  minInsideDuration: integerField,
  minOutsideDuration: integerField,
  minInsideDurationTimeUnit: timeUnit.nullish(),
  minOutsideDurationTimeUnit: timeUnit.nullish(),
});

const DEFAULTS = {
  latitudeKeyName: 'latitude',
  longitudeKeyName: 'longitude',
  perimeterType: 'POLYGON',
  fetchPerimeterInfoFromMessageMetadata: true,
  perimeterKeyName: 'ss_perimeter',
};

@RuleNode({
  type: 'org.thingsboard.rule.engine.geo.TbGpsGeofencingFilterNode',
  name: 'gps geofencing filter',
  category: 'FILTER',
  description: 'Tests whether a position is inside a polygon or a circle.',
  labels: ['True', 'False'],
  configuration: fence,
  defaults: DEFAULTS,
})
export class GeofencingFilter extends EntityNode<typeof fence> {
  onMessage(message: RuleMessage): Outcome {
    return isInside(this.settings, message) ? TRUE : FALSE;
  }
}

@RuleNode({
  type: 'org.thingsboard.rule.engine.geo.TbGpsGeofencingActionNode',
  name: 'gps geofencing events',
  category: 'ACTION',
  description: 'Tells when the originator enters, leaves, or stays inside or outside a fence.',
  labels: ['Success', 'Entered', 'Left', 'Inside', 'Outside'],
  configuration: events,
  defaults: {
    ...DEFAULTS,
    reportPresenceStatusOnEachMessage: true,
    minInsideDuration: 1,
    minOutsideDuration: 1,
    minInsideDurationTimeUnit: 'MINUTES',
    minOutsideDurationTimeUnit: 'MINUTES',
  },
  upgrades: [(old) => (old.reportPresenceStatusOnEachMessage ??= false)],
})
export class GeofencingEvents extends EntityNode<typeof events> {
  private readonly once = new Once<string, { inside: boolean; since: number; stayed: boolean }>(
    this.context,
  );

  async onMessage(message: RuleMessage, origin: Origin): Promise<Outcome> {
    const { settings } = this;
    const inside = isInside(settings, message);
    const side = inside ? 'Inside' : 'Outside';
    const minimumMs =
      settings[`min${side}Duration`] * MS_IN[settings[`min${side}DurationTimeUnit`] ?? 'MINUTES'];
    const label = await this.once.apply(message, origin, (state) => {
      if (state?.inside !== inside)
        return {
          result: inside ? 'Entered' : 'Left',
          state: { inside, since: message.ts, stayed: false },
        };
      const isDue =
        !settings.reportPresenceStatusOnEachMessage &&
        !state.stayed &&
        message.ts - state.since > minimumMs;
      return { result: isDue ? side : undefined, state: { ...state, stayed: true } };
    });
    return routeTo(label ?? (settings.reportPresenceStatusOnEachMessage ? side : 'Success'));
  }
}

function isInside(settings: z.output<typeof fence>, message: RuleMessage): boolean {
  const { metadata } = message;
  const body = membersOf(message);
  const coordinate = (key: string): number => {
    const number = numberOf(body?.get(key) ?? metadata[key]);
    if (number === undefined) throw new BadInputError(`The message has no number "${key}"`);
    return number;
  };
  const position = [
    coordinate(settings.latitudeKeyName),
    coordinate(settings.longitudeKeyName),
  ] as const;
  const isFetched = settings.fetchPerimeterInfoFromMessageMetadata;
  const text = isFetched
    ? metadata[settings.perimeterKeyName || 'perimeter']
    : settings.perimeterType !== 'CIRCLE' && settings.polygonsDefinition;
  if (text) {
    const shape: unknown = JSON.parse(text);
    return Array.isArray(shape)
      ? isInsidePolygon(position, shape)
      : isInsideCircle(position, shape);
  }
  if (isFetched && settings.perimeterKeyName)
    throw new BadInputError(`The metadata has no fence "${settings.perimeterKeyName}"`);
  const circle = isFetched ? metadata : settings;
  return isInsideCircle(position, {
    latitude: circle.centerLatitude,
    longitude: circle.centerLongitude,
    radius: circle.range,
    radiusUnit: circle.rangeUnit,
  });
}
