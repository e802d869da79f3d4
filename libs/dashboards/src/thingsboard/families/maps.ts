import type { Members } from '../../json.js';
import type { Key, KeyRole, Source } from '../../source.js';
import type { Template, Widget } from '../../widget.js';
import { actionOf } from '../actions.js';
import { chosen, rangesOf } from '../colors.js';
import type { Context, Draft } from '../context.js';
import type { Report } from '../report.js';
import { bodyIf, withContext } from '../functions.js';
import { imageOf } from '../images.js';
import {
  at,
  clamp,
  ifTrue,
  jsonText,
  list,
  lookUp,
  number,
  objects,
  text,
  texts,
} from '../read.js';
import { dataSources, joined, keyOf, SCOPES, sourceOf } from '../sources.js';
import { words } from '../words.js';

const STREET_MAP = 'OpenStreetMap.Mapnik';
const OTHER_TILES = 'The map uses this server’s tiles, and not the provider that it named.';
const IMAGE_FUNCTION = 'Markers are pins: the function that chose their images is left out.';
const IMAGE_KEY = 'The image that came from an attribute is left out.';
const POSITION_FUNCTION = 'The function that converts positions is left out.';
const PLAYBACK = 'Trips are drawn as routes, and cannot be played back.';

function templateOf(isShown: boolean, pattern: unknown, body: string | undefined): Template {
  if (!isShown) return { text: '' };
  return body ? { function: body } : { text: words(pattern) };
}

function orDefault(template: Template): Template | undefined {
  return (template.text ?? template.function) === undefined ? undefined : template;
}

function viewOf(settings: Members): Pick<Widget<'map'>, 'center' | 'zoom'> {
  const given = settings.defaultCenterPosition;
  const [latitude, longitude] = (text(given)?.split(',') ?? list(given)).map(number);
  const isFixed = settings.useDefaultCenterPosition === true;
  const zoom = number(settings.defaultZoomLevel);
  return {
    center:
      isFixed && latitude !== undefined && longitude !== undefined
        ? [clamp(latitude, -90, 90), clamp(longitude, -180, 180)]
        : undefined,
    zoom: zoom && clamp(zoom, 0, 24),
  };
}

function reportPositions(json: unknown, omit: Report): void {
  const body = (text(json) ?? text(at(json).body))?.replace(/[\s;]/g, '');
  if (body && body !== 'return{x:origXPos,y:origYPos}') omit(POSITION_FUNCTION);
}

/** The maps from before 4.0, whose settings name keys by their labels. */
export function legacyMap(context: Context): Draft {
  const { typeName, settings, omit } = context;
  const isImage = (text(settings.provider) ?? typeName).includes('image');
  const roles = new Map<unknown, KeyRole>();
  if (settings.showCircle === true) roles.set(settings.circleKeyName ?? 'perimeter', 'circle');
  if (settings.showPolygon === true) roles.set(settings.polygonKeyName ?? 'perimeter', 'polygon');
  const [y, x] = isImage
    ? [settings.yPosKeyName ?? 'yPos', settings.xPosKeyName ?? 'xPos']
    : [settings.latKeyName ?? 'latitude', settings.lngKeyName ?? 'longitude'];
  roles.set(y, 'latitude').set(x, 'longitude');
  if (settings.useMarkerImageFunction === true) omit(IMAGE_FUNCTION);

  const label = bodyIf(settings.useLabelFunction, settings.labelFunction, omit);
  const popup = bodyIf(settings.useTooltipFunction, settings.tooltipFunction, omit);
  const markers = {
    ...dataSources(context, (key) => ({
      ...key,
      role: roles.get(key.label) ?? roles.get(key.name),
    })),
    label: orDefault(templateOf(settings.showLabel !== false, settings.label, label)),
    popup: orDefault(templateOf(settings.showTooltip !== false, settings.tooltipPattern, popup)),
    color: chosen(settings.color),
    colorFunction: bodyIf(settings.useColorFunction, settings.colorFunction, omit),
    markerImage: imageOf(settings.markerImage, omit),
    movable: ifTrue(settings.draggableMarker ?? typeName.includes('markers_placement')),
  };
  if (isImage) {
    reportPositions(settings.posFunction, omit);
    if (text(settings.imageUrlAttribute)) omit(IMAGE_KEY);
    return { type: 'image-map', ...markers, image: imageOf(settings.mapImageUrl, omit) };
  }
  if (
    /google|here|tencent|route_map$/.test(text(settings.provider) ?? typeName) ||
    settings.useCustomProvider === true ||
    (settings.mapProvider ?? STREET_MAP) !== STREET_MAP
  )
    omit(OTHER_TILES);
  // The trip animation's type is named `test`.
  const isTrip = typeName.endsWith('.test');
  if (isTrip) omit(PLAYBACK);
  const routes = ifTrue(isTrip || typeName.includes('route_map'));
  return { type: 'map', ...markers, ...viewOf(settings), routes };
}

/** The maps of 4.0 and later, in which each layer has its own source and look. */
export function layeredMap(context: Context): Draft {
  const { typeName, settings, omit } = context;
  const isImage = (text(settings.mapType) ?? typeName).startsWith('image');
  const position: Record<string, KeyRole> = isImage
    ? { xKey: 'longitude', yKey: 'latitude' }
    : { xKey: 'latitude', yKey: 'longitude' };
  const trips = objects(settings.trips);
  const points = [...trips, ...objects(settings.markers)];
  const [polygons, circles] = [objects(settings.polygons), objects(settings.circles)];
  const layers = [...points, ...polygons, ...circles];
  if (objects(settings.polylines).length > 0) omit('Its layers of lines are left out.');
  if (objects(settings.additionalDataSources).length > 0)
    omit('Its additional data sources are left out.');

  const [first = {}] = layers;
  const look = lookOf(first, omit);
  const firstLook = jsonText(look);
  if (points.some((layer) => jsonText(lookOf(layer, omit)) !== firstLook))
    omit('All layers have the labels, popups and colours of the first.');
  const actions = layers.flatMap((layer) => [
    ...actionOf('click', at(layer, 'click'), omit),
    ...objects(at(layer, 'tooltip').tagActions).flatMap((each) => actionOf('element', each, omit)),
  ]);
  const markers = {
    ...joined([
      ...points.map((layer) => layerSource(layer, position, context)),
      ...polygons.map((layer) => layerSource(layer, { polygonKey: 'polygon' }, context)),
      ...circles.map((layer) => layerSource(layer, { circleKey: 'circle' }, context)),
    ]),
    ...look,
    actions: [...new Map(actions.map((each) => [jsonText(each), each])).values()],
    movable: ifTrue(points.some((layer) => texts(at(layer, 'edit').enabledActions).length > 0)),
  };
  if (isImage) {
    for (const layer of points) reportPositions(layer.positionFunction, omit);
    const { sourceType, url } = at(settings, 'imageSource');
    if (sourceType === 'entityKey') omit(IMAGE_KEY);
    return { type: 'image-map', ...markers, image: imageOf(url, omit) };
  }
  const [tiles] = objects(settings.layers);
  if (tiles && tiles.layerType !== STREET_MAP) omit(OTHER_TILES);
  if (trips.length > 0 && at(settings, 'tripTimeline').showTimelineControl === true) omit(PLAYBACK);
  return { type: 'map', ...markers, ...viewOf(settings), routes: ifTrue(trips.length > 0) };
}

function layerSource(
  layer: Members,
  roles: Record<string, KeyRole>,
  context: Context,
): Source | undefined {
  const color = colorSetting(layer);
  const stored = {
    type: layer.dsType,
    name: layer.dsLabel,
    deviceId: layer.dsDeviceId,
    entityAliasId: layer.dsEntityAliasId,
    filterId: layer.dsFilterId,
    dataKeys: [...list(layer.additionalDataKeys), color.type === 'range' && color.rangeKey],
  };
  const source = sourceOf(stored, context);
  // A moved marker is saved to its keys. They need a scope only where that is not the usual one.
  const isShared = lookUp(SCOPES, at(layer, 'edit').attributeScope) === 'shared';
  const placing = Object.entries(roles).flatMap(([member, role]): Key[] => {
    const key = keyOf(at(layer, member), context.omit);
    if (!key) return [];
    return [{ ...key, role, type: isShared && key.type === 'attribute' ? 'shared' : key.type }];
  });
  return source && { ...source, keys: [...placing, ...source.keys] };
}

function colorSetting(layer: Members): Members {
  const marker = at(layer, layer.markerType === 'icon' ? 'markerIcon' : 'markerShape');
  return at(marker.color ?? layer.fillColor);
}

function lookOf(
  layer: Members,
  omit: Report,
): Pick<Widget<'map'>, 'label' | 'popup' | 'color' | 'colorFunction' | 'markerImage'> {
  const template = ({ show, type, pattern, patternFunction }: Members): Template | undefined => {
    const body = withContext(bodyIf(show !== false && type === 'function', patternFunction, omit));
    return orDefault(templateOf(show !== false, pattern, body));
  };
  const color = colorSetting(layer);
  const image = layer.markerType === 'image' ? at(layer, 'markerImage') : {};
  if (image.type === 'function') omit(IMAGE_FUNCTION);
  return {
    label: template(at(layer, 'label')),
    popup: template(at(layer, 'tooltip')),
    color: chosen(color.color),
    colorFunction:
      color.type === 'range'
        ? rangeFunction(color, omit)
        : bodyIf(color.type === 'function', color.colorFunction, omit),
    markerImage: image.type === 'image' ? imageOf(image.image, omit) : undefined,
  };
}

/** Our markers have no colour ranges, but a function can look one up. */
function rangeFunction({ rangeKey, range }: Members, omit: Report): string | undefined {
  const key = keyOf(at(rangeKey), omit);
  const ranges = rangesOf(range, omit);
  if (!key || !ranges) return undefined;
  return `var value = parseFloat(data[${jsonText(key.label ?? key.name)}]);
var range = ${jsonText(ranges)}.find(function (each) {
  return value >= (each.from ?? -Infinity) && value < (each.to ?? Infinity);
});
return range && range.color;`;
}
