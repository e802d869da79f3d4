import { Button, Group, Select } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { saveTargetOf, type Template, type Widget } from '@thornbill/dashboards';
import { type ReactNode, useState } from 'react';
import { announceError } from '../../api/queries.js';
import { imageUrl, useImageUrl } from '../../images/image-url.js';
import { useMapTiles } from '../../maps/tiles.js';
import { useUser } from '../../shell/user.js';
import { cssColor, paletteColor } from '../../ui/colors.js';
import { Facts, formatNumber, Loading } from '../../ui/index.js';
import { removeValues, saveValues } from '../data/commands.js';
import { labelOf, typeOf } from '../data/keys.js';
import { dataOf, filled, type Row, shownCells, textWithUnit } from '../data/rows.js';
import { useHistory } from '../data/use-history.js';
import type { Rows } from '../data/use-rows.js';
import { RichText } from '../html/rich-text.js';
import { cutNoteOf } from '../parts/found.js';
import { type Results, useFunctions } from '../sandbox/functions.js';
import { useView } from '../view/view.js';
import { type Ground, MapCanvas, Pin, Popup, type Shape, Shapes } from './canvas.js';
import {
  circleOf,
  coordinateCellsOf,
  type Position,
  positionOf,
  ringsOf,
  routeOf,
} from './geometry.js';

type MapWidget = Widget<'map' | 'image-map'>;

/** More are drawn as dots, which cannot be dragged. */
const MAX_PINS = 200;
const MAX_LABELS = 40;
const MAX_ROUTES = 50;
const PIN = 'M13 33C5 22 1 18 1 13a12 12 0 0 1 24 0c0 5-4 9-12 20Z';
const WHOLE_IMAGE: Position[] = [
  [0, 0],
  [1, 1],
];

function useGround(widget: MapWidget): Ground | undefined {
  const tiles = useMapTiles();
  const link = widget.type === 'image-map' ? (widget.image ?? '') : undefined;
  const image = useQuery({
    queryKey: ['image of a map', link],
    async queryFn() {
      const picture = Object.assign(new Image(), { src: (await imageUrl(link ?? '')) ?? '' });
      const isShown = await picture.decode().then(
        () => true,
        () => false,
      );
      const { src, naturalWidth: width, naturalHeight: height } = picture;
      return { imageUrl: isShown ? src : undefined, width: width || 1000, height: height || 700 };
    },
    enabled: link !== undefined,
  });
  if (link !== undefined) return image.data;
  return tiles === undefined ? undefined : { tiles };
}

/** By the rows' ids. The notes say what is left out. */
function useRoutes(
  widget: MapWidget,
  rows: readonly Row[],
): { routes: Map<string, Position[]>; cuts: (string | false)[] } {
  const routed = widget.type === 'map' && widget.routes ? rows : [];
  const wanted = routed.slice(0, MAX_ROUTES).flatMap((row) => {
    const keys = coordinateCellsOf(row).flatMap((cell) =>
      cell && typeOf(cell.key) === 'timeseries' ? [cell.key] : [],
    );
    return keys.length === 2 ? keys.map((key) => ({ row, key })) : [];
  });
  const { lines = [], cutTo } =
    useHistory({ ...widget, aggregation: 'NONE' }, wanted, { buckets: 1 }).data ?? {};
  const routes = new Map(
    [...Map.groupBy(lines, ({ row }) => row.id)].map(([id, [latitudes, longitudes]]) => [
      id,
      routeOf(latitudes?.samples ?? [], longitudes?.samples ?? []),
    ]),
  );
  const cuts = [
    routed.length > MAX_ROUTES && `Routes of the first ${MAX_ROUTES}, by name`,
    cutTo !== undefined && `The newest ${formatNumber(cutTo)} points of each route`,
  ];
  return { routes, cuts };
}

/** Without a position, the marker is removed. */
async function savePosition(row: Row, position?: Position): Promise<void> {
  const keys = coordinateCellsOf(row).flatMap((cell) => cell?.key ?? []);
  const target = keys[0] && saveTargetOf(typeOf(keys[0]));
  try {
    if (!row.entity || !target) throw new Error('This map’s positions cannot be saved.');
    const values = Object.fromEntries(
      keys.map(({ name }, at) => [name, Number(position?.[at]?.toFixed(7))]),
    );
    if (position) await saveValues(row.entity, target, JSON.stringify(values));
    else await removeValues(row.entity, target, Object.keys(values));
  } catch (error) {
    announceError(error as Error);
    throw error;
  }
}

export default function Markers({ widget, found }: { widget: MapWidget; found: Rows }): ReactNode {
  const [{ canOperate }, { run }, functions] = [useUser(), useView(), useFunctions()];
  const { rows } = found;
  const ground = useGround(widget);
  const { routes, cuts } = useRoutes(widget, rows);
  const markerImage = useImageUrl(widget.markerImage);
  const [opened, open] = useState<{ id: string; at?: Position }>();
  const [placingId, setPlacingId] = useState<string | null>(null);
  if (!ground) return <Loading />;

  const placed = rows.flatMap((row) => {
    const position = positionOf(row) ?? routes.get(row.id)?.at(-1);
    return position ? [{ row, position }] : [];
  });
  const hasPins = placed.length <= MAX_PINS;
  const hasLabels = placed.length <= MAX_LABELS;
  const isMovable = canOperate && widget.movable === true;
  const openedRow = rows.find(({ id }) => id === opened?.id);
  const resultsOf = (
    name: string,
    body: string | undefined,
    of: readonly Row[],
  ): Results | undefined =>
    body
      ? functions.each(
          name,
          body,
          () =>
            of.map((row) => [
              row.id,
              { data: dataOf(row), dsIndex: body.includes('dsIndex') && rows.indexOf(row) },
            ]),
          {
            dsData: body.includes('dsData') && rows.map(dataOf),
          },
        )
      : undefined;
  const colors = resultsOf('color', widget.colorFunction, rows);
  const labels = resultsOf(
    'label',
    widget.label?.function,
    hasLabels ? placed.map(({ row }) => row) : [],
  );
  const popups = resultsOf('popup', widget.popup?.function, openedRow ? [openedRow] : []);
  const colorOf = (row: Row): string =>
    cssColor(colors?.get(row.id)) ?? cssColor(widget.color) ?? paletteColor(row.source);
  const textOf = (
    template: Template | undefined,
    results: Results | undefined,
    row: Row,
  ): string | undefined => {
    const text = template?.function ? (results?.get(row.id) ?? '') : template?.text;
    return typeof text === 'string' ? filled(text, row) : undefined;
  };

  const shapes = rows.flatMap((row): Shape[] => {
    const look = { id: row.id, color: colorOf(row) };
    const [line = [], rings, circle] = [routes.get(row.id), ringsOf(row), circleOf(row)];
    const dot = hasPins ? undefined : positionOf(row);
    return [
      rings.length > 0 && { rings },
      circle,
      line.length > 1 && { line },
      dot && { dot },
    ].flatMap((each) => (each ? [{ ...look, ...each }] : []));
  });
  const extent = shapes.flatMap((shape) =>
    'line' in shape
      ? shape.line
      : 'rings' in shape
        ? shape.rings.flat()
        : 'center' in shape
          ? [shape.center]
          : [],
  );
  const click = widget.actions?.find(({ on }) => on === 'click');
  const choose = (id: string, at?: Position): void =>
    click ? run(click, rows.find((row) => row.id === id)?.entity) : open({ id, at });
  const onGround = (position: Position): void => {
    const row = rows.find(({ id }) => id === placingId);
    open(undefined);
    if (row)
      savePosition(row, position).then(
        () => setPlacingId(null),
        () => undefined,
      );
  };
  const popupAt = opened?.at ?? placed.find(({ row }) => row === openedRow)?.position;
  const notes = [
    cutNoteOf(found),
    ...cuts,
    placed.length === 0 && shapes.length === 0 && 'Nothing has a position yet',
    'tiles' in ground
      ? (ground.tiles?.attribution ?? 'The system’s administrator has set no map tiles')
      : !ground.imageUrl && 'The image is missing',
  ].filter(Boolean);

  return (
    <div className="map" data-placing={placingId !== null || undefined}>
      <MapCanvas
        ground={ground}
        fit={
          widget.type === 'map'
            ? [...placed.map(({ position }) => position), ...extent]
            : WHOLE_IMAGE
        }
        {...(widget.type === 'map' && { center: widget.center, zoom: widget.zoom })}
        onClick={onGround}
      >
        <Shapes shapes={shapes} onClick={choose} />
        {hasPins &&
          placed.map(({ row, position }) => {
            const label =
              hasLabels && (textOf(widget.label, labels, row) ?? filled('${entityLabel}', row));
            return (
              <Pin
                key={row.id}
                name={row.label}
                position={position}
                onClick={() => choose(row.id)}
                onMove={isMovable ? (to) => savePosition(row, to) : undefined}
              >
                {markerImage ? (
                  <img src={markerImage} alt="" />
                ) : (
                  <svg viewBox="0 0 26 34" aria-hidden>
                    <path d={PIN} fill={colorOf(row)} />
                    <circle cx="13" cy="13" r="4" />
                  </svg>
                )}
                {label && (
                  <span className="map-label">
                    <RichText text={label} />
                  </span>
                )}
              </Pin>
            );
          })}
        {openedRow &&
          popupAt &&
          (widget.popup?.text !== '' || widget.popup.function || isMovable) && (
            <Popup
              key={openedRow.id}
              position={popupAt}
              isAbovePin={!opened?.at}
              onClose={() => open((now) => (now?.id === openedRow.id ? undefined : now))}
            >
              <Details
                widget={widget}
                row={openedRow}
                text={textOf(widget.popup, popups, openedRow)}
                remove={
                  isMovable
                    ? () =>
                        savePosition(openedRow).then(
                          () => open(undefined),
                          () => undefined,
                        )
                    : undefined
                }
              />
            </Popup>
          )}
      </MapCanvas>
      {isMovable && (
        <Select
          className="map-placer"
          size="xs"
          aria-label="Place a marker"
          placeholder="Place a marker…"
          description={placingId !== null && 'Now click its place.'}
          searchable
          clearable
          limit={50}
          data={rows.map(({ id, label }) => ({ value: id, label }))}
          value={placingId}
          onChange={setPlacingId}
        />
      )}
      {notes.length > 0 && <span className="map-note">{notes.join(' · ')}</span>}
    </div>
  );
}

function Details({
  widget: { actions = [] },
  row,
  text,
  remove,
}: {
  widget: MapWidget;
  row: Row;
  text: string | undefined;
  remove: (() => unknown) | undefined;
}): ReactNode {
  const { run } = useView();
  const onElement = (names: string[]): boolean => {
    const action = actions.find(({ on, label }) => on === 'element' && names.includes(label));
    if (action) run(action, row.entity);
    return action !== undefined;
  };
  const facts = shownCells(row).map(
    (cell) => [labelOf(cell.key, row), textWithUnit(cell)] as const,
  );
  return (
    <div className="map-popup">
      {text === undefined ? (
        <>
          <b>{row.label}</b>
          <Facts of={Object.fromEntries(facts)} />
        </>
      ) : (
        <RichText text={text} onElement={onElement} />
      )}
      <Group gap={4}>
        {actions.map(
          (action, index) =>
            action.on === 'button' && (
              <Button
                key={index}
                variant="light"
                size="compact-xs"
                onClick={() => run(action, row.entity)}
              >
                {action.label || 'Open'}
              </Button>
            ),
        )}
        {remove && (
          <Button variant="default" size="compact-xs" onClick={() => remove()}>
            Remove from the map
          </Button>
        )}
      </Group>
    </div>
  );
}
