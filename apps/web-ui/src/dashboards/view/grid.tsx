import { useViewportSize } from '@mantine/hooks';
import {
  DEFAULT_COLUMNS,
  type State,
  type Widget,
  widgetsIn,
  withoutOverlaps,
} from '@thornbill/dashboards';
import { type ReactNode, useLayoutEffect, useState } from 'react';
import GridLayout, {
  type Compactor,
  type EventCallback,
  type Layout,
  noCompactor,
  useContainerWidth,
  verticalCompactor,
} from 'react-grid-layout';
import 'react-grid-layout/css/styles.css';
import './dashboard.css';
import { Tile, type TileEditing } from './tile.js';
import { GridContext, useView } from './view.js';

const ROW_PX = 56;
// From one row to the next, with 24 columns. Owners lay dashboards out in large windows.
const LEAST_SQUARE_PX = 60;
const LEAST_FILLING_PX = 44;
const BOTTOM_PX = 24;
/** Below this width, widgets stand in one column. */
const NARROW_PX = 640;
/** The rest load as they come near, or the tiles in sight would wait for hundreds of others. */
const EAGER_TILES = 40;

export interface GridEditing extends TileEditing {
  /** With all the widgets of the state. */
  readonly onMove: (widgets: Widget[]) => void;
}

/** What a tile is dropped on makes way afterwards. */
const KEEPING_GAPS: Compactor = { ...noCompactor, allowOverlap: true };

const layoutOf = (widgets: readonly Widget[]): Layout =>
  widgets.map(({ id, place }) => ({ i: id, ...place }));

function placed(widgets: readonly Widget[], layout: Layout): Widget[] {
  const places = new Map(layout.map(({ i, x, y, w, h }) => [i, { x, y, w, h }]));
  return widgets.map((widget) => ({ ...widget, place: places.get(widget.id) ?? widget.place }));
}

/** Where widgets overlap, the earlier keeps its place. */
export function settled(
  widgets: readonly Widget[],
  { columns = DEFAULT_COLUMNS, keepsGaps }: State,
): Widget[] {
  const inside = widgets.map((widget) => {
    const w = Math.min(widget.place.w, columns);
    return { ...widget, place: { ...widget.place, w, x: Math.min(widget.place.x, columns - w) } };
  });
  if (keepsGaps) return withoutOverlaps(inside);
  return placed(inside, verticalCompactor.compact(layoutOf(inside), columns));
}

/** The widgets of the view's state. */
export function Grid({ editing }: { editing?: GridEditing }): ReactNode {
  const { dashboard, state, outerStates } = useView();
  const { width, containerRef, mounted } = useContainerWidth({ measureBeforeMount: true });
  const viewport = useViewportSize();
  const [roomPx, setRoomPx] = useState(0);
  useLayoutEffect(() => {
    const element = containerRef.current;
    const top = (element?.getBoundingClientRect().top ?? 0) + scrollY;
    setRoomPx(
      outerStates.length > 0
        ? (element?.parentElement?.clientHeight ?? 0) - 12
        : innerHeight - top - BOTTOM_PX,
    );
  }, [containerRef, outerStates.length, viewport.height, width]);

  const isNarrow = width < NARROW_PX && (outerStates.length === 0 || viewport.width < NARROW_PX);
  const hidden = isNarrow ? 'never' : 'only';
  const widgets = settled(widgetsIn(dashboard, state), state).filter(
    ({ phone }) => editing ?? phone?.shown !== hidden,
  );
  const { columns = DEFAULT_COLUMNS } = state;
  const gap = columns > 40 ? 4 : columns > DEFAULT_COLUMNS ? 10 : 16;
  const rows = Math.max(1, ...widgets.map(({ place }) => place.y + place.h));
  const scale = Math.min(24 / columns, 1);
  const pitchPx = {
    fixed: ROW_PX + gap,
    square: Math.max((width + gap) / columns, LEAST_SQUARE_PX * scale),
    fill: Math.max((roomPx + gap) / rows, LEAST_FILLING_PX * scale),
  }[state.rows ?? 'fixed'];

  const orderOf = ({ phone }: Widget): number =>
    (isNarrow ? phone?.order : undefined) ?? Number.MAX_SAFE_INTEGER;
  const phoneHeightOf = ({ phone, place }: Widget): number =>
    phone?.heightPx ??
    Math.max(place.h * (state.rows ? LEAST_SQUARE_PX * scale : ROW_PX + gap) - gap, ROW_PX);
  const tiles = widgets
    .toSorted((a, b) => orderOf(a) - orderOf(b) || a.place.y - b.place.y || a.place.x - b.place.x)
    .map((widget, at) => (
      <div
        key={widget.id}
        className="tile"
        style={isNarrow ? { height: phoneHeightOf(widget) } : undefined}
      >
        <Tile widget={widget} editing={editing} waits={at >= EAGER_TILES} />
      </div>
    ));
  const moved: EventCallback = (layout, _, item) =>
    editing?.onMove(
      placed(widgets, layout).sort((a, b) => Number(b.id === item?.i) - Number(a.id === item?.i)),
    );
  return (
    <div ref={containerRef} className="dashboard" data-editing={editing && true}>
      <GridContext value={Grid}>
        {mounted && isNarrow && tiles}
        {mounted && !isNarrow && (
          <GridLayout
            width={width}
            layout={layoutOf(widgets)}
            gridConfig={{
              cols: columns,
              rowHeight: pitchPx - gap,
              margin: [gap, gap],
              containerPadding: [0, 0],
            }}
            compactor={state.keepsGaps ? KEEPING_GAPS : verticalCompactor}
            dragConfig={{ enabled: Boolean(editing), cancel: 'button' }}
            resizeConfig={{ enabled: Boolean(editing) }}
            onDragStop={moved}
            onResizeStop={moved}
          >
            {tiles}
          </GridLayout>
        )}
      </GridContext>
    </div>
  );
}
